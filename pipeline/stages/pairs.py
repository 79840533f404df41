"""What a pair needs next, from marking to recall.

`advance` works from stored rows alone, so it is right after any change: a decision, a merge, new rules.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat

from annotation.models import Instance, Mask, Pair
from pipeline.database import sql
from pipeline.models import Project, Question
from pipeline.rules import Rules

# A marking question's round says how many independent searches saw the category.
ONE_WITNESS = 1


@dataclass
class PairWork:
    """A pair with everything that hangs from it, but for the outlines' coordinates."""

    pair: Pair
    instances: list[Instance] = field(default_factory=list)
    masks: dict[int, list[Mask]] = field(default_factory=lambda: defaultdict(list))
    questions: dict[tuple[str, str], Question] = field(default_factory=dict)

    @property
    def accepted(self) -> list[Mask]:
        return [m for masks in self.masks.values() for m in masks if m.status == Mask.Status.ACCEPTED]

    @property
    def recall_key(self) -> str:
        """Names the objects and accepted masks, so that an answer about others never counts for these."""
        mask_ids = repr((len(self.instances), sorted(mask.id for mask in self.accepted)))
        return f"{self.pair.id}:{hashlib.blake2s(mask_ids.encode(), digest_size=8).hexdigest()}"

    def question(self, stage: str, key: str, **subject: int | bool | None) -> Question:
        pair = self.pair
        return self.questions.get((stage, key)) or Question(
            stage=stage, key=key, sheet_id=pair.sheet_id, category_id=pair.category_id, pair=pair, **subject
        )


def load_work(pair_ids: Collection[int]) -> list[PairWork]:
    work = {pair.id: PairWork(pair) for pair in Pair.objects.filter(id__in=pair_ids).order_by("id")}
    instances = (
        Instance.objects.filter(pair__in=pair_ids)
        .exclude(status=Instance.Status.WITHDRAWN)
        .order_by("id")
        .in_bulk()
    )
    for instance in instances.values():
        work[instance.pair_id].instances.append(instance)
    masks = Mask.objects.filter(instance__in=instances, kind=Mask.Kind.VISIBLE)
    for mask in masks.defer("segmentation", "bbox").order_by("id"):
        work[instances[mask.instance_id].pair_id].masks[mask.instance_id].append(mask)
    sheet_ids = {each.pair.sheet_id for each in work.values()}
    for question in Question.objects.filter(sheet__in=sheet_ids, pair__in=pair_ids):
        work[question.pair_id or 0].questions[question.stage, question.key] = question
    return list(work.values())


def verify_question(about: Question | Pair, mask: Mask, author_id: int | None) -> Question:
    return Question(
        stage="verify",
        key=str(mask.id),
        sheet_id=about.sheet_id,
        category_id=about.category_id,
        pair_id=about.id if isinstance(about, Pair) else about.pair_id,
        instance_id=mask.instance_id,
        mask_id=mask.id,
        round=mask.round,
        author_id=author_id,
    )


def advance(project: Project, pair_ids: Iterable[int | None]) -> list[Question]:
    """Bring these pairs' conclusions up to date. Return the questions to open, reopen or withdraw."""
    ids = {pair_id for pair_id in pair_ids if pair_id}
    if not ids:
        return []
    works = load_work(ids)
    changed: list[Question] = []
    failed: list[Instance] = []
    for work in works:
        failed += _fail_hopeless(work, project.rules)
        needed = [*_marking(work), *_outlining(work)]
        needed += _conclude(work, busy=bool(needed), checks_recall="recall" in project.stage_names)
        changed += differences(work.questions.values(), needed)
    sql.save(failed)
    sql.save([work.pair for work in works])
    return changed


