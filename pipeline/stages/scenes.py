"""What a sheet's scene needs next: a review, questions on its order, a redraw, or to be stored.

Like `pairs.advance`, it works from stored rows alone, so it is right after any change.
"""

import graphlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from annotation import geometry
from annotation.geometry.polygons import bridged_rings
from annotation.layering import clear_scenes, store_scenes
from annotation.models import Mask, Sheet
from annotation.scenes import Region, overlaps
from pipeline.models import Project, Question
from pipeline.models.repeats import REPEAT
from pipeline.rules import Rules
from pipeline.stages.drawn import DrawnScene, Note, drawn_scenes, visible_masks
from pipeline.stages.masks import label_of
from pipeline.stages.pairs import differences
from pipeline.workflows import AMODAL


@dataclass
class SceneWork:
    sheet: Sheet
    questions: dict[tuple[str, str], Question] = field(default_factory=dict)

    def question(self, stage: str, key: str, round: int, author_id: int | None = None) -> Question:
        new = Question(stage=stage, key=key, sheet=self.sheet, round=round, author_id=author_id)
        return self.questions.get((stage, key)) or new

    def last_drawing(self) -> Question:
        """Where nobody has been asked to draw, the scene came from a file, which counts as round 0."""
        by_file = Question(sheet=self.sheet, round=0, state=Question.State.SETTLED, outcome="drawn")
        asked = (q for q in self.questions.values() if q.stage == "scene")
        return max(asked, key=lambda q: q.round, default=by_file)

    def verdicts(self, first: str, second: str) -> list[Question]:
        """The settled questions on two outlines, in this round or an earlier one."""
        return [
            q for (_, key), q in self.questions.items() if key.startswith(f"{first}:{second}:") and q.outcome
        ]

    def overlapping(self, scene: DrawnScene) -> list[tuple[int, int]]:
        size = self.sheet.image.width, self.sheet.image.height
        return overlaps([region.whole(*size) for region in scene.regions], *size)


@dataclass
class Verdict:
    """On one scene. It is accepted if it neither waits nor is returned."""

    waits_for: list[Question] = field(default_factory=list)
    # The settled questions that send it back.
    against: list[Question] = field(default_factory=list)
    # Pairs of region indexes, nearer first, that the crowd sees the other way round.
    disputed: list[tuple[int, int]] = field(default_factory=list)

    @property
    def returned(self) -> bool:
        return bool(self.against) and not self.waits_for


def load_scenes(sheet_ids: Iterable[int]) -> dict[int, SceneWork]:
    work: dict[int, SceneWork] = {}
    questions = Question.objects.filter(sheet__in=set(sheet_ids), stage__in=AMODAL)
    for question in questions.select_related("sheet__image", "sheet__replica"):
        scene = work.setdefault(question.sheet_id, SceneWork(question.sheet))
        scene.questions[question.stage, question.key] = question
    return work


def judge(work: SceneWork, scene: DrawnScene, round: int, rules: Rules) -> Verdict:
    # Nobody here drew a file's scene, so somebody judges it even where reviews are off.
    if not rules.verify_approvals and scene.author_id:
        return Verdict()
    review = work.question("review", str(scene.id), round, scene.author_id)
    if review.state != Question.State.SETTLED:
        return Verdict([review])
    if review.outcome != "accepted":
        return Verdict(against=[review])
    if not rules.verify_approvals:
        return Verdict()
    asked = [
        q
        for q in work.questions.values()
        if q.stage == "order" and q.round == round and q.state in Question.UNSETTLED
    ]
    if asked:
        return Verdict(asked)
    verdict = Verdict()
    for near, far in work.overlapping(scene):
        # The question shows the two in the order of their labels, which says nothing of depth.
        first, second = sorted((scene.regions[near].label, scene.regions[far].label))
        opposite = "second" if scene.regions[near].label == first else "first"
        if any(question.outcome != opposite for question in work.verdicts(first, second)):
            continue
        question = work.question("order", f"{first}:{second}:{round}", round, scene.author_id)
        if question.state == Question.State.SETTLED:
            verdict.disputed.append((near, far))
            verdict.against.append(question)
        else:
            verdict.waits_for.append(question)
    return verdict


