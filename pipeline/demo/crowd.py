"""The demo's crowd. It finishes what a visitor begins, and sees that no stage runs out of work."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.models import Sheet
from pipeline.database import sql
from pipeline.demo.colleague import Colleague, PhotoScene
from pipeline.engine.claiming import lease
from pipeline.engine.idle import offers
from pipeline.engine.messages import MOST_TASKS
from pipeline.models import Answer, Assignment, Member, Project, Question
from pipeline.simulation.crew import Crew
from pipeline.simulation.crowds import PERFECT
from pipeline.simulation.truth import Scene
from pipeline.simulation.worker import Worker
from pipeline.stages import STAGES
from pipeline.tasks import catch_up
from pipeline.workflows import WORKFLOWS

TICK_SECONDS = 0.5
LULL = timedelta(seconds=20)
# A stage that gets no work from this many images in a row is not in use under the project's rules.
MOST_TRIES = 3

log = logging.getLogger(__name__)


class Crowd(Crew):
    def __init__(self, project: Project, scenes: dict[int, Scene]) -> None:
        super().__init__(project, scenes, [PERFECT] * (project.rules.smallest_crew + 1), project.seed)
        self.workers = [Colleague(**vars(worker)) for worker in self.workers]
        self.generated = [id for id, scene in scenes.items() if not isinstance(scene, PhotoScene)]
        self.tries = Counter[str]()
        self.stopping = Event()

    @property
    def visitors(self) -> QuerySet[Member]:
        hired = [worker.user_id for worker in self.workers]
        return self.project.members.filter(active=True).exclude(user__in=hired)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        thread = Thread(target=self._work, name="crowd")
        thread.start()
        try:
            yield
        finally:
            self.stopping.set()
            thread.join()

    def _work(self) -> None:
        while not self.stopping.wait(TICK_SECONDS):
            try:
                self.project = Project.objects.get(pk=self.project.pk)
                if not self.project.paused:
                    self.follow_visitors()
                    if not self._visitor_is_busy():
                        self.top_up()
            except Exception:
                log.exception("The simulated crowd could not take its turn")
                self.stopping.wait(LULL.total_seconds())
        connection.close()

    def follow_visitors(self) -> None:
        answered = Answer.objects.filter(member__in=self.visitors).values("question__topic")
        repeated = Q(sheet__run__number__gt=0)
        self.settle(Q(topic__in=answered) | Q(author__in=self.visitors) | repeated)

    def _visitor_is_busy(self) -> bool:
        """Later stages are handed out first, so topping them up at once would keep a visitor from drawing."""
        leases = Assignment.objects.filter(member__in=self.visitors, state=Assignment.State.LEASED)
        lately = Answer.objects.filter(member__in=self.visitors, created_at__gt=timezone.now() - LULL)
        return leases.exists() and lately.exists()

    def top_up(self) -> bool:
        """Bring one generated image to a stage that has run out. Returns whether it did."""
        empty = {offer.stage for member in self.visitors for offer in offers(member) if not offer.waiting}
        self.tries = Counter({name: self.tries[name] for name in empty})
        # Only the lead sends masks on to the stages beyond the workflow's own.
        own = WORKFLOWS[self.project.workflow]
        wanting = [name for name in own if name in empty and self.tries[name] < MOST_TRIES]
        if not wanting or not (spare := self.spare_sheets().last()):
            return False
        self.tries[wanting[0]] += 1
        self.bring([spare], wanting[0])
        return True

    def spare_sheets(self) -> QuerySet[Sheet]:
        sheets = self.project.sheets.filter(image__in=self.generated, status=Sheet.Status.SPOTTING)
        past_the_start = Question.objects.filter(project=self.project).exclude(
            stage=self.project.stage_names[0]
        )
        return sheets.exclude(questions__leased__gt=0).exclude(questions__in=past_the_start).order_by("id")

    def bring(self, sheets: Sequence[Sheet], stage: str) -> None:
        """Do the work on these sheets that comes before a stage."""
        earlier = [name for name in STAGES if list(STAGES).index(name) < list(STAGES).index(stage)]
        self.settle(Q(sheet__in=sheets, stage__in=earlier))
        catch_up(self.project)

    def settle(self, which: Q) -> None:
        """Answer these questions, and any that then come to match, while anybody in the crowd may."""
        questions = self.project.questions.filter(which, state=Question.State.OPEN, leased__lt=F("wanted"))
        while not self.stopping.is_set() and (stages := set(questions.values_list("stage", flat=True))):
            turns = [
                self._answer(worker, stage, questions)
                for stage in STAGES
                if stage in stages
                for worker in self.random.sample(self.workers, len(self.workers))
            ]
            if not any(turns):
                return

    @transaction.atomic
    def _answer(self, worker: Worker, stage: str, questions: QuerySet[Question]) -> int:
        """Lease the worker these very questions, where the queue would give them the visitor's next ones."""
        member = self.project.members.filter(user=worker.user_id, active=True).first()
        if member is None:
            return 0
        barred = member.assignments.exclude(blocks=None).values("blocks")
        allowed = questions.filter(stage=stage).exclude(author=member).exclude(topic__in=barred)
        found = allowed.select_related("sheet__image").order_by("id")[:MOST_TASKS]
        chosen = list({question.topic: question for question in found}.values())
        if not chosen:
            return 0
        # Nothing is known of a photo that the lead has added.
        images = (question.sheet.image for question in chosen)
        self.scenes = {**{i.id: PhotoScene(i.name, i.width, i.height) for i in images}, **self.scenes}
        sql.save(lease(member, [(question, Assignment.Purpose.WORK) for question in chosen]))
        return self.turn(worker, stage, len(chosen))
