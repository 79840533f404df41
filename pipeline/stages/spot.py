"""Stage 1: which categories are in this image?

A run is one question. Its workers come one after another, each adding to what the run has spotted until they
find nothing more. The runs of an image share a topic, so nobody is in two, and since a run takes a fixed
number of workers, enough always remain for the other.
"""

import uuid
from collections import ChainMap, Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Annotated

from django.db.models import Exists, OuterRef
from msgspec import Meta
from msgspec.structs import replace

from annotation.models import Category, Pair, Sheet
from pipeline.database import sql
from pipeline.models import Project, Question
from pipeline.quality.tallies import SEARCHING
from pipeline.rules import Rules
from pipeline.sampling import kept_by_cap
from pipeline.stages.base import AskMore, Decision, Stage, Vote
from pipeline.stages.gold import GoldItem, Key, Trusted, some
from pipeline.stages.messages import Message, Point, Spot
from pipeline.stages.pairs import advance
from pipeline.stages.sightings import (
    Sighting,
    check_spots,
    current_categories,
    forget_points,
    note_sightings,
    sightings_in,
)
from pipeline.stages.votes import votes_on

MOST_SPOTS = 200


class SpotView(Message, tag="spot"):
    spotted: list[Spot]
    # In a pass over an earlier image, the categories added since. Otherwise null: the whole vocabulary.
    look_for: list[int] | None
    # Grows when the categories change. A page that fetched them at a lower one fetches them again.
    vocabulary_version: int


class SpotAnswer(Message, tag="spot"):
    """One object of each further category that the worker found.

    Sending it says that there is nothing more.
    """

    spots: Annotated[list[Spot], Meta(max_length=MOST_SPOTS)]


