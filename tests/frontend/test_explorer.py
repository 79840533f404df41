"""Finding masks and images, and acting on imported ones, through the API."""

import pytest
from django.contrib.auth.models import User
from django.test import RequestFactory
from django.urls import reverse

from frontend import exploring
from frontend.pages.paging import page_by_key
from pipeline.files import transfers
from pipeline.importing.uses import Use
from pipeline.models import Answer
from pipeline.projects import join
from pipeline.tasks import catch_up
from tests.frontend.samples import flag_a_mask, script_of, trusted_file
from tests.pipeline.cast import LEFT, REJECT, RIGHT, Cast, square


def lead_of(crowd):
    user = User.objects.create(username="lead")
    join(crowd.project, user, "lead")
    return script_of(user)


def test_each_filter_finds_its_masks_and_images(db):
    crowd = Cast(people=5, verify_approvals=2, verify_rejections=2).work("spot", "mark", "segment")
    votes = [crowd.right_answer, lambda _: REJECT, lambda _: REJECT]
    for person in crowd.people:
        if votes and (task := person.task("verify")):
            person.submit(task, votes.pop(0)(task))
    crowd.work().add_images({"cat": [RIGHT]})
    flag_a_mask(crowd, "Blurred")
    first, second, cat = (crowd.masks(status).get() for status in ("rejected", "accepted", "pending"))
    drawer = Answer.objects.get(question__stage="segment", question__round=2).member
    lead, url = lead_of(crowd), reverse("api-explorer", args=[crowd.project.pk])
    for query, masks in [
        ({}, [first, second, cat]),
        ({"category": crowd.ids["cat"]}, [cat]),
        ({"status": "accepted"}, [second]),
        ({"status": "rejected"}, [first]),
        ({"stage": "verify"}, [cat]),
        ({"worker": drawer.id, "category": crowd.ids["dog"]}, [second]),
        ({"doubt": "split"}, [first]),
        ({"doubt": "redrawn"}, [second]),
        ({"doubt": "flagged"}, [cat]),
        ({"doubt": "split", "category": crowd.ids["cat"]}, []),
        ({"doubt": "failed"}, []),
    ]:
        assert [each["id"] for each in lead.get(url, query).json()["masks"]] == [m.id for m in masks], query
        if "status" not in query:
            images = [each["id"] for each in lead.get(url, query | {"images": 1}).json()["images"]]
            assert images == sorted({mask.instance.pair.sheet.image_id for mask in masks}), query
    for query in ({"status": "nice"}, {"worker": 10**9}, {"after": "x"}, {"stage": "scene"}):
        assert lead.get(url, query).status_code == 400
    history = lead.get(reverse("api-explorer-mask", args=[crowd.project.pk, first.id])).json()["history"]
    assert [(each["did"], each["detail"]) for each in history if each["mask"] == first.id] == [
        ("drew round 1", ""),
        ("voted to accept", ""),
        *[("voted to reject", "Spill")] * 2,
    ]
    assert history[0]["did"] == "spotted the category"


def test_paging_passes_every_row_once_in_both_directions(db):
    crowd = Cast(scenes=[{}] * 7)
    ids = list(crowd.project.sheets.order_by("id").values_list("id", flat=True))
    for page_at in (
        lambda query: exploring.explore(crowd.project, query | {"images": 1}, 3)[1],
        lambda query: page_by_key(RequestFactory().get("/", query), crowd.project.sheets, 3),
    ):
        pages = [page_at({})]
        while pages[-1].after:
            pages.append(page_at({"after": pages[-1].after}))
        assert [sheet.id for page in pages for sheet in page] == ids
        last = page_at({"last": 1})
        middle = page_at({"before": last.before})
        first = page_at({"before": middle.before})
        assert [[sheet.id for sheet in page] for page in (first, middle, last)] == [
            ids[:3],
            ids[1:4],
            ids[4:],
        ]
        assert (first.before, last.after) == (None, None)


@pytest.mark.parametrize("use", [Use.ACCEPTED, Use.DRAFTS])
def test_a_lead_can_act_on_masks_from_a_file(db, tmp_path, use):
    crowd = Cast(scenes=[{"dog": [LEFT, RIGHT]}] * 2)
    with trusted_file(tmp_path, "0.png", "1.png").open("rb") as file:
        transfers.start_import(crowd.project, "trusted.json", file, use, None)
    catch_up(crowd.project)
    lead, url = lead_of(crowd), reverse("api-acts", args=[crowd.project.pk])
    a, b, c, d = (instance.masks.get() for instance in crowd.instances())
    outline = reverse("api-outline", args=[crowd.project.pk, a.instance_id])
    assert lead.put(outline, {"parts": [[square(LEFT, 21)]]}).status_code == 200
    assert lead.put(outline, {"parts": [[[1, 2]]]}).status_code == 400
    assert crowd.pairs()[0].exhaustive == (use == Use.ACCEPTED or None)
    assert "has been replaced" in lead.post(url, {"act": "reject", "masks": [a.id]}).json()["detail"]
    assert lead.post(url, {}).status_code == 400
    for act, mask in [("accept", b), ("requeue", c), ("reject", d)]:
        assert lead.post(url, {"act": act, "masks": [mask.id]}).json() == {"changed": 1}
        crowd.check()
    crowd.work().check()
    assert [each.status for each in crowd.instances()] == ["outlined"] * 3 + ["dropped"]
    logged = [each["act"] for each in lead.get(url).json()["results"]]
    assert logged == ["rejected", "requeued", "accepted", "corrected"]
