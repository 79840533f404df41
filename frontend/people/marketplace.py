"""Accounts for the people who come from a crowd marketplace."""

import secrets
from urllib.parse import quote

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotation.errors import InputError
from frontend.models import digest_of
from pipeline import pay
from pipeline.marketplaces import studies
from pipeline.models import Member
from pipeline.models.studies import Ending, Participation, Study


def parts_of(study: Study, participant_id: str) -> QuerySet[Participation]:
    """In all the project's studies on that marketplace. An unproven id never matches one of Prolific's."""
    kinds = [Study.Kind.LOOKUP, Study.Kind.SIGNED] if study.on_prolific else [Study.Kind.GENERIC]
    return Participation.objects.filter(
        participant_id=participant_id, study__project=study.project_id, study__kind__in=kinds
    ).select_related("member__user")


def check_admission(study: Study, participant_id: str, visitor_id: int | None) -> Member | None:
    """Returns the membership that the id already has, if any. Prolific must have vouched for its ids."""
    parts = list(parts_of(study, participant_id))
    member = parts[0].member if parts else None
    if member and not study.on_prolific and member.user_id != visitor_id:
        raise InputError(
            "Somebody has already begun with this participant id. If that was you, use the same browser or "
            "your private return link, or ask the researcher for a new password."
        )
    if member and any(part.study_id == study.pk for part in parts):
        return member
    if not study.open or not pay.affords_participant(study.project, study.base_reward):
        raise InputError("This study takes no more participants.")
    if member and not member.active:
        raise InputError("The lead has removed you from this project.")
    return member


def terms_digest(study: Study) -> str:
    """Shows whether the terms changed while someone was reading them."""
    return digest_of(f"{study.amount} {study.unit} {study.base_reward} {study.consent}")


@transaction.atomic
def enrol(study: Study, participant_id: str, visitor_id: int | None) -> User:
    """Record a participant's consent, and make their account if they have none."""
    # One at a time, so that a double click makes one account.
    list(study.project.studies.select_for_update(no_key=True).order_by("id").values_list("id"))
    member = check_admission(study, participant_id, visitor_id)
    if member is None:
        name = f"{participant_id[:40]}-{secrets.token_hex(3)}"
        user = User.objects.create(username=name, password=make_password(None))
        member = study.project.members.create(user=user, in_study=True)
    if not member.participations.filter(study=study).exists():
        for abandoned in member.participations.filter(ending=""):
            studies.end(abandoned, Ending.LEFT)
        member.participations.create(
            study=study,
            participant_id=participant_id,
            consent=study.consent,
            amount=study.amount,
            unit=study.unit,
            base_reward=study.base_reward,
            head_start=studies.total_work(member, study.unit),
        )
    return member.user


def return_path(user: User) -> str:
    return reverse("study-return", args=[user.pk, _return_key(user)])


def returning_member(user_id: int, key: str) -> Member | None:
    member = Member.objects.filter(user=user_id, user__is_active=True, in_study=True).first()
    return member if member and constant_time_compare(key, _return_key(member.user)) else None


def _return_key(user: User) -> str:
    """A new password ends the link."""
    return salted_hmac("study-return", f"{user.pk} {user.password}", algorithm="sha256").hexdigest()[:32]


def completion_url(study: Study, ending: str, participant_id: str) -> str:
    address: str = settings.PROLIFIC_COMPLETION_URL if study.on_prolific else study.return_url
    return address.replace("{code}", quote(study.codes[ending])).replace("{id}", quote(participant_id))
