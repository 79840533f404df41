"""How far a marketplace's participant has come, and when their part ends."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from pipeline.engine.idle import OUT_OF_BUDGET, offers
from pipeline.engine.leases import release
from pipeline.engine.messages import Idle
from pipeline.models import Member
from pipeline.models.studies import Ending, Participation, Study
from pipeline.pay.ledger import account_of

ENDED = Idle("ended", "Your part in this study is over.")


def current_part(member: Member) -> Participation:
    return member.participations.select_related("study").latest("id")


def total_work(member: Member, unit: str) -> float:
    account = account_of(member)
    return account.answers if unit == Study.Unit.ANSWERS else account.seconds / 60


def progress(member: Member, part: Participation) -> int:
    return min(int(total_work(member, part.unit) - part.head_start), part.amount)


def end(part: Participation, ending: Ending) -> None:
    """The first ending stands, so that nobody collects two codes."""
    Participation.objects.filter(pk=part.pk, ending="").update(ending=ending, ended_at=timezone.now())
    part.refresh_from_db(fields=["ending", "ended_at"])


@transaction.atomic
def free_tasks(member: Member) -> None:
    """Left until they fetch their code, so that the task on their screen at the end still counts."""
    release(member.assignments.all())


@dataclass
class Shift:
    """A participant, for the length of one request for tasks."""

    member: Member
    part: Participation

    @classmethod
    def of(cls, member: Member) -> "Shift":
        part = current_part(member)
        if not part.ending and progress(member, part) >= part.amount:
            end(part, Ending.FINISHED)
        return cls(member, part)

    def note(self, idle: Idle | None) -> Idle | None:
        """Given why there is no task, or None if there is one, returns what to tell them."""
        part, now = self.part, timezone.now()
        waits = idle is not None and not any(
            offer.waiting and not offer.pause_reason
            for offer in (offers(self.member) if idle.reason in ("barred", "other_stages") else ())
        )
        since = (part.waiting_since or now) if waits else None
        if since != part.waiting_since:
            Participation.objects.filter(pk=part.pk).update(waiting_since=since)
        if idle and since:
            waited_long = now - since >= timedelta(minutes=part.study.longest_wait_minutes)
            if idle.reason == "barred":
                end(part, Ending.SCREENED_OUT)
            elif idle.reason == "done" or idle.message == OUT_OF_BUDGET or waited_long:
                end(part, Ending.NO_WORK)
        return ENDED if part.ending else idle
