"""Which submissions get the marketplace's base reward. The rest are owed all that they earned."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.errors import InputError
from pipeline.background.jobs import handles, schedule
from pipeline.marketplaces import prolific
from pipeline.models import Job, Project
from pipeline.models.studies import Ending, Participation, Study

CHECK = "check_rewards"
CHECK_EVERY = timedelta(minutes=10)
# After its last arrival, a study is checked only at payouts.
WATCHED_FOR = timedelta(days=30)
# Prolific allows no submission this long.
TIMED_OUT_AFTER = timedelta(days=1)
UNREWARDED_ENDINGS = (Ending.SCREENED_OUT, Ending.LEFT)
UNREWARDED_STATUSES = ("RETURNED", "TIMED-OUT", "REJECTED", "SCREENED OUT")


def rewarded(project: Project) -> QuerySet[Participation]:
    """The submissions for which the marketplace pays a base reward, or is expected to."""
    in_time = Q(study__kind=Study.Kind.GENERIC) | Q(until__lt=F("consented_at") + TIMED_OUT_AFTER)
    expected = Q(gets_reward=None) & ~Q(ending__in=UNREWARDED_ENDINGS) & in_time
    parts = Participation.objects.filter(study__project=project)
    return parts.alias(until=Coalesce("ended_at", timezone.now())).filter(Q(gets_reward=True) | expected)


def check_rewards(project: Project) -> None:
    """Ask Prolific about every study that has a token. Where it fails, what was last known stands."""
    for study in _with_token(project):
        _check(study)


def check_rewards_if_due(project: Project) -> None:
    if _due(project).exists() and not project.jobs.filter(kind=CHECK).exists():
        schedule(project, CHECK)


@handles(CHECK, routine=True)
def _check_due(job: Job) -> dict[str, Any]:
    for study in _due(job.project):
        _check(study)
    return {}


def _with_token(project: Project) -> QuerySet[Study]:
    studies = project.studies.exclude(kind=Study.Kind.GENERIC)
    return studies.exclude(sealed_token="").exclude(prolific_study="")


def _due(project: Project) -> QuerySet[Study]:
    now = timezone.now()
    recent = Participation.objects.filter(study=OuterRef("pk"), consented_at__gt=now - WATCHED_FOR)
    return _with_token(project).filter(Exists(recent)).exclude(checked_at__gt=now - CHECK_EVERY)


def _check(study: Study) -> None:
    try:
        listed, problem = prolific.submissions(study), ""
    except InputError as error:
        listed, problem = set(), str(error)
    approved = {each.participant_id for each in listed if each.status == "APPROVED"}
    unpaid = {each.participant_id for each in listed if each.status in UNREWARDED_STATUSES}
    # Someone who was let in again has two submissions, and the other may yet be paid.
    unpaid -= {each.participant_id for each in listed if each.status not in UNREWARDED_STATUSES}
    for ids, gets_reward in ((approved, True), (unpaid, False)):
        changed = study.participations.filter(participant_id__in=ids).exclude(gets_reward=gets_reward)
        changed.update(gets_reward=gets_reward)
    Study.objects.filter(pk=study.pk).update(checked_at=timezone.now(), check_problem=problem)
