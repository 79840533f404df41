"""The nouns of WordNet 3.0, read straight from its database files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypedDict

from django.conf import settings

from annotation.errors import InputError
from annotation.formats.terms import Term, match_key

MOST_FOUND = 40
# Above the largest branch of concrete things: artifact.n.01 holds about 10,500.
LARGEST_BRANCH = 20_000
FILES = ("index.noun", "data.noun", "noun.exc")
LICENCE_LINES = 29
HOW_TO_GET = (
    "Install it with `apt-get install wordnet-base`, or set CROWDMASK_WORDNET to the folder that holds "
    "WordNet 3.0’s index.noun, data.noun and noun.exc."
)
_NAME = re.compile(r"(.+)\.n\.([0-9]{1,3})")
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


@dataclass(frozen=True, slots=True)
class Synset:
    # As LVIS names it: dog.n.01 is the first sense of the noun "dog".
    name: str
    words: list[str]
    definition: str
    # The places in the data file of what it is a kind of, and of its own kinds.
    broader: list[int]
    narrower: list[int]

    def term(self) -> Term:
        return Term(self.words[0], self.name, self.words[1:], self.definition)


class Entry(TypedDict):
    """A search result, as pages, the API and commands show it."""

    synset: str
    name: str
    synonyms: list[str]
    definition: str
    kind_of: list[str]
    branch: int


class WordNet:
    def __init__(self, folder: Path) -> None:
        try:
            index, self._data, plurals = ((folder / name).read_bytes() for name in FILES)
        except OSError as error:
            raise InputError(f"WordNet is not in {folder}. {HOW_TO_GET}") from error
        # Other versions number their senses differently, so a name would mean another thing.
        if not all(b"WordNet 3.0 Copyright" in content[:2000] for content in (index, self._data)):
            raise InputError(f"The WordNet in {folder} is not version 3.0, which LVIS uses. {HOW_TO_GET}")
        self._index = dict(line.split(" ", 1) for line in index.decode().splitlines()[LICENCE_LINES:])
        self._singulars = {plural: rest for plural, *rest in map(str.split, plurals.decode().splitlines())}

    def named(self, name: str) -> Synset:
        if found := self._named(_lemma(name)):
            return found[0]
        raise InputError(f"WordNet 3.0 has no noun synset “{name[:80]}”. A name looks like dog.n.01.")

    def search(self, text: str) -> list[Synset]:
        """A word's own senses come first, then those of the shortest words that hold it."""
        word = _lemma(text)
        if not word or _NAME.fullmatch(word):
            return self._named(word)
        singulars = [word.removesuffix(end) + instead for end, instead in _PLURALS if word.endswith(end)]
        longer = sorted(
            (lemma for lemma in self._index if word in lemma),
            key=lambda lemma: (f"_{word}_" not in f"_{lemma}_", not lemma.startswith(word), len(lemma)),
        )
        lemmas = [word, *self._singulars.get(word, singulars), *longer[:MOST_FOUND]]
        places = dict.fromkeys(place for lemma in lemmas for place in self._senses(lemma))
        return self._at(islice(places, MOST_FOUND))

    def look_up(self, text: str) -> list[Entry]:
        return [
            Entry(
                synset=each.name,
                name=each.words[0],
                synonyms=each.words[1:],
                definition=each.definition,
                kind_of=[broader.name for broader in self._at(each.broader)],
                branch=self.branch_size(each),
            )
            for each in self.search(text)
        ]

    def meanings(self, word: str) -> list[Synset]:
        return self._at(self._senses(_lemma(word)))

    def _at(self, places: Iterable[int]) -> list[Synset]:
        return [self._read(place) for place in places]

    def branch_size(self, root: Synset) -> int:
        """How many synsets `branch` would give. Counting stops just past the limit."""
        return 1 + sum(1 for _ in islice(self._below(root), LARGEST_BRANCH))

    def branch(self, root: Synset) -> list[Synset]:
        """The synset and all its kinds, without named individuals such as rivers and people."""
        if self.branch_size(root) > LARGEST_BRANCH:
            raise InputError(
                f"The branch {root.name} holds more than the limit of {LARGEST_BRANCH:,} synsets. "
                "Choose a narrower one."
            )
        return [root, *self._at(self._below(root))]

    def terms(self, names: Iterable[str], *, branches: bool) -> list[Term]:
        terms: dict[str, Term] = {}
        for root in map(self.named, names):
            if root.name not in terms:
                terms |= {each.name: each.term() for each in (self.branch(root) if branches else [root])}
        return list(terms.values())

    def _below(self, root: Synset) -> Iterator[int]:
        queue, seen = list(root.narrower), set()
        for place in queue:
            if place not in seen:
                seen.add(place)
                yield place
                queue += _pointers(self._line(place), "~")

    def _named(self, name: str) -> list[Synset]:
        if not (match := _NAME.fullmatch(name)) or not (sense := int(match[2])):
            return []
        return self._at(self._senses(match[1])[sense - 1 : sense])

    def _senses(self, lemma: str) -> list[int]:
        fields = self._index.get(lemma, "").split()
        return [int(place) for place in fields[-int(fields[1]) :]] if fields else []

    def _line(self, place: int) -> str:
        return self._data[place : self._data.index(b"\n", place)].decode()

    def _read(self, place: int) -> Synset:
        line = self._line(place)
        head, _, gloss = line.partition(" | ")
        fields = head.split()
        words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        lemma = words[0].lower()
        return Synset(
            name=f"{lemma}.n.{self._senses(lemma).index(place) + 1:02}",
            words=[word.replace("_", " ") for word in words],
            # Quoted examples follow the definition.
            definition=re.split(r'[;:] *"', gloss)[0].strip(),
            broader=_pointers(line, "@"),
            narrower=_pointers(line, "~"),
        )


def wordnet() -> WordNet:
    """Raises InputError, saying how to get it, where it is missing."""
    return _loaded(settings.WORDNET)


_loaded = cache(WordNet)


def _lemma(text: str) -> str:
    return match_key(text).replace(" ", "_")


def _pointers(line: str, symbol: str) -> list[int]:
    return [int(place) for place in re.findall(f" {symbol} ([0-9]{{8}}) n", line)]
