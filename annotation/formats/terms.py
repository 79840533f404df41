"""A category as a file describes it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from annotation.errors import InputError

MAX_NAME = 200
MAX_DEFINITION = 2_000
MAX_SYNONYMS = 100

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Term:
    name: str
    synset: str = ""
    synonyms: Sequence[str] = ()
    definition: str = ""
    supercategory: str = ""
    stuff: bool = False
    # LVIS's r, c or f.
    frequency: str = ""
    # Its id in the file that it came from.
    imported_id: int | None = field(default=None, compare=False)


class CategoryRecord(msgspec.Struct):
    """An entry in the `categories` of a COCO or LVIS file."""

    name: str
    id: int | None = None
    synset: str | None = None
    synonyms: list[str] | None = None
    lvis_definition: str | None = msgspec.field(default=None, name="def")
    definition: str | None = None
    supercategory: str | None = None
    isthing: bool | int | None = None
    # Other tools keep a count under this name.
    frequency: object = None

    def term(self) -> Term:
        definition = self.lvis_definition or self.definition or ""
        return tidied(
            Term(
                self.name,
                self.synset or "",
                self.synonyms or (),
                definition,
                self.supercategory or "",
                self.isthing == 0,
                str(self.frequency) if self.frequency in ("r", "c", "f") else "",
                self.id,
            )
        )


def tidied(term: Term) -> Term:
    """The term without stray spaces or repeated synonyms, if it is within the limits."""
    name = _tidy(term.name, "name")
    if not name:
        raise InputError("A category needs a name.")
    synonyms = dict.fromkeys(_tidy(synonym, "synonym") for synonym in term.synonyms)
    if len(synonyms) > MAX_SYNONYMS:
        raise InputError(f"“{name}” has more than the limit of {MAX_SYNONYMS} synonyms.")
    return Term(
        name,
        _tidy(term.synset, "synset"),
        tuple(filter(None, synonyms)),
        _tidy(term.definition, "definition", MAX_DEFINITION),
        _tidy(term.supercategory, "supercategory"),
        term.stuff,
        term.frequency,
        term.imported_id,
    )


def match_key(text: str) -> str:
    """What two spellings of one name share: COCO's `Hot dog` is LVIS's `hot_dog`."""
    return " ".join(_INVISIBLE.sub("", text).replace("_", " ").casefold().split())


def plain(text: str) -> str:
    """The text on one line, without invisible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def _tidy(text: str, part: str, limit: int = MAX_NAME) -> str:
    text = plain(text)
    if len(text) > limit:
        raise InputError(f"The {part} “{text[:30]}…” is longer than the limit of {limit:,} characters.")
    return text
