"""Frozen, numbered exports."""

from pipeline.releases.reading import archive_of, finished, save, truth_of

__all__ = ["archive_of", "finished", "save", "truth_of"]
