"""The run folder: writing, reading, locking and migrating it."""
