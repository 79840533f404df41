"""Categories that workers find missing, and what the lead does about them."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Min, QuerySet

from annotation.errors import InputError
from annotation.formats.terms import Term, match_key, tidied
from annotation.models import Category
from annotation.vocabulary import add_vocabulary, categories_for, edit_category
from pipeline.models import Assignment, Member, Project, Proposal
from pipeline.stages.messages import Point, check_inside
from pipeline.vocabulary import retiring

# Per worker. Those that the lead took up do not count.
MOST_PROPOSALS = 100
LONGEST_NAME = 60
MOST_SHOWN = 50


@dataclass(frozen=True)
class Group:
    first: Proposal
    times: int
    workers: int


@transaction.atomic
def propose(assignment: Assignment, name: str, at: Point) -> str:
    """Returns the name as it is stored. Gold is treated just as real work is, so nothing gives it away."""
    member = Member.objects.select_for_update(no_key=True).get(pk=assignment.member_id)
    image = assignment.question.sheet.image
    if assignment.question.stage not in ("spot", "look"):
        raise InputError("A category can be proposed only while spotting, or in the last look.")
    check_inside([at], image)
    name = tidied(Term(name)).name
    if not 0 < len(match_key(name)) <= LONGEST_NAME:
        raise InputError(f"A proposed name needs 1 to {LONGEST_NAME} characters.")
    if member.proposals.exclude(state=Proposal.State.TAKEN).count() >= MOST_PROPOSALS:
        raise InputError(f"You have reached the limit of {MOST_PROPOSALS} proposals not yet taken up.")
    proposals = Proposal.objects.filter(project=member.project_id, key=match_key(name))
    # The lead is not asked twice about one name.
    dismissed = proposals.filter(state=Proposal.State.DISMISSED).exists()
    state = Proposal.State.DISMISSED if dismissed else Proposal.State.OPEN
    member.proposals.get_or_create(
        key=match_key(name),
        image=image,
        defaults={"project_id": member.project_id, "name": name, "x": at.x, "y": at.y, "state": state},
    )
    return name


def waiting(project: Project) -> QuerySet[Proposal]:
    return project.proposals.filter(state=Proposal.State.OPEN, member__revoked=False)


def grouped(project: Project) -> list[Group]:
    """The names that most workers have proposed."""
    counts = (
        waiting(project)
        .values("key")
        .annotate(first=Min("id"), times=Count("id"), workers=Count("member", distinct=True))
        .order_by("-workers", "-times", "first")
    )
    rows = list(counts.values_list("first", "times", "workers")[:MOST_SHOWN])
    firsts = Proposal.objects.select_related("image").in_bulk([row[0] for row in rows])
    return [Group(firsts[first], times, workers) for first, times, workers in rows]


@transaction.atomic
def add(proposal: Proposal, term: Term | None = None) -> None:
    """Make it a category, under its own name or as `term`. A retired one is brought back."""
    project, term = proposal.project, term or Term(proposal.name)
    add_vocabulary(project, [term])
    for found in filter(None, categories_for(project, [term])):
        category = found.merged_into or found
        retiring.restore(project, category)
        file_under(proposal, category)


@transaction.atomic
def file_under(proposal: Proposal, category: Category) -> None:
    """Make it a synonym, so that workers who type it find the category."""
    if proposal.key not in map(match_key, [category.name, *category.synonyms]):
        edit_category(category, synonyms=[*category.synonyms, proposal.name])
    _close(proposal, Proposal.State.TAKEN)
    proposal.project.note_vocabulary_change()


def dismiss(proposal: Proposal) -> None:
    _close(proposal, Proposal.State.DISMISSED)


def _close(proposal: Proposal, state: Proposal.State) -> None:
    proposal.project.proposals.filter(key=proposal.key, state=Proposal.State.OPEN).update(state=state)
