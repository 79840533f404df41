def faults() -> None:
    """."""
