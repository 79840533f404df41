def peer() -> None:
    """."""
