"""A worker's contest of a pause or a rejection, and the lead's word on it."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from annotation.errors import InputError
from annotation.models import Mask
from pipeline import amodal
from pipeline.engine.locking import lock_sheets
from pipeline.models import Member, Project, Question
from pipeline.models.appeals import Contest
from pipeline.oversight import acts, history, scenes
from pipeline.oversight.history import OwnMask, ReturnedScene
from pipeline.oversight.log import log
from pipeline.quality import standings
from pipeline.quality.routing import count_as_accepted
from pipeline.stages.pairs import retire_questions

MOST_OPEN = 5


@transaction.atomic
def contest(member: Member, words: str, assignment: UUID | None = None, stage: str | None = None) -> Contest:
    """Contest the rejection of what they drew in a task, or else their pause at a stage."""
    if (assignment is None) == (stage is None):
        raise InputError("Name either the assignment that was rejected, or the stage where you are paused.")
    Member.objects.select_for_update(no_key=True).get(pk=member.pk)
    subject = _rejection(member, assignment) if assignment else _pause(member, stage or "")
    if member.contests.filter(**subject).exists():
        raise InputError("You have already contested this.")
    waiting = member.contests.filter(state=Contest.State.OPEN, pause=None)
    if assignment and waiting.count() >= MOST_OPEN:
        raise InputError(f"{MOST_OPEN} of your contests already wait for the lead. Try again after a reply.")
    return member.contests.create(project=member.project, words=words, **subject)


def _rejection(member: Member, assignment: UUID) -> dict[str, object]:
    drawn = drawn_in(member, assignment)
    # One refusal for gold, waiting, accepted and unknown tasks, so that it tells none from another.
    if drawn is None or (isinstance(drawn, OwnMask) and drawn.mask.status != Mask.Status.REJECTED):
        raise InputError("That is not among your rejected masks or returned scenes.")
    return {"stage": drawn.answer.question.stage, "assignment_id": assignment}


def _pause(member: Member, stage: str) -> dict[str, object]:
    if not (standing := member.standings.filter(stage=stage).exclude(pause_reason="").first()):
        raise InputError("You are not paused at that stage.")
    return {"stage": stage, "pause": standing.pauses_lifted}


def drawn_in(member: Member, assignment: UUID) -> OwnMask | ReturnedScene | None:
    answers = list(history.drawn(member.answers.filter(assignment=assignment)))
    found: list[OwnMask | ReturnedScene] = [*history.judged_masks(answers), *history.returned_scenes(answers)]
    return found[0] if found else None


@transaction.atomic
def decline(lead: User, contest: Contest, reply: str) -> None:
    _close(contest, Contest.State.DECLINED, reply)
    log(contest.project, lead, "declined_contest", what=_subject(contest), why=reply)


def uphold(lead: User, contest: Contest) -> None:
    if contest.assignment_id:
        _accept_drawing(lead, contest, contest.assignment_id)
    else:
        _close(contest, Contest.State.UPHELD)
        standings.lift(contest.member, contest.stage)
    log(contest.project, lead, "upheld_contest", what=_subject(contest))


def _close(contest: Contest, state: Contest.State, reply: str = "") -> None:
    if not Contest.objects.filter(pk=contest.pk, state=Contest.State.OPEN).update(state=state, reply=reply):
        raise InputError("This contest is already decided.")


def _subject(contest: Contest) -> str:
    return f"{contest.member.user.username}: “{contest.words}”"


@transaction.atomic
def _accept_drawing(lead: User, contest: Contest, assignment: UUID) -> None:
    project = contest.project
    _close(contest, Contest.State.UPHELD)
    [sheet] = lock_sheets([Question.objects.get(assignments=assignment).sheet_id])
    match drawn_in(contest.member, assignment):
        case OwnMask(_, mask):
            count_as_accepted(project, sheet.questions.filter(stage="verify", key=str(mask.pk)))
            acts.accept(project, lead, [mask.pk], why="Its drawer contested the rejection.")
        case ReturnedScene(_, review):
            count_as_accepted(project, sheet.questions.filter(pk=review.pk))
            _accept_scene(project, review)
        case None:
            raise InputError("That work or its verdict has been withdrawn since. Decline the contest.")


def _accept_scene(project: Project, review: Question) -> None:
    """If somebody has redrawn, the redraw stands."""
    on_sheet = Question.objects.filter(sheet=review.sheet_id)
    scenes.overrule(project, review)
    later = on_sheet.filter(stage="scene", round__gt=review.round)
    if not later.filter(state=Question.State.SETTLED).exists():
        retire_questions(later)
        # The highest round is taken for the scene's latest.
        later.update(round=0)
        amodal.carry_on(project, review.sheet_id)
