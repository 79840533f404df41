"""Text for people: numbers in sentences, and cells of spreadsheets."""


def counted(number: int, one: str, several: str = "") -> str:
    """Such as “1 image” or “1,200 images”. Give `several` where the plural takes more than an s."""
    return f"{number:,} {one if number == 1 else several or f'{one}s'}"


def inert(cell: str) -> str:
    """The text, marked so that no spreadsheet takes it for a formula."""
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
