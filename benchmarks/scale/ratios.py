"""The same work on a large and a small project, in short turns so that both meet the same load."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import mean, median

from django.db import transaction

from benchmarks.harness.database import execute
from benchmarks.scale.sites import ANSWERS_PER_IMAGE, Site, timed
from pipeline.background import jobs
from pipeline.engine.redeciding import unstick
from pipeline.engine.starting import start_images
from pipeline.models import Job
from pipeline.pay.ledger import post_answers
from pipeline.quality.revocation import preview, withdraw_answers
from pipeline.quality.routing import route, route_if_due
from pipeline.sampling import sample

TURNS = 6
# How many images wait in the middle of the work, and how many questions a quick worker has left behind.
WAITING, LEAD = 5000, 20_000


class Comparison:
    def __init__(self, large: Site, small: Site) -> None:
        self.large, self.small = large, small
        self.seconds = defaultdict[tuple[str, bool], list[float]](list)

    def sites(self) -> Iterator[Site]:
        for site in (self.large, self.small):
            with site:
                yield site

    def note(self, name: str, site: Site, *seconds: float) -> None:
        if not seconds:
            raise RuntimeError(f"The project “{site.project.name}” had no work to time for {name}.")
        self.seconds[name, site is self.large].append(mean(seconds))

    def figures(self) -> dict[str, dict[str, float]]:
        """Each is the median over the turns."""
        figures = {}
        for name in dict.fromkeys(name for name, _ in self.seconds):
            large, small = (1000 * median(self.seconds[name, is_large]) for is_large in (True, False))
            figures[name] = {"large_ms": large, "small_ms": small, "ratio": large / small}
        return {name: {key: round(n, 2) for key, n in each.items()} for name, each in figures.items()}

    def warm_up(self) -> None:
        """Give the small project some history, and have both draw the negatives that they lack."""
        for site in self.sites():
            site.add_images(12)
            for stage, answers in ANSWERS_PER_IMAGE.items():
                site.work(stage, 12 * answers, at_once=12)
            sample(Job(project=site.project))
            self.note("recount of negatives", site, timed(partial(sample, Job(project=site.project))))
            route(Job(project=site.project))
            post_answers(site.project)
        with self.small:
            execute("ANALYZE")

    def near_the_end(self) -> None:
        """Each turn's image is the project's last."""
        for _ in range(TURNS):
            for site in self.sites():
                site.add_images(1)
            self._through_all_stages("end")
            for site in self.sites():
                self.note("end: nothing to do", site, timed(partial(site.answer, site.crew[0], "spot")))

    def in_the_middle(self) -> None:
        for site in self.sites():
            site.add_images(WAITING if site is self.large else 2 * TURNS)
            with transaction.atomic():
                before = site.project.waiting_sheets.count()
                seconds = timed(partial(start_images, site.project))
            self.note("starting an image", site, seconds / (before - site.project.waiting_sheets.count()))
        for _ in range(TURNS):
            self._through_all_stages("middle")
            for site in self.sites():
                self.note("routing", site, timed(partial(route, Job(project=site.project))))
                self.note("sampling", site, timed(partial(jobs.run_due, site.project)))
                self.note("sweep", site, timed(partial(_sweep, site)))

    def _through_all_stages(self, when: str) -> None:
        for stage, answers in ANSWERS_PER_IMAGE.items():
            for site in self.sites():
                self.note(f"{when}: {stage}", site, *site.work(stage, answers))

    def revocation(self) -> None:
        """Of a newcomer who has done an eighth of this run's work."""
        for turn in range(3):
            for site in self.sites():
                member = site.crew[turn]
                answers = member.answers.filter(counted=True).count()
                self.note("revocation preview, per answer", site, timed(partial(preview, member)) / answers)
                with _undone():
                    job = Job(project=site.project, arguments={"member": member.pk})
                    self.note("revocation, per answer", site, timed(partial(withdraw_answers, job)) / answers)

    def far_ahead(self) -> None:
        """On the large project, one worker has had thousands of questions that still wait for the others."""
        with ExitStack() as stack:
            for site in (self.large, self.small):
                stack.enter_context(_undone(site))
                with site:
                    _run_ahead(site, LEAD if site is self.large else 0, TURNS * 20 + 1)
            for site in self.sites():
                self.note("ahead: first task", site, timed(partial(site.answer, site.crew[0], "verify")))
            for name, answers in (("ahead: verify", 20), ("ahead: nothing to do", 1)):
                for site in (site for _ in range(TURNS) for site in self.sites()):
                    step = partial(site.answer, site.crew[0], "verify")
                    self.note(name, site, *(timed(step) for _ in range(answers)))


def _sweep(site: Site) -> None:
    route_if_due(site.project)
    post_answers(site.project)
    unstick(site.project)


@contextmanager
def _undone(site: Site | None = None) -> Iterator[None]:
    with ExitStack() as stack:
        if site:
            stack.enter_context(site)
        stack.enter_context(transaction.atomic())
        yield
        transaction.set_rollback(True)


def _run_ahead(site: Site, had: int, fresh: int) -> None:
    """Ask again about the latest masks. The first of the crew has had all but the last few questions."""
    site.close_work()
    execute(f"""
        WITH asked AS (
            INSERT INTO pipeline_question (project_id, stage, sheet_id, key, category_id, pair_id,
                instance_id, mask_id, round, topic, for_leads, contested, state, wanted, leased, counted,
                outcome, opened_at, tallied)
            SELECT project_id, stage, sheet_id, 'again ' || key, category_id, pair_id, instance_id,
                mask_id, round, gen_random_uuid(), false, false, 'open', 3, 0, 0, '', now(), false
            FROM pipeline_question WHERE stage = 'verify' ORDER BY id DESC LIMIT {had + fresh}
            RETURNING id, sheet_id, topic
        )
        INSERT INTO pipeline_assignment (id, question_id, member_id, state, blocks, answers_shown, purpose,
            to_tally, note, leased_at, expires_at)
        SELECT gen_random_uuid(), id, {site.crew[0].pk}, 'answered', topic, 0, 'work', false, '', now(), now()
        FROM asked ORDER BY sheet_id, id LIMIT {had};
        UPDATE pipeline_member SET cursors = '{{}}' WHERE id = {site.crew[0].pk}
    """)
