from collections.abc import Iterable

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotation import wordnet as nouns
from annotation.errors import InputError
from annotation.formats.terms import match_key
from annotation.models import Category
from frontend.api.vocabulary import vocabulary_of
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_number
from pipeline.models import Project
from pipeline.vocabulary import proposals
from pipeline.vocabulary import survey as surveys
from pipeline.vocabulary.categories import pass_cost
from pipeline.vocabulary.costs import spotting_cost


@lead_page
def vocabulary(request: HttpRequest, project: Project) -> Context:
    query = request.GET.get("q", "")
    showing_retired = "retired" in request.GET
    listed = vocabulary_of(project).filter(retired=showing_retired)
    found = _search(listed, match_key(query)) if query else listed
    return {
        "query": query,
        "page": page_by_number(request, found, 50),
        "size": listed.count(),
        "showing_retired": showing_retired,
        "retired": vocabulary_of(project).filter(retired=True).count(),
        "cost": pass_cost(project),
        "proposals": [(group, _meanings(group.first.name)) for group in proposals.grouped(project)],
        "names": project.vocabulary.order_by("name").values_list("name", flat=True),
    }


def _meanings(word: str) -> list[nouns.Synset]:
    try:
        return nouns.wordnet().meanings(word)
    except InputError:
        return []


def _search(listed: Iterable[Category], key: str) -> list[Category]:
    """Matches by name come first. This is not done in SQL, where SQLite would ignore case in ASCII only."""
    found = [
        each for each in listed if key in match_key(" ".join([each.name, *each.synonyms, each.definition]))
    ]
    return sorted(found, key=lambda each: (key != match_key(each.name), key not in match_key(each.name)))


@lead_page
def category(request: HttpRequest, project: Project, category_id: int) -> Context:
    return {
        "category": get_object_or_404(vocabulary_of(project), pk=category_id),
        "others": project.vocabulary.exclude(pk=category_id).order_by("name").values_list("id", "name"),
    }


@lead_page
def wordnet(request: HttpRequest, project: Project) -> Context:
    query = request.GET.get("q", "").strip()
    try:
        found = nouns.wordnet().look_up(query)
    except InputError as error:
        return {"problem": str(error)}
    held = project.categories.filter(synset__in=[each["synset"] for each in found])
    by_synset = {each.synset: each for each in held}
    rows = [(each, by_synset.get(each["synset"])) for each in found]
    return {"query": query, "rows": rows, "largest": nouns.LARGEST_BRANCH}


@lead_page
def survey(request: HttpRequest, project: Project) -> Context:
    results = surveys.results(project)
    return {
        "survey": results,
        "page": page_by_number(request, list(results.found.items()), 50),
        "thresholds": [(n, sum(images >= n for images in results.found.values())) for n in (2, 3, 5, 10)],
        "size": project.vocabulary.count(),
        "cost": spotting_cost(project, 100),
        "largest": surveys.LARGEST_SAMPLE,
    }
