"""A lead's pages for marketplace studies."""

from django.db.models import Count, Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from frontend.api.marketplace import entry_url
from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_key
from frontend.people.accounts import is_only_local
from pipeline import pay
from pipeline.models import Project
from pipeline.models.studies import CODED_ENDINGS, Ending, Study
from pipeline.pay.money import to_decimal
from pipeline.pay.rewards import rewarded


def _form(project: Project, study: Study) -> Context:
    return {
        "study": study,
        "codes": [(ending, Ending(ending).label, study.codes.get(ending, "")) for ending in CODED_ENDINGS],
        "reward": to_decimal(study.base_reward),
        "currency": pay.terms_of(project).currency,
    }


@lead_page
def marketplace(request: HttpRequest, project: Project) -> Context:
    endings = {"working": "", **{ending: ending for ending in CODED_ENDINGS}}
    counts = {
        name: Count("participations", filter=Q(participations__ending=ending))
        for name, ending in endings.items()
    }
    kind = request.GET.get("new")
    return {
        "studies": project.studies.annotate(**counts).order_by("-id"),
        **(_form(project, Study(kind=kind)) if kind in Study.Kind.values else {}),
    }


@lead_page
def study(request: HttpRequest, project: Project, study_id: int) -> Context:
    found = get_object_or_404(project.studies, pk=study_id)
    page = page_by_key(request, found.participations.defer("consent"), 20, newest_first=True)
    return {
        **_form(project, found),
        "url": entry_url(request, found),
        "only_local": is_only_local(request),
        "page": page,
        "rewarded": set(
            rewarded(project).filter(id__in=[part.pk for part in page]).values_list("id", flat=True)
        ),
    }
