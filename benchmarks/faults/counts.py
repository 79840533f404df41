"""What the server acknowledged, set against what it stored, counted and owes."""

from collections import Counter
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Sum

from pipeline.models import Account, Answer, Project

# In millionths, for an answer at any stage.
PRICE = 10_000


def discrepancies(project: Project, acknowledged: Mapping[UUID, int]) -> dict[str, dict[str, int]]:
    """For each record that is kept of answers, how many it lacks and how many it has too many.

    `acknowledged` gives each saved assignment's user.
    """
    answers = Answer.objects.filter(question__project=project)
    accounts = Account.objects.filter(member__project=project)
    hours = project.hours.values_list("member__user").annotate(Sum("answers"))
    by_user = Counter(acknowledged.values())
    votes = set(answers.filter(counted=True).values_list("question", "member"))
    earnings = accounts.values_list("member__user", "earned")
    return {
        "stored": _compare(
            Counter(acknowledged.items()), Counter(answers.values_list("assignment", "member__user"))
        ),
        "counted": _compare(
            Counter(question for question, _ in votes), dict(project.questions.values_list("id", "counted"))
        ),
        "accounts": _compare(by_user, dict(accounts.values_list("member__user", "answers"))),
        "hours": _compare(by_user, dict(hours)),
        "pay": _compare(by_user, {user: earned // PRICE for user, earned in earnings}),
    }


def _compare(due: Counter[Any], found: Mapping[Any, int]) -> dict[str, int]:
    return {"lost": (due - Counter(found)).total(), "doubled": (Counter(found) - due).total()}
