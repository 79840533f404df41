"""The amodal workflow's third stage: of these two regions, which is in front?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated, Literal

import shapely
from msgspec import Meta

from annotation import geometry
from annotation.scenes import overlaps
from pipeline.models import Project, Question
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.drawn import SceneRegion, drawn_scenes
from pipeline.stages.gold import FAIR_AREA, GoldItem, Key, Trusted, some
from pipeline.stages.messages import Message
from pipeline.stages.scenes import advance_scenes

PER_IMAGE_IN_GOLD = 10


class OrderView(Message, tag="order"):
    first: SceneRegion
    second: SceneRegion


class OrderAnswer(Message, tag="order"):
    front: Annotated[Literal["first", "second"] | None, Meta(description="Null if one cannot tell")]


class Ordering(Stage[OrderView, OrderAnswer]):
    name, title = "order", "Say which is in front"
    view_type, answer_type = OrderView, OrderAnswer
    thresholds = ("order_votes",)
    # The drawer's order then stands.
    cautious_outcome = "unclear"

    def is_used(self, rules: Rules) -> bool:
        return rules.verify_approvals > 0

    def show(self, project: Project, questions: Sequence[Question]) -> list[OrderView]:
        all_drawn = drawn_scenes(question.sheet_id for question in questions)
        views = []
        for question in questions:
            regions = {each.label: each for each in all_drawn[question.sheet_id, question.round].for_judges}
            first, second, _ = question.key.split(":")
            views.append(OrderView(regions[first], regions[second]))
        return views

    def decide(self, votes: Sequence[Vote[OrderAnswer]], rules: Rules) -> str | AskMore:
        front, count = max(
            Counter(vote.answer.front for vote in votes).items(), key=lambda each: each[1], default=(None, 0)
        )
        if count >= rules.order_votes:
            return front or self.cautious_outcome
        left = self.most_answers(rules) - len(votes)
        return AskMore(min(rules.order_votes - count, left)) if left > 0 else self.cautious_outcome

    def most_answers(self, rules: Rules) -> int:
        return 2 * rules.order_votes - 1

    def is_easy(self, answer: OrderAnswer) -> bool | None:
        return answer.front == "first" if answer.front else None

    def follow(self, project: Project, decisions: Sequence[Decision[OrderAnswer]]) -> list[Question]:
        return advance_scenes(project, (decision.question.sheet_id for decision in decisions))

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        shapes = [geometry.to_shapely(region.segmentation) for region in trusted.regions]
        # Only where the overlap can be seen: no third region hides it.
        plain = [
            (near, far)
            for near, far in overlaps(trusted.regions, trusted.width, trusted.height)
            if shapes[near]
            .intersection(shapes[far])
            .intersection(trusted.frame)
            .difference(shapely.union_all(shapes[:near]))
            .area
            >= FAIR_AREA
        ]
        for near, far in some(plain, PER_IMAGE_IN_GOLD, random):
            front, back = (SceneRegion.showing(trusted.regions[index]) for index in (near, far))
            first = front.label < back.label
            view = OrderView(front, back) if first else OrderView(back, front)
            key = Key(first, f"“{front.name}” is in front.", [trusted.show(shapes[near])])
            yield GoldItem((near, far), None, view, OrderAnswer("first" if first else "second"), key)
