"""Frozen, numbered exports."""

from pipeline.releases.making import start, unfinished, usual_shares
from pipeline.releases.reading import SUMMARY, archive_of, finished, numbered, save, summaries, truth_of

__all__ = [
    "SUMMARY",
    "archive_of",
    "finished",
    "numbered",
    "save",
    "start",
    "summaries",
    "truth_of",
    "unfinished",
    "usual_shares",
]
