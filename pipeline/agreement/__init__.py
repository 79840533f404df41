"""Annotating a sample again, blind, and measuring how well the runs agree."""

from pipeline.agreement.measuring import agreement, measure, measurements
from pipeline.agreement.ordering import estimate, repeat

__all__ = ["agreement", "estimate", "measure", "measurements", "repeat"]
