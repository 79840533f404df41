"""Reading counted answers back."""

from collections.abc import Sequence
from typing import Any

import msgspec

from pipeline.database import sql
from pipeline.models import Question
from pipeline.stages.base import A, Stage, Vote


def votes_on(stage: Stage[Any, A], questions: Sequence[Question]) -> dict[int, list[Vote[A]]]:
    """Each question's votes, oldest first."""
    votes: dict[int, list[Vote[A]]] = {question.id: [] for question in questions}
    if answered := [question.id for question in questions if question.counted]:
        for question_id, content, *rest in sql.counted_answers(answered):
            votes[question_id].append(Vote(msgspec.json.decode(content, type=stage.answer_type), *rest))
    return votes
