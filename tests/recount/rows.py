"""A project's raw rows. Nothing here reads the ledger, or a count that the product keeps."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from pipeline.models import Answer, Assignment, Member, Project, Rate
from pipeline.models.pay import Terms


@dataclass
class Work:
    """One answer. Money is in whole units of the currency."""

    member: Member
    stage: str
    at: datetime
    seconds: float
    earned: float
    # None unless it was to gold, after training.
    right: bool | None


class Rows:
    def __init__(self, project):
        self.project = project = Project.objects.get(pk=project.pk)
        self.now, self.rules = timezone.now(), project.rules
        self.sheets = list(project.sheets)
        self.members = list(project.members.select_related("user").prefetch_related("standings"))
        self.crew = [member for member in self.members if member.active and member.works]
        self.rates = list(project.rates.order_by("since", "id"))
        self.terms = Terms.objects.filter(project=project).first() or Terms()
        self.with_fee = 1 + float(self.terms.fee_percent) / 100
        self.questions = list(project.questions.prefetch_related("answers"))
        for question in self.questions:
            question.votes = [answer for answer in question.answers.all() if answer.counted]
        leases = Assignment.objects.filter(member__project=project, state="leased")
        self.held = {lease.question_id for lease in leases}
        self.gold_stages = {gold.stage for gold in project.gold.all() if gold.state == "active"}
        self.work = list(self._work())

    def asked(self, stage, *states):
        return [each for each in self.questions if each.stage == stage and each.state in states]

    def work_at(self, stage):
        return [each for each in self.work if each.stage == stage]

    def price(self, stage, answers, seconds, at=None):
        rate = next((rate for rate in reversed(self.rates) if rate.since <= (at or self.now)), Rate())
        return (rate.per_hour * seconds / 3600 + rate.per_answer.get(stage, 0) * answers) / 1e6

    def _work(self):
        answers = Answer.objects.filter(member__project=self.project).order_by("id")
        busy_until = {}
        for answer in answers.select_related("question", "assignment", "member"):
            stage, seconds, member = answer.question.stage, answer.seconds, answer.member
            if not self.project.simulated:
                # No moment is credited twice, or before the task was given.
                began = max(answer.assignment.leased_at.timestamp(), busy_until.get(member, 0))
                seconds = max(0, min(seconds, answer.created_at.timestamp() - began))
                busy_until[member] = began + seconds
            earned = self.price(stage, 1, seconds, answer.created_at) if member.role == "worker" else 0
            right = None if answer.assignment.purpose == "training" else answer.right
            yield Work(member, stage, answer.created_at, seconds, earned, right)


def ratio(part, whole):
    return part / whole if whole else None


def seconds_of(work):
    return sum(each.seconds for each in work)


def earned_by(work):
    return sum(each.earned for each in work)
