def files() -> None:
    """Time whole commands that import, export and score."""
