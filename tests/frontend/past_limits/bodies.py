"""Requests past a limit, by words that the refusal must hold."""

from pathlib import Path

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import RequestFactory
from rest_framework.parsers import JSONParser
from rest_framework.request import Request

from annotation.geometry import make_shape
from frontend.api import agreement, amodal, contests, explorer, gold, images, precision, wordnet
from frontend.api.base import Serializer, valid
from frontend.api.work import decoded
from pipeline.assist.messages import AssistRequest
from pipeline.engine.messages import WorkRequest
from pipeline.models import Project
from pipeline.projects import create_project
from pipeline.simulation.run import simulate
from pipeline.stages.drawn import SceneRegion, check_scene
from pipeline.vocabulary import survey


def posted(body):
    return Request(RequestFactory().post("/", body, "application/json"), [JSONParser()])


def answers():
    def sent(**fields):
        decoded(posted(fields), WorkRequest)

    def answered(stage, **fields):
        sent(answers=[{"assignment": id, "answer": {"stage": stage, **fields}}])

    def outlined(points, clip=True):
        make_shape([[np.ravel(points).tolist()]], 1000, 1000, clip=clip)

    id, at = "0" * 32, {"x": 1, "y": 1}
    spot, region = {"category": 1, "at": at}, {"name": "a", "stuff": False, "parts": []}
    answer = {"assignment": id, "answer": {"stage": "verify", "approve": True}}
    pile = [SceneRegion("a", False, [[[0, 0, 500 + n, 0, 0, 500]]]) for n in range(200)]
    return {
        "20,001 points": lambda: outlined(np.zeros((20_001, 2))),
        "5,000 times": lambda: outlined(np.random.default_rng(0).uniform(0, 50, (20_000, 2))),
        "1,000,000 pixels": lambda: outlined([(0, 0), (500_000, 0), (0, 1)]),
        "4 times the image's size": lambda: outlined([(0, 0), (5001, 0), (0, 9)], clip=False),
        "2,000 pairs": lambda: check_scene(pile, 1000, 1000),
        "<= 48 - at `$.answers`": lambda: sent(answers=[answer] * 49),
        "<= 48 - at `$.skips`": lambda: sent(skips=[id] * 49),
        "<= 48 - at `$.flags`": lambda: sent(flags=[{"assignment": id, "reason": "a"}] * 49),
        "<= 48 - at `$.want`": lambda: sent(want=49),
        "length <= 500": lambda: sent(flags=[{"assignment": id, "reason": "a" * 501}]),
        "length <= 64": lambda: decoded(posted({"points": [at | {"include": True}] * 65}), AssistRequest),
        "<= 200 - at `$.answers[0].answer.spots`": lambda: answered("spot", spots=[spot] * 201),
        "<= 200 - at `$.answers[0].answer.regions`": lambda: answered("scene", regions=[region] * 201),
        "<= 30 - at `$.answers[0].answer.spots`": lambda: answered("look", spots=[spot] * 31),
        "<= 30 - at `$.answers[0].answer.missing`": lambda: answered("recall", missing=[at] * 31),
        "length <= 50 ": lambda: answered("review", accept=False, notes=[{"text": "a"}] * 51),
        "length <= 300": lambda: answered("box", boxes=[[0, 0, 1, 1]] * 301),
        "length <= 1000": lambda: answered("mark", fits=True, points=[at] * 1001),
    }


def orders():
    def ordered(serializer, **fields):
        return lambda: valid(serializer, posted(fields))

    def form(**fields):
        return lambda: RequestFactory().post("/", fields).POST

    return {
        "limit of 20 levels": lambda: valid(Serializer, posted("[" * 22 + "]" * 22)),
        "nested deeper": lambda: valid(Serializer, posted("[" * (10 * 2**20))),
        "NUMBER_FILES": form(files=[SimpleUploadedFile("a.png", b"a") for _ in range(501)]),
        "NUMBER_FIELDS": form(names=["a"] * 2001),
        "more than 500 elements": ordered(images.HashesSerializer, hashes=["0" * 64] * 501),
        "more than 500 characters": ordered(contests.NewContestSerializer, words="a" * 501),
        "equal to 5000.": ordered(gold.SampleSerializer, count=5001),
        "equal to 500.": ordered(agreement.RepeatSerializer, images=501),
        "equal to 9.": ordered(agreement.RepeatSerializer, images=1, times=10),
        "equal to 10000.": ordered(amodal.SendOnSerializer, count=10_001),
        "equal to 2000.": ordered(precision.AuditSizeSerializer, size=2001),
        "more than 200 elements": ordered(explorer.NewActSerializer, act="reject", masks=[1] * 201),
        "more than 20000 elements": ordered(wordnet.NewSynsetsSerializer, synsets=["a"] * 20_001),
        "1 to 20,000 images": lambda: survey.begin(Project(workflow="lvis"), 20_001),
        "100 printable characters": lambda: create_project("a" * 101),
        "to 1000 workers": lambda: simulate(
            "a", Path(), Path(), workflow="lvis", rules="solo", crowd="", workers=1001
        ),
    }
