"""Numbers in sentences."""


def counted(number: int, one: str, several: str = "") -> str:
    """Such as “1 image” or “1,200 images”. Give `several` where the plural takes more than an s."""
    return f"{number:,} {one if number == 1 else several or f'{one}s'}"
