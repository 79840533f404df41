"""Workers who come from a crowd marketplace."""
