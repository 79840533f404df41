"""What an import did, or would do."""

from dataclasses import dataclass, field

from annotation.formats import AnnotationFile
from annotation.matching import Matches
from pipeline.importing.uses import Use


@dataclass
class ImportReport:
    format: str
    use: Use
    dry_run: bool
    # The images that were given annotations or made gold, and those that an earlier import had done already.
    images: int = 0
    already_there: int = 0
    masks: int = 0
    questions: int = 0
    # The file's images: with a photo, taken without one, refused for lack of one, and refused for doubt.
    images_matched: int = 0
    images_without_photo: int = 0
    images_missing: int = 0
    images_ambiguous: int = 0
    photos_added: int = 0
    categories_matched: int = 0
    categories_created: int = 0
    # Each record of the file that could not be used, and why.
    refused: list[str] = field(default_factory=list)

    def close(self, file: AnnotationFile, matches: Matches) -> "ImportReport":
        """Add what matching found, once every image has been read."""
        self.images_without_photo = sum(not image.sha256 for image in matches.images.values())
        self.images_matched = len(matches.images) - self.images_without_photo
        self.images_missing, self.images_ambiguous = len(matches.missing), matches.ambiguous
        self.photos_added = matches.photos_added
        self.categories_created += matches.categories_created
        self.categories_matched += len(set(matches.unmerged.values())) - matches.categories_created
        self.refused[:0] = map(str, file.bad_records + matches.refused + matches.missing)
        return self
