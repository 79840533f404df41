"""Reading other tools' files into plain values, with no database."""

from annotation.formats.instances import AnnotationRecord, BadRecord, ImageRecord, Instances, read_instances
from annotation.formats.terms import Term
from annotation.formats.vocabularies import read_vocabulary

__all__ = [
    "AnnotationRecord",
    "BadRecord",
    "ImageRecord",
    "Instances",
    "Term",
    "read_instances",
    "read_vocabulary",
]
