from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import path

from annotation.formats.terms import match_key
from annotation.models import Category
from frontend.api.vocabulary import vocabulary_of
from frontend.pages.lead import Context, lead_page, page_of
from pipeline.categories import unsearched_images
from pipeline.models import Project


@lead_page
def vocabulary(request: HttpRequest, project: Project) -> Context:
    query = request.GET.get("q", "")
    found = _search(project, match_key(query)) if query else vocabulary_of(project)
    return {
        "query": query,
        "page": page_of(request, found, 50),
        "size": vocabulary_of(project).count(),
        "unsearched": unsearched_images(project),
        "started": project.questions.exists(),
    }


def _search(project: Project, key: str) -> list[Category]:
    """Matches by name come first. This is not done in SQL, where SQLite would ignore case in ASCII only."""
    found = [
        each
        for each in vocabulary_of(project)
        if key in match_key(" ".join([each.name, *each.synonyms, each.definition]))
    ]
    return sorted(found, key=lambda each: (key != match_key(each.name), key not in match_key(each.name)))


@lead_page
def category(request: HttpRequest, project: Project, category_id: int) -> Context:
    return {
        "category": get_object_or_404(vocabulary_of(project), pk=category_id),
        "others": vocabulary_of(project).exclude(pk=category_id).order_by("name").values_list("id", "name"),
    }


urlpatterns = [
    path("vocabulary/", vocabulary, name="vocabulary"),
    path("vocabulary/<int:category_id>/", category, name="category"),
]
