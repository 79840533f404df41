"""What revoking a worker would do, worked out in the background if they have answered much."""

from datetime import timedelta
from typing import Any

import msgspec
from django.utils import timezone

from pipeline.background import jobs
from pipeline.models import Job, Member
from pipeline.quality.revocation import Effect, preview

PREVIEW = "preview_revocation"
FEW_ANSWERS = 200
GOOD_FOR = timedelta(minutes=15)


def effect_of(member: Member) -> Effect | None:
    """None while it is being worked out."""
    if not member.answers.all()[FEW_ANSWERS:].exists():
        return preview(member)
    previews = member.project.jobs.filter(kind=PREVIEW, arguments__member=member.pk)
    ended = previews.filter(state__in=Job.ENDED)
    ended.filter(run_after__lt=timezone.now() - GOOD_FOR).delete()
    job = previews.first() or jobs.schedule(member.project, PREVIEW, member=member.pk)
    return msgspec.convert(job.result, Effect) if job.state == Job.State.DONE else None


@jobs.handles(PREVIEW)
def _preview(job: Job) -> dict[str, Any]:
    return dict(msgspec.to_builtins(preview(job.project.members.get(pk=job.arguments["member"]))))
