"""Stored results as terminal output, CSV, LaTeX, HTML and plots."""
