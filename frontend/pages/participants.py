"""A marketplace participant's way in and out."""

import re

from django.contrib import auth
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotation.errors import InputError
from frontend.access import user_of
from frontend.people import accounts, marketplace, prolific
from pipeline import pay
from pipeline.marketplaces import studies
from pipeline.models import Member
from pipeline.models.studies import Ending, Study
from pipeline.pay.money import in_words

PARTICIPANT_ID = r"[A-Za-z0-9][\w.@+-]{0,99}"
SECONDS_BEFORE_RETURN = 5


@never_cache
def enter(request: HttpRequest, link_code: str) -> HttpResponse:
    study = get_object_or_404(Study, link_code=link_code)
    parameter = prolific.PARAMETER if study.on_prolific else study.id_parameter
    participant_id = request.GET.get(parameter, "")
    if not re.fullmatch(PARTICIPANT_ID, participant_id, re.ASCII):
        return _refuse(request, InputError(f"The link lacks a valid participant id in “{parameter}”."))
    begun = marketplace.parts_of(study, participant_id).filter(study=study).first()
    if begun and begun.member.user == request.user:
        return _onward(begun.member)
    try:
        may_begin = True
        if study.on_prolific:
            accounts.throttle_joining(request)
            may_begin = prolific.vouch(study, request.GET.dict(), request.get_host())
        marketplace.check_admission(study, participant_id, request.user.pk)
        if not begun and not may_begin:
            raise InputError("Your submission on Prolific is no longer active.")
    except InputError as error:
        return _refuse(request, error)
    if begun:
        auth.login(request, begun.member.user)
        return _onward(begun.member)
    # A signed link lapses sooner than a consent form is read.
    request.session.cycle_key()
    request.session[f"entering {study.pk}"] = participant_id
    return redirect("study-consent", link_code)


@never_cache
def consent(request: HttpRequest, link_code: str) -> HttpResponse:
    study = get_object_or_404(Study, link_code=link_code)
    participant_id = request.session.get(f"entering {study.pk}")
    if participant_id is None:
        return _refuse(request, InputError("Open the study from the marketplace, with cookies allowed."))
    # After a second click, or the back button. Those who agreed never see the code for declining.
    if begun := marketplace.parts_of(study, participant_id).filter(study=study).first():
        if begun.member.user == request.user:
            return _onward(begun.member)
        return _refuse(request, InputError("You have begun already. Open the study from the marketplace."))
    choice = request.POST.get("choice")
    if choice == "decline":
        return _ending_page(request, study, Ending.DECLINED, participant_id)
    if choice == "agree" and request.POST.get("terms") == marketplace.terms_digest(study):
        try:
            if not study.on_prolific:
                accounts.throttle_joining(request)
            auth.login(request, marketplace.enrol(study, participant_id, request.user.pk))
        except InputError as error:
            return _refuse(request, error)
        return redirect("project", study.project_id)
    context = {
        "study": study,
        "project": study.project,
        "terms": marketplace.terms_digest(study),
        "changed": choice == "agree",
        "rate": pay.rate_in_words(study.project),
        "reward": study.base_reward and in_words(study.base_reward, pay.terms_of(study.project).currency),
    }
    return render(request, "accounts/consent.html", context)


@never_cache
def come_back(request: HttpRequest, user_id: int, key: str) -> HttpResponse:
    member = marketplace.returning_member(user_id, key)
    if member is None:
        return _refuse(request, InputError("This return link was not copied whole, or has been replaced."))
    auth.login(request, member.user)
    return _onward(member)


@never_cache
@login_required
def finish(request: HttpRequest, project_id: int) -> HttpResponse:
    """Open to a removed participant too, who still needs a code."""
    member = get_object_or_404(user_of(request).memberships, project=project_id, in_study=True)
    part = studies.Shift.of(member).part
    if not member.active:
        studies.end(part, Ending.SCREENED_OUT)
    if not part.ending:
        return redirect("project", project_id)
    studies.free_tasks(member)
    return _ending_page(request, part.study, part.ending, part.participant_id, member.active)


def _onward(member: Member) -> HttpResponse:
    return redirect("project" if member.active else "study-end", member.project_id)


def _ending_page(
    request: HttpRequest, study: Study, ending: str, participant_id: str, has_home: bool = False
) -> HttpResponse:
    url = marketplace.completion_url(study, ending, participant_id)
    # Someone who is screened out may want to stay and contest it.
    leaves = bool(url) and ending != Ending.SCREENED_OUT
    context = {"ending": ending, "code": study.codes[ending], "url": url, "leaves": leaves}
    response = render(request, "accounts/ending.html", {"study": study, "has_home": has_home, **context})
    if leaves:
        # The security policy lets no form redirect to another site.
        response["Refresh"] = f"{SECONDS_BEFORE_RETURN}; url={url}"
    return response


def _refuse(request: HttpRequest, error: InputError) -> HttpResponse:
    status = 429 if isinstance(error, accounts.Throttled) else 403
    return render(request, "accounts/refused.html", {"advice": str(error)}, status=status)
