"""All hand-written SQL, for PostgreSQL and SQLite alike. It is here because every answer runs it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, cast
from uuid import UUID

from django.db.models import Model

from annotation.export.snapshot import BEGIN
from annotation.models import Category, Dataset, Image, Instance, Mask, Sheet
from pipeline.database.rows import columns, database, on_postgresql, read, run, values_of
from pipeline.models import Assignment, Member, Project, Question
from pipeline.models.repeats import MAKING_STAGES, SHARED_STAGES, Exposure

# Under the limit on parameters in both databases.
MOST_PARAMETERS = 30_000


def locking(tables: str, *, skip: bool = False, shared: bool = False) -> str:
    """SQLite needs no clause: a transaction there holds the whole database."""
    if not on_postgresql():
        return ""
    return f"FOR {'SHARE' if shared else 'NO KEY UPDATE'} OF {tables}{' SKIP LOCKED' if skip else ''}"


def _marks(values: Collection[Any]) -> str:
    return ", ".join(["%s"] * len(values)) or "NULL"


_MEMBER = f"""
    SELECT {columns({"m": Member, "p": Project, "d": Dataset})}
    FROM pipeline_member m
    JOIN pipeline_project p ON p.dataset_ptr_id = m.project_id
    JOIN annotation_dataset d ON d.id = m.project_id
    WHERE m.project_id = %s AND m.user_id = %s AND m.active
"""


def lock_member(project_id: int, user_id: int) -> Member:
    """One request at a time per worker, so that two tabs or a resend cannot race."""
    if project_id >= 2**63:
        raise Member.DoesNotExist
    for member, project, dataset in read(
        _MEMBER + locking("m"), [project_id, user_id], [Member, Project, Dataset]
    ):
        for field in Dataset._meta.concrete_fields:
            setattr(project, field.attname, getattr(dataset, field.attname))
        member.project = project
        return cast(Member, member)
    raise Member.DoesNotExist


_SUBJECT = {"q": Question, "s": Sheet, "i": Image, "c": Category}
_SUBJECT_COLUMNS = columns(_SUBJECT)
_JOIN_SUBJECT = """
    JOIN annotation_sheet s ON s.id = q.sheet_id
    JOIN annotation_image i ON i.id = s.image_id
    LEFT JOIN annotation_category c ON c.id = q.category_id
"""


def _with_subject(question: Question, sheet: Sheet, image: Image, category: Category | None) -> Question:
    sheet.image, question.sheet = image, sheet
    # The join misses a category that was merged while the statement waited for its lock. It then loads on
    # use.
    if category:
        question.category = category
    return question


_ASSIGNMENTS = f"""
    SELECT {columns({"a": Assignment, **_SUBJECT})}
    FROM pipeline_assignment a JOIN pipeline_question q ON q.id = a.question_id {_JOIN_SUBJECT}
"""


def lock_assignments(member: Member, named: Collection[UUID], *, share_sheets: bool) -> list[Assignment]:
    """The member's live leases and named assignments, with their questions and sheets."""
    ids = [Assignment._meta.pk.get_db_prep_value(id, database()) for id in named]
    # "+ 0" keeps the database from walking all the member's past assignments by that index.
    statement = f"""{_ASSIGNMENTS}
        WHERE a.member_id = %s AND a.state = 'leased' OR a.id IN ({_marks(ids)}) AND a.member_id + 0 = %s
        ORDER BY q.sheet_id, q.id {locking("s", shared=share_sheets)} {locking("q, a")}
    """
    assignments = []
    for assignment, *subject in read(
        statement, [member.id, *ids, member.id], [Assignment, *_SUBJECT.values()]
    ):
        assignment.question = _with_subject(*subject)
        assignments.append(assignment)
    return assignments


_NOT_HAD = "(SELECT 1 FROM pipeline_assignment a WHERE a.member_id = %s AND a.blocks = q.topic) IS NULL"

