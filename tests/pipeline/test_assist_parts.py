"""The parts of click-to-mask that need no model."""

import random
from statistics import mean
from uuid import uuid4

import numpy as np
import pytest
import shapely

from pipeline.assist import embeddings
from pipeline.assist.messages import AssistRequest, Click, Inquiry, ModelDownError, Photo, Prompt
from pipeline.assist.outlines import outline_of, parts_of
from pipeline.assist.pacing import Pacing
from pipeline.assist.windows import Window, first_windows, next_window, whole

LARGE = Photo("large", 2560, 1600)


def window(name):
    return whole(Photo(str(name), 256, 256))


@pytest.mark.parametrize(("cold_gold", "cold_work"), [(0, 1), (1, 0), (0.2, 0.6)])
def test_gold_and_work_wait_alike_whichever_is_cached(cold_gold, cold_work):
    random.seed(0)
    pacing, waited = Pacing(), {True: [], False: []}
    for number in range(2000):
        gold, seen = number % 5 == 0, window(number)
        inquiry = Inquiry(Prompt(seen.photo, AssistRequest()), uuid4(), 1, 1, gold)
        ready_at = 2 * (random.random() < (cold_gold if gold else cold_work))
        answered = (
            pacing.may_answer(inquiry, seen, ready_at if t >= ready_at else None, t) for t in range(9)
        )
        waited[gold].append(list(answered).index(True))
    assert mean(waited[True]) == pytest.approx(mean(waited[False]), abs=0.2)


def test_what_is_asked_for_is_encoded_first_and_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(embeddings, "_picture", lambda window: window.photo.file)
    cache, order = embeddings.Embeddings(4), []
    cache.expect([window(name) for name in "abcdef"])
    assert cache.get(window("x")) is None and cache.get(window("y")) is None
    for _ in range(5):
        cache.encode_next(order.append)
    assert order == list("xyabc") and len(cache.cache) == 4 and not cache.expected


def test_a_missing_photo_is_refused_and_holds_up_no_other():
    cache = embeddings.Embeddings(4)
    cache.get(window("missing"))
    cache.encode_next(pytest.fail)
    with pytest.raises(ModelDownError):
        cache.get(window("missing"))


def test_an_outline_follows_pixel_edges_and_keeps_holes_but_not_specks():
    logits = np.full((256, 256), -5, np.float32)
    logits[50:150, 40:140] = logits[200:202, 200:202] = 5
    logits[80:120, 70:110] = logits[60, 60] = -5
    outline = outline_of(logits, Window(LARGE, 1000, 0, 256, 256))
    assert outline.equals(shapely.box(1040, 50, 1140, 150) - shapely.box(1070, 80, 1110, 120))
    assert outline_of(np.full_like(logits, -5), window("blank")).is_empty


def test_offered_corners_are_off_the_pixel_grid_like_golds_but_stay_on_the_border():
    traced = shapely.Polygon([(0, 10), (20, 3), (41, 12), (45, 30), (33, 47), (12, 42), (0, 30)])
    [[ring]] = parts_of(traced, window("any"))
    corners = np.reshape(ring, (-1, 2))
    assert (corners[1:-1] % 1).any(axis=1).all() and not corners[[0, -1], 0].any()
    assert shapely.Polygon(corners).symmetric_difference(traced).area < 0.01 * traced.area


def test_a_crop_is_kept_until_the_object_outgrows_it():
    prompt = Prompt(LARGE, AssistRequest([Click(2550, 700, True)]))
    far, close = first_windows(prompt)
    assert far == whole(LARGE) and close.x + close.width == LARGE.width and close.width == 256
    assert next_window(prompt, close, (2500, 680, 2560, 720)) == close
    assert next_window(prompt, close, (close.x + 1, 680, 2550, 720)).width > close.width
    assert next_window(prompt, close, (1000, 100, 2560, 1500)) == far
