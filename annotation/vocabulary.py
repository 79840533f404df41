"""A dataset's categories: adding to them, and editing them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from annotation.errors import InputError
from annotation.formats.terms import MAX_NAME, Term, match_key, tidied
from annotation.formats.vocabularies import read_vocabulary
from annotation.models import Category, Dataset, lock_dataset

__all__ = ["AddedTerms", "Term", "add_vocabulary", "categories_for", "edit_category", "read_vocabulary"]

DETAILS = ("synset", "synonyms", "definition", "supercategory", "stuff", "frequency")


@dataclass(frozen=True, slots=True)
class AddedTerms:
    added: int
    already_there: int


class _Index:
    """Finds a term's category, by synset and then by name."""

    def __init__(self, categories: Iterable[Category]) -> None:
        self.by_synset: dict[str, Category] = {}
        self.by_name: dict[str, Category] = {}
        for category in categories:
            self.add(category)

    def add(self, category: Category) -> None:
        self.by_name[match_key(category.name)] = category
        if category.synset:
            self.by_synset[match_key(category.synset)] = category

    def find(self, term: Term) -> Category | None:
        if same_synset := self.by_synset.get(match_key(term.synset)):
            return same_synset
        namesake = self.by_name.get(match_key(term.name))
        # One word under two synsets is two things, as with the two kinds of bat.
        return None if namesake and namesake.synset and term.synset else namesake

    def free_name(self, term: Term) -> str:
        name = f"{term.name} ({term.synset})" if match_key(term.name) in self.by_name else term.name
        if match_key(name) in self.by_name or len(name) > MAX_NAME:
            raise InputError(f"Another category is already called “{term.name}”. Rename one of the two.")
        return name


@transaction.atomic
def add_vocabulary(dataset: Dataset, terms: Iterable[Term]) -> AddedTerms:
    """Add the terms that are new. A term that is already there only fills its category's empty fields."""
    terms = [tidied(term) for term in terms]
    lock_dataset(dataset.pk)
    existing = list(Category.objects.filter(dataset=dataset))
    index = _Index(existing)
    last_number = max((category.number for category in existing), default=0)
    new: list[Category] = []
    for term in terms:
        category = index.find(term)
        if category is None:
            category = Category(
                dataset=dataset, number=last_number + len(new) + 1, name=index.free_name(term)
            )
            new.append(category)
        gaps = [field for field in DETAILS if getattr(term, field) and not getattr(category, field)]
        if category.imported_id is None and term.imported_id is not None:
            gaps.append("imported_id")
        _copy(term, category, gaps)
        if category.pk:
            category.save(update_fields=gaps)
        index.add(category)
    Category.objects.bulk_create(new, batch_size=1000)
    return AddedTerms(added=len(new), already_there=len(terms) - len(new))


def categories_for(dataset: Dataset, terms: Iterable[Term]) -> list[Category | None]:
    """Each term's category, matched as `add_vocabulary` matches them."""
    index = _Index(Category.objects.filter(dataset=dataset))
    return [index.find(tidied(term)) for term in terms]


def category_named(categories: Iterable[Category], name: str) -> Category:
    if category := _Index(categories).by_name.get(match_key(name)):
        return category
    raise InputError(f"The vocabulary has no category called “{name[:MAX_NAME]}”.")


@transaction.atomic
def edit_category(category: Category, **fields: Any) -> Category:
    """Change any of a term's fields, or the notes. The category keeps its number, and so all of its work."""
    lock_dataset(category.dataset_id)
    if "notes" in fields:
        category.notes = fields.pop("notes")
        category.save(update_fields=["notes"])
    term = tidied(replace(Term(category.name), **fields))
    others = _Index(Category.objects.filter(dataset=category.dataset_id).exclude(pk=category.pk))
    if clash := others.by_name.get(match_key(term.name)):
        raise InputError(f"There is already a category called “{clash.name}”.")
    if clash := others.by_synset.get(match_key(term.synset)):
        raise InputError(f"The synset {clash.synset} already belongs to “{clash.name}”.")
    _copy(term, category, fields)
    category.save(update_fields=fields)
    return category


def _copy(term: Term, category: Category, fields: Iterable[str]) -> None:
    for field in fields:
        setattr(category, field, list(term.synonyms) if field == "synonyms" else getattr(term, field))
