def pages() -> None:
    """Time every lead page at LVIS size."""
