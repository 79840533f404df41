def scale() -> None:
    """."""
