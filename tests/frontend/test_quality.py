from django.db import connection
from django.test.utils import CaptureQueriesContext

from frontend.people import accounts
from pipeline.background import jobs
from pipeline.quality.standings import pause
from tests.pipeline.cast import Cast, Person


def test_more_workers_cost_no_more_queries(client, lead, project):
    client.force_login(lead)
    costs = []
    for workers in (1, 6):
        for _ in range(workers):
            pause(Person(project).member, "spot", "Too hasty.")
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"/projects/{project.pk}/people/")
        costs.append(len(queries))

    assert page.text.count(">Paused<") == 7
    assert costs[0] == costs[1]


def test_a_script_promotes_finished_work_reviews_it_and_retires_it(api):
    project = Cast().work().project
    accounts.adopt(project)
    gold = f"/api/projects/{project.pk}/gold/"

    job = api.post(f"{gold}promotion/", {}).json()
    jobs.run_due()

    made = api.get(job["url"]).json()["result"]["questions"]
    assert made > 0
    assert len(api.get(f"{gold}images/").json()["results"]) == 1
    assert any(stage["by_source"]["promoted"] for stage in api.get(gold).json()["stages"])
    project.gold.filter(pk=project.gold.first().pk).update(flag="Too dark")
    assert [each["flag"] for each in api.get(f"{gold}doubtful/").json()["results"]] == ["Too dark"]
    assert api.delete(gold).json() == {"retired": made}
    assert api.get(f"{gold}doubtful/").json()["results"] == []
