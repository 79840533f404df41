"""Reading other tools' files into plain values, with no database."""

from annotation.formats.cocoa import Scenes, all_scenes
from annotation.formats.instances import Instances, all_instances
from annotation.formats.opening import open_annotations, read_instances, read_scenes
from annotation.formats.records import AnnotationFile, AnnotationRecord, BadRecord, Content, Id, ImageRecord
from annotation.formats.salient import Salient, read_salient
from annotation.formats.terms import Term
from annotation.formats.vocabularies import read_vocabulary

__all__ = [
    "AnnotationFile",
    "AnnotationRecord",
    "BadRecord",
    "Content",
    "Id",
    "ImageRecord",
    "Instances",
    "Salient",
    "Scenes",
    "Term",
    "all_instances",
    "all_scenes",
    "open_annotations",
    "read_instances",
    "read_salient",
    "read_scenes",
    "read_vocabulary",
]
