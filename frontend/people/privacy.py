"""Anonymising a worker, and deleting a project."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.errors import InputError
from frontend.models import Attempt, FirstLead
from frontend.people import accounts
from pipeline import erasing, projects
from pipeline.models import Member, Project
from pipeline.models.crew import ANONYMOUS
from pipeline.pay.ledger import post_answers
from pipeline.pay.money import in_words
from pipeline.pay.payouts import dues, lock_terms
from pipeline.pay.rates import terms_of

# The log's other subjects are categories and photos, which may well share a word with someone's name.
ACTS_ON_PEOPLE = ("paused", "lifted_pause", "revoked", "declined_contest", "upheld_contest")


@dataclass(frozen=True)
class Anonymised:
    name: str
    # In words. Empty if nothing is owed.
    owed: str
    account_deleted: bool


def owed_in_words(project: Project, members: QuerySet[Member]) -> str:
    post_answers(project, members)
    owed = sum(line.amount for line in dues(project, members))
    return in_words(owed, terms_of(project).currency) if owed else ""


@transaction.atomic
def anonymise(member: Member, by: User | None = None, *, even_if_owed: bool = False) -> Anonymised:
    """Hand a member's work to an account that is nobody's. Their own goes, unless it has another use."""
    project = member.project
    lock_terms(project)
    member = Member.objects.select_for_update().get(pk=member.pk)
    if member.anonymised:
        raise InputError("This worker has already been anonymised.")
    user = member.user
    accounts.lock(user)
    if member.active and member.role == Member.Role.LEAD:
        raise InputError(f"{user.username} leads “{project.name}”, and must first step down or be removed.")
    owed = owed_in_words(project, project.members.filter(pk=member.pk))
    if owed and not even_if_owed:
        raise InputError(
            f"{user.username} is still owed {owed} in “{project.name}”, and no payout could name them "
            "afterwards. Pay them first, or choose to go ahead even if money is owed."
        )
    projects.remove(member)
    nobody = User.objects.create(
        username=f"{ANONYMOUS}{member.pk}", password=make_password(None), is_active=False
    )
    names = {user.username, *member.participations.values_list("participant_id", flat=True)}
    _replace_copies(member, names, nobody.username)
    project.acts.filter(lead=user).update(lead=nobody)
    project.payouts.filter(by=user).update(by=nobody)
    project.members.filter(pk=member.pk).update(user=nobody, routes={})
    project.acts.create(lead=by, act="anonymised", what=nobody.username, why=owed and f"Still owed {owed}.")
    return Anonymised(nobody.username, owed, _delete_if_unused(user))


@transaction.atomic
def anonymise_everywhere(user: User, *, even_if_owed: bool = False) -> list[Anonymised]:
    """For whoever runs the server: in every project or, if one refuses, in none."""
    if FirstLead.objects.filter(user=user).exists():
        raise InputError(f"{user.username} set this server up, and their account cannot be deleted.")
    members = list(user.memberships.order_by("project"))
    if not members:
        _delete_if_unused(user)
    return [anonymise(member, even_if_owed=even_if_owed) for member in members]


def _delete_if_unused(user: User) -> bool:
    """Its password, tokens and links go with it, and its sessions open nothing."""
    if user.memberships.exists() or FirstLead.objects.filter(user=user).exists():
        return False
    Attempt.objects.filter(name__iexact=user.username).delete()
    user.delete()
    return True


def _replace_copies(member: Member, names: Collection[str], new: str) -> None:
    project = member.project
    member.payments.update(name=new)
    # A route repeats the reason for a pause, and nothing more is routed to them.
    member.standings.update(unpublished=None)
    member.participations.update(participant_id=new)
    texts: list[tuple[QuerySet[Any], str]] = [
        (project.acts.filter(act__in=ACTS_ON_PEOPLE), "what"),
        (project.acts.all(), "why"),
        (project.contests.all(), "words"),
        (project.contests.all(), "reply"),
        (project.invitations.all(), "label"),
        (project.gold.all(), "flag"),
        (member.standings.all(), "pause_reason"),
        (member.assignments.all(), "note"),
    ]
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # Not as part of a longer name, such as ann in ann-marie.
    mention = re.compile(rf"(?<!\w)(?<!\w[-.@+])(?:{longest_first})(?![-.@+]?\w)", re.IGNORECASE)
    for rows, field in texts:
        holding = rows.filter(Q(*((f"{field}__icontains", name) for name in names), _connector=Q.OR))
        room = rows.model._meta.get_field(field).max_length
        for id, text in holding.values_list("pk", field):
            rows.filter(pk=id).update(**{field: mention.sub(new, text)[:room]})


@transaction.atomic
def delete_project(project: Project, typed_name: str, *, even_if_owed: bool = False) -> None:
    if typed_name.strip() != project.name:
        raise InputError(f"Nothing was deleted. To confirm, give the project’s name: “{project.name}”.")
    if not even_if_owed and (owed := owed_in_words(project, project.members.all())):
        raise InputError(
            f"Workers are still owed {owed}, and the record of that would go too. Pay them first, or choose "
            "to go ahead even if money is owed."
        )
    project.invitations.all().delete()
    erasing.begin(project)
