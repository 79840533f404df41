"""Having Prolific vouch for a visitor. A participant id is no secret, so alone it proves nothing."""

import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings

from annotation.errors import InputError
from pipeline.marketplaces import prolific
from pipeline.models.studies import Study

if TYPE_CHECKING:
    from jwt import PyJWKClient

ID = r"\A[0-9a-f]{24}\Z"
PARAMETER = "PROLIFIC_PID"
QUERY = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
CLOCK_SLACK_SECONDS = 30
NOT_VOUCHED = "Prolific does not confirm this link. Open the study again from your Prolific account."
ADVICE = "Reload this page in a moment. If that does not help, please tell the researcher."


def vouch(study: Study, query: Mapping[str, str], host: str) -> bool:
    """Refuse anyone whom Prolific does not confirm. Returns whether their submission is still open."""
    if study.kind == Study.Kind.SIGNED:
        _check_signed_link(study, query, host)
        return True
    return _submission_status(study, query) in ("RESERVED", "ACTIVE")


def _submission_status(study: Study, query: Mapping[str, str]) -> str:
    if not re.match(ID, submission_id := query.get("SESSION_ID", "")):
        raise InputError(NOT_VOUCHED)
    try:
        submission = prolific.submission(study, submission_id)
    except InputError as error:
        raise InputError(f"{error} {ADVICE}") from None
    if submission is None:
        raise InputError(NOT_VOUCHED)
    is_ours = study.prolific_study in (submission.study_id, submission.parent_study_id)
    if not is_ours or submission.participant != query[PARAMETER]:
        raise InputError(NOT_VOUCHED)
    return submission.status


@cache
def _keys(address: str) -> "PyJWKClient":
    from jwt import PyJWKClient

    return PyJWKClient(
        address, lifespan=3600, timeout=prolific.PATIENCE_SECONDS, headers={"User-Agent": "Crowdmask"}
    )


def _check_signed_link(study: Study, query: Mapping[str, str], host: str) -> None:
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
        raise InputError(f"{prolific.NOT_ANSWERING} {ADVICE}") from None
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
