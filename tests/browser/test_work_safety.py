"""No work is lost, and nobody waits for the server."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect
from shapely import Polygon

from annotation.models import Mask
from pipeline.engine.leases import expire_leases
from pipeline.models import Answer, Assignment
from tests.browser.driver import Worker, check_accessible, sign_in
from tests.browser.test_work import CUP, ON_SPOON, Team, overlap, ready_to_outline

SPOON = [(325, 270), (410, 70), (425, 70), (395, 300), (350, 325)]


@pytest.fixture
def solo(new_page, office_url):
    return Team(new_page, office_url, "solo")


def kept(worker, assignment=""):
    return [key for key in worker.page.evaluate("Object.keys(localStorage)") if assignment in key]


def drawn(*rings):
    masks = Mask.objects.order_by("id")
    return all(
        overlap(mask.segmentation, Polygon(ring)) > 0.98 for mask, ring in zip(masks, rings, strict=True)
    )


def test_a_drawing_outlives_a_reload_its_lease_its_login_and_the_connection(solo):
    ana = ready_to_outline(solo.worker("ana"), ON_SPOON)
    context, first = ana.page.context, ana.assignment
    lease = Assignment.objects.filter(id=first)
    ana.click(*CUP[:2])

    ana.page.clock.install()
    ana.start().press("f")
    soon = timezone.now() + timedelta(minutes=1)
    lease.update(expires_at=soon)
    ana.page.clock.fast_forward("10:00")
    assert ana.settled() and lease.get().expires_at == soon
    with ana.page.expect_response("**/work/"):
        ana.click(*CUP[2:4])
    assert lease.get().expires_at > soon

    context.clear_cookies(name="crowdmask_session")
    ana.page.clock.fast_forward("03:00")
    ana.click(CUP[4])
    ana.sees("You have been signed out")
    check_accessible(ana.page)
    ana.click(CUP[5])
    ana.page.get_by_role("button", name="Sign in").click()
    expect(ana.page.get_by_label("Password")).to_be_visible()

    lease.update(expires_at=timezone.now())
    assert expire_leases() == 1
    sign_in(ana.page, ana.user, solo.origin)
    assert ana.start().assignment == first
    context.set_offline(True)
    ana.sees("The server is not answering")
    ana.press("f")
    ana.outline(CUP[6:])
    ana.press("Control+Enter")
    ana.sees("1 not saved yet")
    check_accessible(ana.page)
    ana.page.goto("about:blank")
    context.set_offline(False)

    ana.start().press("f")
    assert drawn(CUP)
    assert Answer.objects.get(assignment=first).seconds < 120
    ana.outline(SPOON)
    ana.submit()
    assert drawn(CUP, SPOON)
    assert kept(ana) == []


def test_a_slip_is_taken_back_and_work_goes_on_offline(solo):
    ana = ready_to_outline(solo.worker("ana"), ON_SPOON, (60, 60))
    first = ana.assignment
    ana.page.clock.install()
    ana.page.clock.pause_at(timezone.now() + timedelta(seconds=10))
    ana.press("f")
    ana.click(*CUP[:5])
    ana.press("Control+Enter")
    assert ana.settled().assignment != first
    ana.press("u")
    assert ana.settled().assignment == first
    assert not Mask.objects.exists()
    ana.press("f")
    ana.outline(CUP[5:])
    ana.press("Control+Enter")
    ana.settled().page.clock.run_for(4100)
    ana.sees("3 saved")
    expect(ana.page.get_by_role("button", name="Take back")).to_be_disabled()
    assert drawn(CUP)

    ana.settled().page.context.set_offline(True)
    ana.press("f")
    ana.outline(SPOON)
    ana.press("Control+Enter")
    ana.settled().press("f")
    corner = [(30, 30), (90, 30), (90, 90), (30, 90)]
    ana.outline(corner)
    ana.press("Control+Enter")
    ana.sees("2 not saved yet")
    ana.page.context.set_offline(False)
    ana.sees("5 saved")
    assert Mask.objects.count() == 3


def test_an_answer_whose_reply_is_lost_is_sent_again_and_counts_once(new_page, live_server):
    ana = ready_to_outline(Team(new_page, live_server.url, "solo").worker("ana"))
    first, sent = ana.assignment, []

    def lose_first_reply(route):
        if route.request.method == "POST" and route.request.post_data_json.get("answers"):
            sent.append(route.request.post_data_json["answers"])
            if len(sent) == 1:
                assert route.fetch().ok
                return route.abort()
        return route.fallback()

    ana.page.route("**/api/**", lose_first_reply)
    ana.press("f")
    ana.outline(CUP)
    ana.submit()
    assert (len(sent), Answer.objects.filter(assignment=first).count()) == (2, 1)
    assert drawn(CUP)


def test_an_answer_that_the_server_fails_on_is_kept_and_later_ones_go_past_it(solo):
    ana = solo.worker("ana")
    ana.page.clock.install()
    ready_to_outline(ana, ON_SPOON)
    first, statuses = ana.assignment, {ana.assignment: 500}

    def refuse(route):
        answers = (route.request.post_data_json or {}).get("answers")
        status = answers and statuses.get(answers[0]["assignment"])
        return route.fulfill(status=status) if status else route.fallback()

    ana.page.route("**/api/**/work/", refuse)
    ana.outline(CUP)
    ana.press("Control+Enter")
    second = ana.settled().assignment
    ana.page.clock.run_for(4100)
    ana.sees("The server could not save an answer")
    check_accessible(ana.page)

    statuses[second] = 429
    ana.press("f")
    ana.outline(SPOON)
    ana.press("Control+Enter")
    ana.sees("Your account is sending too much")
    ana.sees("2 not saved yet")
    del statuses[second]
    ana.page.clock.fast_forward("00:20")
    ana.sees("1 not saved yet")
    assert drawn(SPOON)

    ana.sees("The server ran into an error")
    for _ in range(3):
        ana.settled().page.evaluate("document.querySelector('.message button')?.click()")
    expect(ana.main).to_have_attribute("data-state", "working")
    assert Assignment.objects.get(id=first).state == "skipped"

    del statuses[first]
    ana.settled().page.clock.fast_forward("01:00")
    expect(ana.page.locator(".saving")).to_contain_class("done")
    assert drawn(SPOON, CUP)


def test_two_tabs_share_one_drawing_and_closing_one_sends_its_answer(solo):
    ana = ready_to_outline(solo.worker("ana"), ON_SPOON)
    first = ana.assignment
    other = Worker(ana.page.context.new_page(), ana.user, solo.project, solo.origin).start()
    assert other.assignment == first
    unframed = other.viewer.element_handle()
    ana.click(CUP[0])
    unframed.wait_for_element_state("hidden")
    other.press("f")
    other.outline(CUP[1:])
    other.press("Control+Enter")
    expect(ana.main).not_to_have_attribute("data-assignment", first)
    ana.page.goto("about:blank")
    other.page.goto("about:blank")

    for _ in range(100):
        if Mask.objects.exists():
            break
        ana.page.wait_for_timeout(100)
    assert drawn(CUP)
    assert ana.start().assignment != first
    assert drawn(CUP)
    assert kept(ana, first) == []