# The member knows no more of the image's other runs than the question allows. For an image outside the
# sample, which has no `Run`, this is one probe of a small table.
_BLIND = f"""(
    SELECT 1 FROM pipeline_run here
    CROSS JOIN pipeline_run other CROSS JOIN pipeline_question seen CROSS JOIN pipeline_assignment a
    WHERE here.sheet_id = q.sheet_id AND NOT q.for_leads AND q.stage NOT IN {SHARED_STAGES}
        AND other.image_id = here.image_id AND other.sheet_id <> here.sheet_id
        AND seen.sheet_id = other.sheet_id AND seen.stage NOT IN {SHARED_STAGES}
        AND a.question_id = seen.id AND a.member_id + 0 = %s
        AND CASE WHEN seen.stage IN {MAKING_STAGES} AND a.state IN ('leased', 'answered')
            THEN {Exposure.MADE:d} ELSE {Exposure.SAW:d} END
            > COALESCE((SELECT exposure FROM pipeline_waiver WHERE question_id = q.id), 0)
    LIMIT 1
) IS NULL"""

# The first line of conditions repeats those of the index `claimable_questions`, which lets the database use
# it.
_CLAIMABLE = f"""
    FROM pipeline_question q
    WHERE q.state = 'open' AND q.leased < q.wanted
        AND q.project_id = %s AND q.stage = %s AND q.for_leads = %s AND q.sheet_id >= %s
        AND (%s OR NOT q.contested)
        AND (q.author_id IS NULL OR q.author_id <> %s)
        AND {_NOT_HAD} AND {_BLIND}
"""
_OLDEST_FIRST = "ORDER BY q.sheet_id, q.id"


class Wish(NamedTuple):
    """Which questions a member is after."""

    stage: str
    for_leads: bool
    from_sheet: int
    contested_too: bool


def _claimable_by(member: Member, wish: Wish) -> list[Any]:
    return [member.project_id, *wish, member.id, member.id, member.id]


def lock_claimable(member: Member, wish: Wish, count: int, category_id: int | None = None) -> list[Question]:
    """The first questions that this member may be given at a stage, oldest image first."""
    of_category, categories = ("AND q.category_id = %s", [category_id]) if category_id else ("", [])
    # PostgreSQL takes plans within 1% for equal. Beside the search's estimated cost, scanning every
    # image would seem free, so the search stands apart.
    statement = f"""
        WITH found AS (
            SELECT q.* {_CLAIMABLE} {of_category} {_OLDEST_FIRST} LIMIT {count:d} {locking("q", skip=True)}
        )
        SELECT {_SUBJECT_COLUMNS} FROM found q {_JOIN_SUBJECT} {_OLDEST_FIRST}
    """
    rows = read(statement, _claimable_by(member, wish) + categories, list(_SUBJECT.values()))
    return [_with_subject(*row) for row in rows]


def count_lease(questions: Sequence[Question]) -> None:
    if ids := [question.id for question in questions]:
        run(f"UPDATE pipeline_question SET leased = leased + 1 WHERE id IN ({_marks(ids)}) RETURNING id", ids)


def count_claimable(member: Member, wish: Wish, most: int) -> int:
    statement = (
        f"SELECT count(DISTINCT topic) FROM (SELECT q.topic {_CLAIMABLE} {_OLDEST_FIRST} LIMIT {most:d}) q"
    )
    return int(run(statement, _claimable_by(member, wish))[0][0])


def fresh_gold(
    member: Member, stage: str, category_id: int | None, trusted: bool, places: tuple[float, float], most: int
) -> list[tuple[Any, ...]]:
    """The question id, topic and sheet of gold that the member has not had, in one stretch of its random
    order.
    """
    statement = f"""
        SELECT q.id, q.topic, q.sheet_id FROM pipeline_gold g JOIN pipeline_question q ON q.id = g.question_id
        WHERE g.state = 'active' AND g.project_id = %s AND g.stage = %s AND g.shuffle >= %s AND g.shuffle < %s
            AND (%s OR q.category_id = %s) AND (%s OR NOT q.contested) AND {_NOT_HAD}
        ORDER BY g.shuffle LIMIT {most:d}
    """
    return run(
        statement, [member.project_id, stage, *places, not category_id, category_id, trusted, member.id]
    )


