"""Reading submissions from Prolific's API, with a study's token."""

from http.client import HTTPException
from itertools import count
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import msgspec
from django.conf import settings

from annotation.errors import InputError
from pipeline.models.studies import Study

PATIENCE_SECONDS = 8
PAGE_SIZE = 200
NOT_ANSWERING = "Prolific is not answering."

Reply = TypeVar("Reply")


class Submission(msgspec.Struct):
    participant: str | None
    study_id: str
    status: str
    parent_study_id: str | None = None


class Listed(msgspec.Struct, frozen=True):
    participant_id: str | None
    status: str


class Page(msgspec.Struct):
    results: list[Listed]


def submission(study: Study, submission_id: str) -> Submission | None:
    return _get(study, f"submissions/{submission_id}/", Submission)


def submissions(study: Study) -> set[Listed]:
    found: set[Listed] = set()
    # Prolific does not say how long a page may be, so a short one is not taken for the last.
    for number in count(1):
        page = _get(
            study, f"submissions/?study={study.prolific_study}&page_size={PAGE_SIZE}&page={number}", Page
        )
        if page is None and number == 1:
            raise InputError("Prolific does not show this study to its API token.")
        if page is None or found.issuperset(page.results):
            break
        found.update(page.results)
    return found


def _get(study: Study, path: str, reply: type[Reply]) -> Reply | None:
    """None for what does not exist, or is not this token's to see."""
    if not (token := study.api_token):
        raise InputError("This study’s API token must be entered again, as the server’s secret key changed.")
    request = Request(f"{settings.PROLIFIC_API}/api/v1/{path}")
    request.add_header("User-Agent", "Crowdmask")
    request.add_unredirected_header("Authorization", f"Token {token}")
    try:
        with urlopen(request, timeout=PATIENCE_SECONDS) as response:
            return msgspec.json.decode(response.read(), type=reply)
    except HTTPError as error:
        error.close()
        if error.code in (400, 403, 404):
            return None
        refused = error.code == 401
        raise InputError("Prolific refuses this study’s API token." if refused else NOT_ANSWERING) from None
    except (OSError, HTTPException, msgspec.DecodeError):
        raise InputError(NOT_ANSWERING) from None
