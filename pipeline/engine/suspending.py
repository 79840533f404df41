"""Withdrawing questions for a while. Their `decision` keeps, under the reason, the state to return to."""

from django.db.models import QuerySet

from pipeline.models import Question

BEFORE_RETIRED, BEFORE_LEFT_OUT = "before_retired", "before_left_out"


def suspend(questions: QuerySet[Question], reason: str) -> None:
    for state in Question.UNSETTLED:
        questions.filter(state=state).update(state=Question.State.WITHDRAWN, decision={reason: state})


def suspended(questions: QuerySet[Question], reason: str) -> QuerySet[Question]:
    return questions.filter(state=Question.State.WITHDRAWN, decision__has_key=reason)


def reinstate(questions: QuerySet[Question], reason: str) -> None:
    for state in Question.UNSETTLED:
        questions.filter(**{f"decision__{reason}": state}).update(state=state, decision=None)