def _fail_hopeless(work: PairWork, rules: Rules) -> Iterator[Instance]:
    for instance in work.instances:
        statuses = [mask.status for mask in work.masks[instance.id]]
        since_requeued = statuses[instance.ruled_through or 0 :]
        out_of_rounds = since_requeued.count(Mask.Status.REJECTED) >= rules.segment_rounds
        # A revocation reopens an object, but a later round may have been given up for its own reasons.
        this_round = work.questions.get(("segment", f"{instance.id}:{len(statuses) + 1}"))
        given_up = this_round is not None and this_round.outcome == "failed"
        if (
            instance.status == Instance.Status.PENDING
            and (out_of_rounds or given_up)
            and Mask.Status.PENDING not in statuses
        ):
            instance.status = Instance.Status.FAILED
            yield instance


def _marks(work: PairWork) -> list[Question]:
    return [q for q in work.questions.values() if q.stage == "mark" and q.state != Question.State.WITHDRAWN]


def _marking(work: PairWork) -> list[Question]:
    marks = _marks(work)
    if not marks and work.pair.status == Pair.Status.MARKING:
        return [work.question("mark", str(work.pair.id), round=work.pair.witnesses)]
    return [question for question in marks if question.state in Question.UNSETTLED]


def _outlining(work: PairWork) -> Iterator[Question]:
    for instance in work.instances:
        if instance.status != Instance.Status.PENDING:
            continue
        masks = work.masks[instance.id]
        if waiting := [mask for mask in masks if mask.status == Mask.Status.PENDING]:
            mask = waiting[0]
            yield work.questions.get(("verify", str(mask.id))) or verify_question(work.pair, mask, None)
            continue
        last_check = work.questions.get(("verify", str(masks[-1].id))) if masks else None
        yield work.question(
            "segment",
            f"{instance.id}:{len(masks) + 1}",
            instance_id=instance.id,
            round=len(masks) + 1,
            contested=bool(masks),
            author_id=last_check.author_id if last_check else None,
        )


def _conclude(work: PairWork, *, busy: bool, checks_recall: bool) -> list[Question]:
    """Set the pair's status and exhaustive flag. Return its recall question, if the time for it has come."""
    pair = work.pair
    pair.status = _status(work)
    pair.exhaustive = None
    if busy or pair.status != Pair.Status.CONFIRMED:
        return []
    failed = any(instance.status == Instance.Status.FAILED for instance in work.instances)
    if failed or not work.accepted or any(mask.crowd for mask in work.accepted):
        pair.exhaustive = False
        return []
    if not checks_recall:
        pair.exhaustive = True
        return []
    recall = work.question("recall", work.recall_key)
    if recall.state == Question.State.SETTLED:
        pair.exhaustive = recall.outcome == "exhaustive"
    return [recall]


def _status(work: PairWork) -> str:
    if _marking(work):
        return Pair.Status.MARKING
    if work.instances:
        all_dropped = all(instance.status == Instance.Status.DROPPED for instance in work.instances)
        return Pair.Status.REFUTED if all_dropped else Pair.Status.CONFIRMED
    outcomes = {question.outcome for question in _marks(work)}
    if "confirmed" in outcomes:
        return Pair.Status.CONFIRMED
    if outcomes == {"refuted"}:
        return Pair.Status.REFUTED
    return Pair.Status.SAMPLED_OUT if work.pair.status == Pair.Status.SAMPLED_OUT else Pair.Status.SPOTTED


def differences(existing: Iterable[Question], needed: list[Question]) -> Iterator[Question]:
    """The questions to open or reopen so that all that are needed are there, and the rest to withdraw."""
    for question in needed:
        if question.pk is None or question.state == Question.State.WITHDRAWN:
            question.state = Question.State.OPEN
            yield question
    needed_ids = {question.pk for question in needed}
    for question in existing:
        if question.pk not in needed_ids and question.state in Question.UNSETTLED:
            question.state = Question.State.WITHDRAWN
            yield question


def retire_questions(questions: QuerySet[Question]) -> None:
    """Withdraw questions for good, freeing their keys so that the same thing can be asked afresh."""
    questions.update(state=Question.State.WITHDRAWN, key=Concat(Value("retired:"), Cast("id", CharField())))
