import io
import json
import zipfile

from rest_framework.test import APIClient

from frontend.people import accounts
from tests.pipeline.cast import HEIGHT, LEFT, RIGHT, WIDTH, square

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


def trusted_file(folder, *names):
    """A COCO file that puts two dogs in each of these photos."""
    images = [
        {"id": id, "file_name": name, "width": WIDTH, "height": HEIGHT} for id, name in enumerate(names, 1)
    ]
    dogs = [
        {
            "id": 2 * image["id"] + n,
            "image_id": image["id"],
            "category_id": 1,
            "segmentation": [square(at, 20)],
        }
        for image in images
        for n, at in enumerate([LEFT, RIGHT])
    ]
    path = folder / "trusted.json"
    path.write_text(
        json.dumps({"images": images, "annotations": dogs, "categories": [{"id": 1, "name": "dog"}]})
    )
    return path


def flag_a_mask(cast, reason):
    """Take the cast's first image as far as verification, and have the judge flag it."""
    cast.work("spot", "mark", "segment")
    judge, task = next((person, task) for person in cast.people if (task := person.task("verify")))
    judge.flags(task, reason)
    return judge, task
