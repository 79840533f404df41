"""The last look: with all of an image's masks in view, is any object of the vocabulary still without one?"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Annotated

from django.db.models import Q
from msgspec import Meta, Struct
from msgspec.structs import replace

from annotation.models import Mask, Pair, Sheet
from pipeline.models import Project, Question
from pipeline.quality.tallies import SEARCHING
from pipeline.rules import Rules
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.gold import GoldItem, Key, Trusted, TrustedObject, hits, some
from pipeline.stages.masks import ShownMask, masks_by_pair, shown
from pipeline.stages.messages import Message, Spot
from pipeline.stages.pairs import advance
from pipeline.stages.sightings import check_spots, follow_up, forget_points, sightings_in

MOST_MISSED = 30


class NamedMask(Struct):
    category: int
    mask: ShownMask


class LookView(Message, tag="look"):
    masks: list[NamedMask]
    # Categories that are left without masks in this image on purpose.
    ignore: list[int]
    vocabulary_version: int


class LookAnswer(Message, tag="look"):
    spots: Annotated[list[Spot], Meta(max_length=MOST_MISSED, description="Each object that lacks a mask")]


class LastLook(Stage[LookView, LookAnswer]):
    name, title = "look", "Take a last look"
    view_type, answer_type = LookView, LookAnswer
    thresholds = ()
    cautious_outcome = "unseen"
    bar = SEARCHING

    def is_used(self, rules: Rules) -> bool:
        return rules.last_look

    def closing(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        sheets = Sheet.objects.filter(id__in=sheet_ids, searched_through__gt=0).exclude(
            Q(status=Sheet.Status.WAITING) | Q(image__file="")
        )
        asked = set(
            Question.objects.filter(sheet__in=sheet_ids, stage=self.name).values_list("sheet", "round")
        )
        # Nobody checks this one answer, so it goes to a trusted worker.
        return [
            Question(stage=self.name, sheet_id=id, key=str(through), round=through, contested=True)
            for id, through in sheets.order_by("id").values_list("id", "searched_through")
            if (id, through) not in asked
        ]

    def show(self, project: Project, questions: Sequence[Question]) -> list[LookView]:
        sheet_ids = {question.sheet_id for question in questions}
        pairs = list(Pair.objects.filter(sheet__in=sheet_ids, category__retired=False))
        masks = masks_by_pair((pair.id for pair in pairs), [Mask.Status.ACCEPTED])
        named, ignored = defaultdict[int, list[NamedMask]](list), defaultdict[int, list[int]](list)
        for pair in pairs:
            named[pair.sheet_id] += [NamedMask(pair.category_id, shown(mask)) for mask in masks[pair.id]]
            if pair.status == Pair.Status.SAMPLED_OUT:
                ignored[pair.sheet_id].append(pair.category_id)
        version = project.vocabulary_version()
        return [LookView(_in_order(named[q.sheet_id]), ignored[q.sheet_id], version) for q in questions]

    def check(self, project: Project, answers: Sequence[tuple[Question, LookAnswer]]) -> None:
        check_spots(project, [(question, answer.spots) for question, answer in answers])

    def decide(self, votes: Sequence[Vote[LookAnswer]], rules: Rules) -> str | AskMore:
        return "seen" if votes else AskMore(1)

    def most_answers(self, rules: Rules) -> int:
        return 1

    def follow(self, project: Project, decisions: Sequence[Decision[LookAnswer]]) -> list[Question]:
        missed = [(each.question, vote.answer.spots) for each in decisions for vote in each.votes]
        return advance(project, follow_up(project, sightings_in(missed)))

    def forget(self, project: Project, answers: Sequence[tuple[Question, LookAnswer]]) -> None:
        forget_points([(question, [spot.at for spot in answer.spots]) for question, answer in answers])

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        def view(objects: list[TrustedObject]) -> LookView:
            return LookView(_in_order([NamedMask(o.category, trusted.show(o.shape)) for o in objects]), [], 0)

        if not trusted.searched or set(trusted.by_category) - trusted.complete:
            return
        key = Key(True, "Every object had a mask.", absent=sorted(trusted.absent), complete=True)
        yield GoldItem("image", None, view(trusted.objects), LookAnswer([]), key)
        for missed in some(trusted.fair(trusted.objects), 1, random):
            yield GoldItem(
                "image",
                None,
                view([each for each in trusted.objects if each is not missed]),
                LookAnswer([Spot(missed.category, trusted.point_on(missed, random))]),
                Key(False, "This object had no mask.", [trusted.show(missed.shape)]),
            )

    def show_gold(self, project: Project, views: Sequence[LookView]) -> list[LookView]:
        version = project.vocabulary_version()
        return [replace(view, vocabulary_version=version) for view in views]

    def mark(self, answer: LookAnswer, view: LookView, solution: LookAnswer, key: Key) -> bool:
        if key.easy:
            known = {*key.absent, *(each.category for each in view.masks)}
            return not any(spot.category in known for spot in answer.spots)
        return len(answer.spots) <= 3 and any(
            hits(spot.at, key.sought[0])
            for spot in answer.spots
            if spot.category == solution.spots[0].category
        )


def _in_order(masks: list[NamedMask]) -> list[NamedMask]:
    return sorted(masks, key=lambda each: each.mask.label)
