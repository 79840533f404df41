"""Reading other tools' files into plain values, with no database."""

from annotation.formats.cocoa import Scenes, read_scenes
from annotation.formats.instances import AnnotationRecord, BadRecord, ImageRecord, Instances, read_instances
from annotation.formats.kinds import kind_of
from annotation.formats.salient import Salient, read_salient
from annotation.formats.terms import Term
from annotation.formats.vocabularies import read_vocabulary

__all__ = [
    "AnnotationRecord",
    "BadRecord",
    "ImageRecord",
    "Instances",
    "Salient",
    "Scenes",
    "Term",
    "kind_of",
    "read_instances",
    "read_salient",
    "read_scenes",
    "read_vocabulary",
]