def notes_on_order(work: SceneWork, scene: DrawnScene, disputed: Sequence[tuple[int, int]]) -> list[Note]:
    notes = [
        Note(f"Others see “{scene.regions[far].name[:100]}” in front of this.", near)
        for near, far in disputed
    ]
    behind = defaultdict(list)
    for near, far in work.overlapping(scene):
        behind[near if (near, far) in disputed else far].append(far if (near, far) in disputed else near)
    try:
        graphlib.TopologicalSorter(behind).prepare()
    except graphlib.CycleError as cycle:
        notes.append(
            Note(
                "No order fits what others see: it goes round in a circle. Split one of these regions.",
                cycle.args[1][0],
            )
        )
    return notes


def advance_scenes(project: Project, sheet_ids: Iterable[int]) -> list[Question]:
    """Bring these sheets' scenes up to date. Return the questions to open, reopen or withdraw."""
    works = load_scenes(sheet_ids)
    all_drawn = drawn_scenes(works)
    bare = _nothing_to_complete(project, works)
    changed: list[Question] = []
    accepted: dict[Sheet, tuple[Question, DrawnScene]] = {}
    for work in works.values():
        last = work.last_drawing()
        needed = [] if last.state == Question.State.WITHDRAWN else [last]
        if last.state == Question.State.SETTLED and last.outcome == "drawn":
            scene = all_drawn[work.sheet.id, last.round]
            verdict = judge(work, scene, last.round, project.rules)
            needed = verdict.waits_for
            if verdict.returned and last.round < project.rules.segment_rounds:
                needed = [work.question("scene", str(last.round + 1), last.round + 1)]
            elif not verdict.returned and not needed:
                accepted[work.sheet] = (last, scene)
        if work.sheet.id in bare:
            needed = [question for question in needed if question.stage != "scene"]
        changed += differences(work.questions.values(), needed)
    if stale := [work.sheet for work in works.values() if work.sheet.layered and work.sheet not in accepted]:
        clear_scenes(stale)
    new = {sheet: each for sheet, each in accepted.items() if not sheet.layered}
    # A repeat's scene stays in its answer: storing it would add its names to the dataset's vocabulary.
    if repeats := [sheet.id for sheet in new if sheet.replica.name.startswith(REPEAT)]:
        Sheet.objects.filter(id__in=repeats).update(layered=True)
    if new := {sheet: each for sheet, each in new.items() if sheet.id not in repeats}:
        visible = visible_masks([question for question, _ in new.values()])
        store_scenes(
            project,
            {
                sheet: scene.verbatim or _regions(sheet, scene, visible[sheet.id])
                for sheet, (_, scene) in new.items()
            },
        )
    return changed


def _nothing_to_complete(project: Project, sheet_ids: Collection[int]) -> set[int]:
    """Sheets that were sent on and have lost their masks since. Nobody may draw those from nothing."""
    if project.workflow == "amodal":
        return set()
    masks = Mask.objects.filter(
        instance__pair__sheet__in=sheet_ids, status=Mask.Status.ACCEPTED, kind=Mask.Kind.VISIBLE
    )
    return set(sheet_ids) - set(masks.values_list("instance__pair__sheet", flat=True))


def _regions(sheet: Sheet, scene: DrawnScene, visible: Sequence[Mask]) -> list[Region]:
    sources = {label_of(mask): mask for mask in visible}
    regions = []
    for drawn in scene.regions:
        region = drawn.whole(sheet.image.width, sheet.image.height)
        if not drawn.source:
            regions.append(region)
        elif mask := sources.get(drawn.source):
            # The whole holds what is visible, however the outline was edited.
            whole = geometry.to_shapely(region.segmentation).union(geometry.to_shapely(mask.segmentation))
            regions.append(
                replace(
                    region,
                    segmentation=bridged_rings(whole),
                    seen=mask.segmentation,
                    instance_id=mask.instance_id,
                )
            )
    return regions