class Spotting(Stage[SpotView, SpotAnswer]):
    name, title = "spot", "Spot categories"
    view_type, answer_type = SpotView, SpotAnswer
    thresholds = ("spot_runs", "spot_workers")
    cautious_outcome = "abandoned"
    bar = SEARCHING

    def opening(self, sheet: Sheet, through: int, rules: Rules) -> list[Question]:
        """The questions that search a sheet for the categories it has not been searched for."""
        topic = uuid.uuid4()
        return [
            Question(
                stage=self.name,
                sheet=sheet,
                key=f"{sheet.searched_through}:{run}:{topic.hex}",
                round=through,
                topic=topic,
            )
            for run in range(rules.spot_runs)
        ]

    def show(self, project: Project, questions: Sequence[Question]) -> list[SpotView]:
        found = self._found(project, questions)
        searched = {question.id: searched_before(question) for question in questions}
        newer: list[tuple[int, int]] = []
        if any(searched.values()):
            newer = list(project.vocabulary.values_list("id", "number").order_by("number"))
        if project.vocabulary_changes:
            spotted = Category.objects.filter(id__in=set().union(*found.values()))
            retired = set(spotted.filter(retired=True).values_list("id", flat=True))
            found = {run: {id: each[id] for id in each.keys() - retired} for run, each in found.items()}
        version = project.vocabulary_version()
        return [
            SpotView(
                spotted=_in_order(found[question.id]),
                look_for=[id for id, number in newer if number > before] if before else None,
                vocabulary_version=version,
            )
            for question, before in zip(questions, searched.values(), strict=True)
        ]

    def check(self, project: Project, answers: Sequence[tuple[Question, SpotAnswer]]) -> None:
        check_spots(project, [(question, answer.spots) for question, answer in answers])

    def decide(self, votes: Sequence[Vote[SpotAnswer]], rules: Rules) -> str | AskMore:
        return "searched" if len(votes) >= rules.spot_workers else AskMore(1)

    def most_answers(self, rules: Rules) -> int:
        return rules.spot_workers

    def hear(self, project: Project, answers: Sequence[tuple[Question, SpotAnswer]]) -> None:
        note_sightings(project, sightings_in([(question, answer.spots) for question, answer in answers]))

    def follow(self, project: Project, decisions: Sequence[Decision[SpotAnswer]]) -> list[Question]:
        """Once an image's runs are over, the categories that every one of them found go on."""
        searches = self._finished_searches([decision.question for decision in decisions], project.rules)
        for search in searches:
            if search.runs_done < search.runs_needed:
                # The search was given up, so the image is not known to lack anything.
                sheet = search.sheet
                sheet.searched_through = min(sheet.searched_through, searched_before(search.runs[0]))
                sheet.save(update_fields=["searched_through"])
        spare = [run for search in searches for run in search.runs if run.state in Question.UNSETTLED]
        for run in spare:
            run.state = Question.State.WITHDRAWN
        held = _hold_for_survey(project, [search.sheet.id for search in searches])
        return spare + self._send_on(project, [search for search in searches if search.sheet.id not in held])

    def take_up(self, project: Project, sheet_ids: Collection[int]) -> list[Question]:
        runs = Question.objects.filter(
            sheet__in=sheet_ids, sheet__surveyed__isnull=False, stage=self.name, state=Question.State.SETTLED
        )
        settled = list(runs.select_related("sheet"))
        return self._send_on(project, self._finished_searches(settled, project.rules)) if settled else []

    def _send_on(self, project: Project, searches: Sequence["_Search"]) -> list[Question]:
        found = self._found(project, [run for search in searches for run in search.runs])
        agreed = []
        witnesses: dict[tuple[int, int], int] = {}
        for search in searches:
            tally = Counter(category_id for run in search.runs for category_id in found[run.id])
            witnesses |= {(search.sheet.id, id): count for id, count in tally.items()}
            points = ChainMap(*(found[run.id] for run in search.runs))
            agreed += [
                Sighting(search.sheet.id, id, points[id])
                for id in tally
                if tally[id] >= (1 if project.rules.confirm_lone_spots else search.runs_needed)
            ]
        noted = dict.fromkeys(pair for _, pair in note_sightings(project, agreed))
        going_on = [pair for pair in noted if pair.status == Pair.Status.SPOTTED]
        kept = kept_by_cap(project, going_on)
        for pair in going_on:
            pair.witnesses = witnesses[pair.sheet_id, pair.category_id]
            pair.status = Pair.Status.MARKING if pair in kept else Pair.Status.SAMPLED_OUT
        sql.save(going_on)
        return advance(project, (pair.id for pair in kept))

    def forget(self, project: Project, answers: Sequence[tuple[Question, SpotAnswer]]) -> None:
        forget_points([(question, [spot.at for spot in answer.spots]) for question, answer in answers])
        # Whatever somebody else spotted too comes back, under their click.
        runs = list(
            Question.objects.filter(sheet__in={question.sheet_id for question, _ in answers}, stage=self.name)
        )
        found = self._found(project, runs)
        note_sightings(project, sightings_in([(run, _in_order(found[run.id])) for run in runs]))

    def make_gold(self, trusted: Trusted, random: Random) -> Iterator[GoldItem]:
        points = {
            category: trusted.point_on(random.choice(objects), random)
            for category, objects in trusted.by_category.items()
        }
        if trusted.searched:
            key = Key(True, "There was nothing more to spot.", absent=sorted(trusted.absent))
            yield GoldItem("image", None, SpotView(_in_order(points), None, 0), SpotAnswer([]), key)
        for missed in some(trusted.fair(trusted.objects), 2, random):
            others = {category: at for category, at in points.items() if category != missed.category}
            yield GoldItem(
                "image",
                None,
                SpotView(_in_order(others), None, 0),
                SpotAnswer([Spot(missed.category, trusted.point_on(missed, random))]),
                Key(False, "This category had not been spotted.", [trusted.show(missed.shape)]),
            )

    def show_gold(self, project: Project, views: Sequence[SpotView]) -> list[SpotView]:
        version = project.vocabulary_version()
        return [replace(view, vocabulary_version=version) for view in views]

    def mark(self, answer: SpotAnswer, view: SpotView, solution: SpotAnswer, key: Key) -> bool:
        named = {spot.category for spot in answer.spots}
        if key.easy:
            return named.isdisjoint(key.absent)
        # Naming the whole vocabulary finds it too.
        return solution.spots[0].category in named and len(named) <= MOST_SPOTS // 10

    def _finished_searches(self, settled: Sequence[Question], rules: Rules) -> list["_Search"]:
        searches = {run.topic: _Search(run.sheet, [], rules) for run in settled}
        for run in Question.objects.filter(
            sheet__in={run.sheet_id for run in settled}, stage=self.name, topic__in=searches
        ):
            searches[run.topic].runs.append(run)
        return [search for search in searches.values() if search.is_over]

    def spotted_on(self, project: Project, sheet_ids: Collection[int]) -> dict[tuple[int, int], Point]:
        """By sheet and category, the first point that this stage gave."""
        runs = list(Question.objects.filter(sheet__in=sheet_ids, stage=self.name).order_by("-id"))
        found = self._found(project, runs)
        return {(run.sheet_id, id): at for run in runs for id, at in found[run.id].items()}

    def _found(self, project: Project, runs: Sequence[Question]) -> dict[int, dict[int, Point]]:
        """Per run, each category that it has spotted, with the first point given for it."""
        spots = {
            id: [spot for vote in votes for spot in vote.answer.spots]
            for id, votes in votes_on(self, runs).items()
        }
        current = current_categories(project, {spot.category for each in spots.values() for spot in each})
        found: dict[int, dict[int, Point]] = {run.id: {} for run in runs}
        for run_id, each in spots.items():
            for spot in each:
                found[run_id].setdefault(current[spot.category], spot.at)
        return found


def _hold_for_survey(project: Project, sheet_ids: Collection[int]) -> set[int]:
    """During a survey, its images go back to waiting once they are searched. Returns those."""
    if not project.surveying:
        return set()
    others = Question.objects.filter(sheet=OuterRef("pk"), state__in=Question.UNSETTLED).exclude(stage="spot")
    sample = Sheet.objects.filter(~Exists(others), id__in=sheet_ids, surveyed__isnull=False)
    held = set(sample.values_list("id", flat=True))
    Sheet.objects.filter(id__in=held).update(status=Sheet.Status.WAITING)
    return held


def _in_order(points: dict[int, Point]) -> list[Spot]:
    return [Spot(category_id, points[category_id]) for category_id in sorted(points)]


def searched_before(run: Question) -> int:
    return int(run.key.partition(":")[0])


@dataclass
class _Search:
    """The runs on one image. There are more than the rules ask for if those have changed since."""

    sheet: Sheet
    runs: list[Question]
    rules: Rules

    @property
    def runs_needed(self) -> int:
        return min(self.rules.spot_runs, len(self.runs))

    @property
    def runs_done(self) -> int:
        return sum(run.outcome == "searched" for run in self.runs)

    @property
    def is_over(self) -> bool:
        return self.runs_done >= self.runs_needed or all(
            run.state not in Question.UNSETTLED for run in self.runs
        )
