from django.contrib.auth.models import User
from playwright.sync_api import expect

from pipeline.projects import join
from tests.annotation.test_wordnet import needs_wordnet
from tests.browser.driver import Worker, check_accessible, sign_in
from tests.pipeline.cast import LEFT, Cast


@needs_wordnet
def test_a_lead_builds_a_vocabulary_with_a_worker(new_page, live_server):
    crowd = Cast(scenes=[{"dog": [LEFT]}])
    project, page = crowd.project, new_page()
    sign_in(page, join(project, User.objects.create(username="lead"), "lead").user, live_server.url)
    page.on("dialog", lambda dialog: dialog.accept())

    def press(name, role="button"):
        page.get_by_role(role, name=name).click()

    page.goto(f"/projects/{project.pk}/vocabulary/")
    press("Add from WordNet", "link")
    page.get_by_label("Search WordNet").fill("poodles")
    page.keyboard.press("Enter")
    press("Add branch of 5: poodle.n.01")
    expect(page.get_by_text("Categories added: 5.")).to_be_visible()
    check_accessible(page)
    press("Back to the vocabulary", "link")
    press("Survey a sample", "link")
    press("Spot only")
    expect(page.get_by_text("Images searched: 0 of 1.")).to_be_visible()

    worker = Worker(new_page(), crowd.people[0].user, project, live_server.url).start()
    worker.click((170, 50))
    worker.page.get_by_role("combobox", name="Name the ringed object").fill("zebra")
    check_accessible(worker.page)
    worker.page.get_by_role("button", name="Propose it").click()
    expect(worker.page.get_by_text("“zebra” has gone to the lead.")).to_be_visible()
    worker.spot((30, 50), "dog")
    worker.submit()
    worker.sees("The lead is choosing the vocabulary.")

    press("Keep what was found")
    expect(page.get_by_text("Categories retired: 7.")).to_be_visible()
    check_accessible(page)
    press("Go on to full annotation")
    expect(page.get_by_text("The survey is over")).to_be_visible()
    worker.page.close()
    crowd.work()
    press("Back to the vocabulary", "link")
    page.get_by_label("Meaning").select_option("zebra.n.01")
    check_accessible(page)
    press("Add as a category")
    expect(page.get_by_text("A pass takes 1 answer, about 0.01 hours")).to_be_visible()
    assert crowd.category("zebra").synset == "zebra.n.01"
    press("Show 7 retired", "link")
    press("Bring back cat")
    expect(page.get_by_role("heading", name="6 retired categories")).to_be_visible()
    check_accessible(page)
    press("Show those in use", "link")
    press("Edit dog", "link")
    check_accessible(page)
    press("Retire")
    expect(page.get_by_role("heading", name="2 categories")).to_be_visible()
    crowd.check()
