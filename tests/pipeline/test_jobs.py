import pytest
from django.utils import timezone

from annotation.errors import InputError
from pipeline.background import jobs
from pipeline.models import Job


@pytest.fixture
def project(cast):
    return cast("solo", scenes=[]).project


def test_a_job_that_crashes_is_postponed_and_holds_no_other_up(project, monkeypatch):
    monkeypatch.setitem(jobs.HANDLERS, "divide", lambda job: {"result": 1 / job.arguments["by"]})
    bad, good = jobs.schedule(project, "divide", by=0), jobs.schedule(project, "divide", by=2)
    jobs.run_due()
    assert [Job.objects.get(id=job.id).state for job in (bad, good)] == ["due", "done"]

    for _ in range(jobs.MOST_ATTEMPTS):
        Job.objects.update(run_after=timezone.now())
        jobs.run_due()
    assert Job.objects.get(id=bad.id).state == "failed"


def test_bad_input_fails_a_job_with_its_message(project, monkeypatch):
    def refuse(job):
        raise InputError("Not a zip.")

    monkeypatch.setitem(jobs.HANDLERS, "refuse", refuse)
    job = jobs.schedule(project, "refuse")
    jobs.run_due()
    assert Job.objects.get(id=job.id).error == "Not a zip."


def test_a_job_whose_runner_died_is_started_again_and_a_finished_one_is_not(project, monkeypatch):
    runs = []
    monkeypatch.setitem(jobs.HANDLERS, "count", lambda job: runs.append(job.id) or {})
    job = jobs.schedule(project, "count")
    Job.objects.update(state="running", run_after=timezone.now() + jobs.PATIENCE)
    jobs.run(job.id)
    assert runs == []

    Job.objects.update(run_after=timezone.now())
    jobs.run(job.id)
    jobs.run(job.id)
    assert runs == [job.id]


@pytest.mark.parametrize(("deaths", "state"), [(jobs.MOST_STARTS - 1, "done"), (jobs.MOST_STARTS, "failed")])
def test_a_job_outlives_many_runners_but_not_any_number(project, monkeypatch, deaths, state):
    fates = [SystemExit] * deaths

    def die_or_finish(job):
        if fates:
            raise fates.pop()
        return {}

    monkeypatch.setitem(jobs.HANDLERS, "risky", die_or_finish)
    job = jobs.schedule(project, "risky")
    for _ in range(deaths):
        with pytest.raises(SystemExit):
            jobs.run(job.id)
        Job.objects.update(run_after=timezone.now())
    jobs.run(job.id)
    assert Job.objects.get(id=job.id).state == state


def test_a_runner_that_was_taken_for_dead_does_not_fail_a_finished_job(project, monkeypatch):
    def overtaken(job):
        if job.attempts > 1:
            return {}
        Job.objects.update(run_after=timezone.now())
        jobs.run(job.id)
        raise InputError("Its files are gone.")

    monkeypatch.setitem(jobs.HANDLERS, "slow", overtaken)
    job = jobs.schedule(project, "slow")
    jobs.run(job.id)
    assert Job.objects.get(id=job.id).state == "done"
