"""The salient workflow's first stage: what stands out in this image? Workers box it independently."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated

from msgspec import Meta

from annotation.errors import InputError
from annotation.models import Instance, Mask, Pair, Sheet
from annotation.vocabulary import Term, add_vocabulary
from pipeline.database import sql
from pipeline.models import Project, Question
from pipeline.quality.tallies import SEARCHING
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.boxes import SAME_BOX_IOU, agreed_boxes, as_box, box_ious
from pipeline.stages.gold import GoldItem, Key, Trusted
from pipeline.stages.messages import Box, Message, Point, check_inside
from pipeline.stages.pairs import advance
from pipeline.stages.sightings import pairs_on

SALIENT = Term("salient object", definition="Something that stands out and draws the eye at first glance.")
MOST_BOXES = 300


class BoxView(Message, tag="box"):
    pass


class BoxAnswer(Message, tag="box"):
    boxes: Annotated[list[Box], Meta(max_length=MOST_BOXES, description="Empty if nothing stands out")]


class Boxing(Stage[BoxView, BoxAnswer]):
    name, title = "box", "Box what stands out"
    view_type, answer_type = BoxView, BoxAnswer
    thresholds = ("box_workers", "box_agreeing")
    cautious_outcome = "abandoned"
    bar = SEARCHING

    def prepare(self, project: Project) -> None:
        add_vocabulary(project, [SALIENT])

    def opening(self, sheet: Sheet, through: int, rules: Rules) -> list[Question]:
        return [Question(stage=self.name, sheet=sheet, key="1")]

    def show(self, project: Project, questions: Sequence[Question]) -> list[BoxView]:
        return [BoxView() for _ in questions]

    def check(self, project: Project, answers: Sequence[tuple[Question, BoxAnswer]]) -> None:
        for question, answer in answers:
            for x, y, width, height in answer.boxes:
                if min(width, height) < 1:
                    raise InputError("A box must be at least one pixel wide and high.")
                check_inside([Point(x, y), Point(x + width, y + height)], question.sheet.image)

    def decide(self, votes: Sequence[Vote[BoxAnswer]], rules: Rules) -> str | AskMore:
        return "boxed" if len(votes) >= rules.box_workers else AskMore(rules.box_workers - len(votes))

    def most_answers(self, rules: Rules) -> int:
        return rules.box_workers

    def follow(self, project: Project, decisions: Sequence[Decision[BoxAnswer]]) -> list[Question]:
        given_up = [each.question.sheet_id for each in decisions if each.outcome == self.cautious_outcome]
        Sheet.objects.filter(id__in=given_up).update(searched_through=0)
        needed = min(project.rules.box_agreeing, project.rules.box_workers)
        agreed = {
            each.question.sheet_id: agreed_boxes([vote.answer.boxes for vote in each.votes], needed)
            for each in decisions
        }
        category_id = project.categories.earliest("number").id
        pairs = {sheet_id: pair for (sheet_id, _), pair in pairs_on(agreed).items()}
        for sheet_id, boxes in agreed.items():
            if boxes and sheet_id not in pairs:
                pairs[sheet_id] = Pair(
                    sheet_id=sheet_id, category_id=category_id, x=boxes[0][0], y=boxes[0][1]
                )
        sql.save(list(pairs.values()))
        # After a revocation the image has objects already. Those that are still agreed on keep their masks.
        known = list(
            Instance.objects.filter(pair__in=pairs.values()).exclude(status=Instance.Status.WITHDRAWN)
        )
        new = []
        for sheet_id, boxes in agreed.items():
            for box in boxes:
                pair_id, (x, y, width, height) = pairs[sheet_id].id, box
                if same := [
                    each
                    for each in known
                    if each.pair_id == pair_id and box_ious([each.box or box], [box]).item() >= SAME_BOX_IOU
                ]:
                    known.remove(same[0])
                else:
                    new.append(Instance(pair_id=pair_id, x=x + width / 2, y=y + height / 2, box=box))
        sql.save(new)
        known = [each for each in known if each.ruled_through is None]
        Instance.objects.filter(id__in=[each.id for each in known]).update(status=Instance.Status.WITHDRAWN)
        Mask.objects.filter(instance__in=known).update(status=Mask.Status.WITHDRAWN)
        return advance(project, (pair.id for pair in pairs.values()))

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        if trusted.searched and trusted.fair(trusted.objects) == trusted.objects:
            sought = trusted.show_all(trusted.objects)
            why = "These are what stands out." if sought else "Nothing stands out here."
            solution = BoxAnswer([as_box(mask.bbox) for mask in sought])
            yield GoldItem("image", None, BoxView(), solution, Key(not sought, why, sought))

    def mark(self, answer: BoxAnswer, view: BoxView, solution: BoxAnswer, key: Key) -> bool:
        """What stands out is partly taste, so half of the boxes on each side will do."""
        found = int((box_ious(solution.boxes, answer.boxes) >= 0.5).any(axis=1).sum())
        return 2 * found >= max(len(solution.boxes), len(answer.boxes))
