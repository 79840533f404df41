from urllib.parse import urlencode

from playwright.sync_api import expect

from frontend.pages import participants
from frontend.people import accounts
from pipeline.models import Answer
from tests.browser.driver import Worker, check_accessible, sign_in
from tests.frontend.mock_prolific import STUDY, TOKEN, mock_prolific  # noqa: F401
from tests.frontend.samples import PASSWORD
from tests.pipeline.cast import LEFT, Cast

ANA = "1" * 24


def test_a_participant_goes_from_prolific_to_its_completion_page(new_page, live_server, mock, monkeypatch):
    project = Cast("solo", scenes=[{"dog": [LEFT]}] * 4).project
    lead = new_page()
    sign_in(lead, accounts.create_first_lead("Lead", PASSWORD), live_server.url)
    lead.goto(f"/projects/{project.pk}/marketplace/")
    lead.get_by_role("link", name="using your API token").click()
    for label, value in {
        "Name": "Pilot",
        "Study id": STUDY,
        "API token": TOKEN,
        "Consent text": "You will point at objects in photos.\n\nYou may stop at any time.",
        "Ends after": "1",
        "Base reward": "3.5",
        "Finished": "C0FFEE",
    }.items():
        lead.get_by_label(label).fill(value)
    lead.get_by_label("Unit of work").select_option("answers")
    check_accessible(lead)
    lead.get_by_role("button", name="Create study").click()
    entry = lead.get_by_label("Entry link").input_value().split("?")[0]
    assert TOKEN not in lead.content()
    lead.get_by_role("button", name="Save").click()
    expect(lead.get_by_text("Saved.")).to_be_visible()

    page = new_page()
    page.goto(f"{entry}?{urlencode(mock.send(ANA))}")
    expect(page.get_by_text("3.50")).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_text("0 of 1 answers")).to_be_visible()
    member = project.members.get(in_study=True)
    ana = Worker(page, member.user, project, live_server.url).start()
    # The second answer is given in the first one's wake, and is still unsent when the part ends.
    for _ in range(2):
        ana.settled().spot((LEFT.x, LEFT.y), "dog")
        ana.press("Control+Enter")
    expect(page.get_by_text("C0FFEE")).to_be_visible()
    check_accessible(page)
    assert Answer.objects.filter(member=member).count() == 2
    assert not member.assignments.filter(state="leased").exists()
    monkeypatch.setattr(participants, "SECONDS_BEFORE_RETURN", 0)
    page.reload(wait_until="commit")
    page.wait_for_url(f"{mock.url}/submissions/complete?cc=C0FFEE")

    lead.reload()
    expect(lead.get_by_role("row", name=ANA)).to_contain_text("Finished")
    lead.get_by_role("button", name="Mark as not paid").click()
    expect(lead.get_by_role("row", name=ANA)).to_contain_text("Not paid")
    check_accessible(lead)
