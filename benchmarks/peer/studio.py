"""Label Studio's side of the comparison, through its API."""

import asyncio
import secrets
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit

import msgspec

from benchmarks.files import samples
from benchmarks.harness.load import Connection, Timings, drive
from benchmarks.harness.shapes import ring_around
from benchmarks.peer.side import Api, Side

TASKS_AT_ONCE, ANNOTATED_AT_ONCE = 10_000, 500
JSON = {"Content-Type": "application/json"}


class LabelStudio(Side):
    def __init__(self, url: str, database: str) -> None:
        super().__init__(url, database)
        self.lead = self._sign_up("lead")
        self.answer = [_polygon(0, 1, ring_around(samples.WIDTH / 2, samples.HEIGHT / 2))]
        self.acknowledged: set[int] = set()

    def _sign_up(self, name: str) -> Api:
        user = Api(self.url)
        user.call("GET", "/user/signup/")
        form = {
            "email": f"{name}@example.test",
            "password": secrets.token_urlsafe(16),
            "how_find_us": "Other",
            "csrfmiddlewaretoken": user.cookies["csrftoken"],
        }
        if not user.call("POST", "/user/signup/", data=form).is_redirect:
            raise RuntimeError(f"Label Studio did not sign up {name}.")
        return user

    def _new_project(self, categories: int) -> str:
        """Returns its path."""
        labels = "".join(f'<Label value="thing {number}"/>' for number in range(1, categories + 1))
        layout = (
            '<View><Image name="photo" value="$image"/>'
            f'<PolygonLabels name="outline" toName="photo">{labels}</PolygonLabels></View>'
        )
        made = self.lead.call("POST", "/api/projects/", json={"title": "peer", "label_config": layout})
        return f"/api/projects/{made.json()['id']}"

    def open_tasks(self, tasks: int, workers: int) -> None:
        self.backlog = self._new_project(categories=1)
        for batch in _batches([_task(image) for image in range(tasks)], TASKS_AT_ONCE):
            self.lead.call("POST", f"{self.backlog}/import", data=batch, headers=JSON)
        self.cookies = [
            "; ".join(f"{each.name}={each.value}" for each in self._sign_up(f"worker{number}").cookies)
            for number in range(workers)
        ]
        self.tidy_database()
        self.work(3)

    def work(self, seconds: float) -> Timings:
        return drive(self.url, self.cookies, self._step, seconds)

    async def _step(self, connection: Connection) -> None:
        # Its gunicorn workers take one request per connection, and an idle one would hold a worker up.
        connection.writer.close()
        task = await self._request(connection.token, "GET", f"{self.backlog}/next/")
        answer = msgspec.json.encode({"result": self.answer, "lead_time": 30})
        saved = await self._request(connection.token, "POST", f"/api/tasks/{task['id']}/annotations/", answer)
        self.acknowledged.add(saved["id"])

    async def _request(self, cookie: str, method: str, path: str, body: bytes = b"") -> Any:
        address = urlsplit(self.url)
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        writer.write(
            f"{method} {path} HTTP/1.0\r\nHost: {address.netloc}\r\nCookie: {cookie}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        head, _, reply = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        if not head.startswith((b"HTTP/1.0 200", b"HTTP/1.0 201")):
            raise RuntimeError(f"Label Studio failed {method} {path}: {head[:40]!r} {reply[:300]!r}")
        return msgspec.json.decode(reply)

    def lost(self) -> int:
        tasks = self.lead.call("GET", f"{self.backlog}/export?exportType=JSON").json()
        stored = {
            each["id"] for task in tasks for each in task["annotations"] if each["result"] == self.answer
        }
        return len(self.acknowledged - stored)

    def prepare_import(self, images: int) -> None:
        self.project = self._new_project(samples.COCO_CATEGORIES)
        tasks = [
            _task(image)
            | {"annotations": [{"result": [_polygon(n, *each[1:]) for n, each in enumerate(found)]}]}
            for image, found in groupby(
                samples.objects(images, samples.COCO_CATEGORIES), lambda each: each[0]
            )
        ]
        self.uploads = _batches(tasks, ANNOTATED_AT_ONCE)

    def import_polygons(self) -> None:
        for batch in self.uploads:
            self.lead.call("POST", f"{self.project}/import", data=batch, headers=JSON)

    def export_polygons(self) -> bytes:
        return self.lead.call(
            "GET", f"{self.project}/export?exportType=COCO&download_resources=false"
        ).content


def _batches(tasks: list[dict[str, Any]], size: int) -> list[bytes]:
    return [msgspec.json.encode(tasks[start : start + size]) for start in range(0, len(tasks), size)]


def _task(image: int) -> dict[str, Any]:
    return {"data": {"image": f"/data/local-files/?d=photos/{image}.jpg"}}


def _polygon(number: int, category: int, ring: list[float]) -> dict[str, Any]:
    """Its points are percentages of the photo's size."""
    points = [
        [round(100 * x / samples.WIDTH, 4), round(100 * y / samples.HEIGHT, 4)]
        for x, y in zip(ring[::2], ring[1::2], strict=True)
    ]
    return {
        "id": f"region{number}",
        "type": "polygonlabels",
        "from_name": "outline",
        "to_name": "photo",
        "original_width": samples.WIDTH,
        "original_height": samples.HEIGHT,
        "value": {"points": points, "closed": True, "polygonlabels": [f"thing {category}"]},
    }
