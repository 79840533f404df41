import io
import zipfile

from rest_framework.test import APIClient

from frontend import accounts

PASSWORD = "plum-otter-42"


def script_of(user):
    """A client that has only a token, and sends JSON."""
    client = APIClient(enforce_csrf_checks=True)
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {accounts.create_token(user, 'script')}")
    return client


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def flag_a_mask(cast, reason):
    """Take the cast's first image as far as verification, and have the judge flag it."""
    cast.work("spot", "mark", "segment")
    judge, task = next((person, task) for person in cast.people if (task := person.task("verify")))
    judge.flags(task, reason)
    return judge, task
