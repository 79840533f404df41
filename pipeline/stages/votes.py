"""Reading counted answers back."""

from collections.abc import Sequence
from typing import Any

import msgspec

from pipeline.models import Answer, Question
from pipeline.stages.base import A, Stage, Vote


def votes_on(stage: Stage[Any, A], questions: Sequence[Question]) -> dict[int, list[Vote[A]]]:
    """Each question's votes, oldest first."""
    votes: dict[int, list[Vote[A]]] = {question.id: [] for question in questions}
    if answered := [question.id for question in questions if question.counted]:
        answers = Answer.objects.filter(question__in=answered, counted=True).order_by("id")
        for question_id, content, id, member_id, weight, seconds, turn in answers.values_list(
            "question", "content", "id", "member", "weight", "seconds", "assignment__answers_shown"
        ):
            votes[question_id].append(
                Vote(msgspec.convert(content, stage.answer_type), id, member_id, weight, seconds, turn)
            )
    return votes
