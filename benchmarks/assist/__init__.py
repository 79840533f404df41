"""Click-to-mask."""
