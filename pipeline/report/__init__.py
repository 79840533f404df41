"""The dataset report: counted once into plain values, then shown as a page, a file or text."""

from pipeline.report.document import html
from pipeline.report.making import latest, make, start, unfinished
from pipeline.report.sections import sections_of

__all__ = ["html", "latest", "make", "sections_of", "start", "unfinished"]