def questions_by_id(ids: Sequence[int]) -> list[Question]:
    if not ids:
        return []
    statement = (
        f"SELECT {_SUBJECT_COLUMNS} FROM pipeline_question q {_JOIN_SUBJECT} WHERE q.id IN ({_marks(ids)})"
    )
    questions = [_with_subject(*row) for row in read(statement, ids, list(_SUBJECT.values()))]
    return sorted(questions, key=lambda question: ids.index(question.id))


def counted_answers(question_ids: Sequence[int]) -> list[tuple[Any, ...]]:
    """Oldest first: the question, the content as JSON text, and then the other fields of a `Vote`."""
    statement = f"""
        SELECT n.question_id, n.content, n.id, n.member_id, n.weight, n.seconds, a.answers_shown
        FROM pipeline_answer n JOIN pipeline_assignment a ON a.id = n.assignment_id
        WHERE n.counted AND n.question_id IN ({_marks(question_ids)}) ORDER BY n.id
    """
    return run(statement, question_ids)


_MASKS = f"""
    SELECT {columns({"m": Mask, "i": Instance})}
    FROM annotation_mask m JOIN annotation_instance i ON i.id = m.instance_id
"""


def masks_of(questions: Sequence[Question]) -> list[Mask]:
    """Each question's mask, with its instance."""
    ids = [question.mask_id for question in questions]
    masks = {}
    for mask, instance in read(f"{_MASKS} WHERE m.id IN ({_marks(ids)})", ids, [Mask, Instance]):
        mask.instance, masks[mask.id] = instance, mask
    return [masks[id] for id in ids]


_INSTANCES = f"""
    SELECT {columns({"i": Instance, "m": Mask})}
    FROM annotation_instance i LEFT JOIN annotation_mask m ON m.instance_id = i.id AND m.kind = 'visible'
"""


def instances_and_masks(pair_ids: Collection[int | None]) -> tuple[dict[int | None, Instance], list[Mask]]:
    """These pairs' instances by id, and their visible masks from oldest to newest."""
    statement = f"{_INSTANCES} WHERE i.pair_id IN ({_marks(pair_ids)}) ORDER BY m.id"
    rows = list(read(statement, list(pair_ids), [Instance, Mask]))
    return {instance.id: instance for instance, _ in rows}, [mask for _, mask in rows if mask]


def save(rows: Sequence[Model]) -> None:
    """Insert or overwrite whole rows of one model in one statement, and fill in new ids.

    A row that exists must have been read under a lock that is still held.
    """
    if not rows:
        return
    per_statement = MOST_PARAMETERS // len(rows[0]._meta.local_concrete_fields)
    for start in range(0, len(rows), per_statement):
        _upsert(rows[start : start + per_statement])


def _upsert(rows: Sequence[Model]) -> None:
    next_id = "DEFAULT" if on_postgresql() else "NULL"
    # New rows go last, where they take the highest ids in order.
    new = [row for row in rows if row.pk is None]
    tuples, parameters = [], []
    for row in [row for row in rows if row.pk is not None] + new:
        values = values_of(row)
        tuples.append(f"({next_id if row.pk is None else '%s'}{', %s' * (len(values) - 1)})")
        parameters += values[row.pk is None :]
    head, tail = _upsert_around(type(rows[0]))
    returned = {id for (id,) in run(f"{head} {', '.join(tuples)} {tail}", parameters)}
    if new:
        for row, id in zip(new, sorted(returned - {row.pk for row in rows}), strict=True):
            row.pk = id
    for row in rows:
        row._state.adding = False


@cache
def _upsert_around(model: type[Model]) -> tuple[str, str]:
    key, *others = (f'"{field.column}"' for field in model._meta.local_concrete_fields)
    updates = ", ".join(f"{column} = excluded.{column}" for column in others)
    return (
        f'INSERT INTO "{model._meta.db_table}" ({key}, {", ".join(others)}) VALUES',
        f"ON CONFLICT ({key}) DO UPDATE SET {updates} RETURNING {key}",
    )


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read inside sees the database as it was at the first, and holds nobody up."""
    connection = database()
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
