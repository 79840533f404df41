"""A lead's view of the work, and their word on it. Importing this registers its jobs."""

from pipeline.oversight import precision, revoking

__all__ = ["precision", "revoking"]
