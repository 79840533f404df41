"""Having Prolific vouch for a visitor. A participant id is no secret, so alone it proves nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import msgspec
from django.conf import settings

from annotation.errors import InputError
from pipeline.models.studies import Study

if TYPE_CHECKING:
    from jwt import PyJWKClient

ID = r"\A[0-9a-f]{24}\Z"
PARAMETER = "PROLIFIC_PID"
QUERY = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
PATIENCE_SECONDS = 8
CLOCK_SLACK_SECONDS = 30
NOT_VOUCHED = "Prolific does not confirm this link. Open the study again from your Prolific account."
NOT_ANSWERING = "Prolific is not answering. Reload this page in a moment."


@dataclass
class Visitor:
    participant_id: str
    # False once they have returned, handed in or run out of time on their submission.
    may_begin: bool = True


class Submission(msgspec.Struct):
    participant: str | None
    study_id: str
    status: str
    parent_study_id: str | None = None


def vouch(study: Study, query: Mapping[str, str], host: str) -> Visitor:
    if study.kind == Study.Kind.SIGNED:
        return _read_signed_link(study, query, host)
    return _look_up(study, query)


def _look_up(study: Study, query: Mapping[str, str]) -> Visitor:
    if not re.match(ID, submission_id := query.get("SESSION_ID", "")):
        raise InputError(NOT_VOUCHED)
    request = Request(f"{settings.PROLIFIC_API}/api/v1/submissions/{submission_id}/")
    request.add_header("User-Agent", "Crowdmask")
    request.add_unredirected_header("Authorization", f"Token {study.api_token}")
    try:
        with urlopen(request, timeout=PATIENCE_SECONDS) as response:
            submission = msgspec.json.decode(response.read(), type=Submission)
    except HTTPError as error:
        error.close()
        if error.code == 401:
            raise InputError("Prolific refuses this study’s API token. Please tell the researcher.") from None
        raise InputError(NOT_VOUCHED if error.code in (400, 403, 404) else NOT_ANSWERING) from None
    except (OSError, HTTPException, msgspec.DecodeError):
        raise InputError(NOT_ANSWERING) from None
    is_ours = study.prolific_study in (submission.study_id, submission.parent_study_id)
    if not is_ours or submission.participant != query[PARAMETER]:
        raise InputError(NOT_VOUCHED)
    return Visitor(query[PARAMETER], submission.status in ("RESERVED", "ACTIVE"))


@cache
def _keys(address: str) -> "PyJWKClient":
    from jwt import PyJWKClient

    return PyJWKClient(address, lifespan=3600, timeout=PATIENCE_SECONDS, headers={"User-Agent": "Crowdmask"})


def _read_signed_link(study: Study, query: Mapping[str, str], host: str) -> Visitor:
    import jwt

    token = query.get("prolific_token", "")
    try:
        claims = jwt.decode(
            token,
            _keys(f"{settings.PROLIFIC_API}/.well-known/study/jwks.json").get_signing_key_from_jwt(token),
            algorithms=["RS256"],
            issuer=settings.PROLIFIC_ISSUER,
            leeway=CLOCK_SLACK_SECONDS,
            # Only the audience's domain is documented, so that is compared below.
            options={"require": ["exp", "aud", "prolific"], "verify_aud": False},
        )
        audience = urlsplit("//" + str(claims["aud"]).split("://", 1)[-1]).hostname
    except jwt.PyJWKClientConnectionError:
        raise InputError(NOT_ANSWERING) from None
    except (jwt.PyJWTError, ValueError):
        raise InputError(NOT_VOUCHED) from None
    signed = claims["prolific"]
    # Prolific signs for every researcher, so the link must come from the lead's own workspace.
    if (
        audience != urlsplit(f"//{host}").hostname
        or signed.get("workspace_id") != study.prolific_workspace
        or signed.get(PARAMETER) != query[PARAMETER]
    ):
        raise InputError(NOT_VOUCHED)
    return Visitor(query[PARAMETER])
