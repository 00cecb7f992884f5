"""From experiments to predictions."""
