"""Hundreds of workers over HTTP, each taking as long over a task as a person does."""

import asyncio
import time
from collections import Counter
from random import Random
from typing import Any
from urllib.parse import urlsplit

from benchmarks.harness import services
from benchmarks.harness.large import WORKERS
from benchmarks.harness.load import Connection, Timings
from benchmarks.scale.sites import ANSWERS_PER_IMAGE, SECONDS, Site, answer_to
from frontend.people.accounts import create_token
from pipeline.models import Job
from pipeline.pay.ledger import post_answers
from pipeline.quality.routing import route
from pipeline.sampling import sample

# Workers arrive over this many seconds, and are timed once all are in.
ARRIVAL = 15
# How many images have been through each stage beforehand, so that every stage has work.
HEAD_START = {"spot": 100, "mark": 80, "segment": 20, "verify": 8}


def human_pace(site: Site, environment: dict[str, str], seconds: float) -> dict[str, Any]:
    site.close_work()
    site.add_images(2 * WORKERS)
    for stage, images in HEAD_START.items():
        site.work(stage, images * ANSWERS_PER_IMAGE[stage], at_once=48)
    for handler in (sample, route):
        handler(Job(project=site.project))
    post_answers(site.project)
    members = site.project.crew.filter(user__is_active=True).select_related("user").order_by("id")[:WORKERS]
    tokens = [create_token(member.user, "benchmark") for member in members]
    with services.crowdmask(environment) as server:
        return asyncio.run(_crowd(site, server.url, tokens, seconds))


async def _crowd(site: Site, url: str, tokens: list[str], seconds: float) -> dict[str, Any]:
    address, chance = urlsplit(url), Random(0)
    timing_from = time.perf_counter() + ARRIVAL
    end = timing_from + seconds
    durations: list[float] = []
    empty: list[float] = []
    answered = Counter[str]()

    async def request(token: str, into: list[float], *message: Any) -> Any:
        """On a new connection, as the server keeps none open for as long as a person takes."""
        began = time.perf_counter()
        connection = Connection(*await asyncio.open_connection(address.hostname, address.port), token)
        reply = await connection.request(*message)
        connection.writer.close()
        if began > timing_from:
            into.append(time.perf_counter() - began)
        return reply

    async def worker(token: str, stage: str) -> None:
        # Each is part of the way through their first task, as in a crowd that has long been at work.
        answers: list[Any] = []
        pause, share = chance.uniform(0, ARRIVAL), chance.random()
        while time.perf_counter() + pause < end:
            await asyncio.sleep(pause)
            path = f"/api/projects/{site.project.pk}/work/"
            reply = await request(token, durations, "POST", path, {"answers": answers, "stage": stage})
            if time.perf_counter() > timing_from:
                answered[stage if answers else "none"] += 1
            answers = [answer_to(task, site.categories) for task in reply["tasks"]]
            pause, share = SECONDS[stage] * share if answers else 5, chance.uniform(0.5, 1.5)

    async def probe() -> None:
        """An empty request shows how much of the wait is the machine's."""
        while time.perf_counter() < end:
            await asyncio.sleep(0.2)
            await request(tokens[0], empty, "GET", "/api/ping/")

    time_shares = [SECONDS[stage] * answers for stage, answers in ANSWERS_PER_IMAGE.items()]
    stages = chance.choices(list(ANSWERS_PER_IMAGE), time_shares, k=len(tokens))
    await asyncio.gather(probe(), *map(worker, tokens, stages))
    timings = Timings(seconds, durations)
    return {
        "workers": len(tokens),
        "requests_per_s": round(timings.per_second, 1),
        **{f"p{percent}_ms": round(timings.percentile_ms(percent), 1) for percent in (50, 95, 99)},
        "empty_p95_ms": round(Timings(seconds, empty).percentile_ms(95), 1),
        "answers": dict(answered),
    }
