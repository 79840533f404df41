"""The queue: questions, leases on them, and answers."""

import uuid

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from annotation.models import Category, Instance, Mask, Pair, Sheet
from pipeline.models.crew import Member, Project

# Of answers: those at the stages where people draw.
DRAWN = Q(content__stage="segment") | Q(content__stage="scene")


class Question(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        FLAGGED = "flagged"
        SETTLED = "settled"
        WITHDRAWN = "withdrawn"  # what it asked about has changed
        GOLD = "gold"

    UNSETTLED = (State.OPEN, State.FLAGGED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="questions", db_index=False)
    stage = models.CharField(max_length=20)
    # What it is about. The key names that subject and its version within the sheet and stage.
    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="questions", db_index=False)
    key = models.CharField(max_length=60)
    category = models.ForeignKey(Category, models.DO_NOTHING, null=True, related_name="+", db_index=False)
    # These are found through the sheet and have no index, so a constraint would make each delete a scan.
    pair = models.ForeignKey(
        Pair, models.DO_NOTHING, null=True, related_name="questions", db_index=False, db_constraint=False
    )
    instance = models.ForeignKey(
        Instance, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    mask = models.ForeignKey(
        Mask, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    round = models.PositiveIntegerField(default=1)

    # Nobody answers two questions that share a topic. It is the question's own unless a stage says otherwise.
    topic = models.UUIDField(default=uuid.uuid4)
    # Whose work is in question. They are not asked.
    author = models.ForeignKey(Member, models.DO_NOTHING, null=True, related_name="+", db_index=False)

    # A lead is annotating this image to make gold of it.
    for_leads = models.BooleanField(default=False)
    # Its votes are split, it is a redraw, or one answer decides it unchecked. Trusted workers get it.
    contested = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    # How many more answers are sure to be needed, how many leases are out, and how many answers count.
    wanted = models.PositiveSmallIntegerField(default=1)
    leased = models.PositiveSmallIntegerField(default=0)
    counted = models.PositiveSmallIntegerField(default=0)
    # The outcome, with the answers and thresholds behind it.
    outcome = models.CharField(max_length=20, blank=True)
    decision = models.JSONField(null=True)
    opened_at = models.DateTimeField(default=timezone.now)
    settled_at = models.DateTimeField(null=True)
    # Whether its votes have gone into their workers' standings.
    tallied = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sheet", "stage", "key"], name="one_question_per_subject"),
            models.CheckConstraint(
                condition=~Q(state="settled") | ~Q(outcome=""), name="settled_with_an_outcome"
            ),
        ]
        indexes = [
            models.Index(
                fields=["project", "stage", "for_leads", "sheet", "id"],
                condition=Q(state="open", leased__lt=F("wanted")),
                name="claimable_questions",
            ),
            models.Index(
                fields=["category", "stage", "for_leads", "sheet", "id"],
                condition=Q(state="open", leased__lt=F("wanted")),
                name="claimable_by_category",
            ),
            models.Index(fields=["project", "state", "stage"], name="questions_by_state"),
            models.Index(
                fields=["project", "state"], condition=Q(for_leads=True), name="questions_for_leads"
            ),
            models.Index(
                fields=["project", "stage"],
                condition=Q(state="open", contested=True),
                name="contested_questions",
            ),
            models.Index(
                fields=["project", "id"],
                condition=Q(state="settled", tallied=False),
                name="questions_to_tally",
            ),
            models.Index(
                fields=["project", "sheet"], condition=Q(stage="verify", contested=True), name="split_votes"
            ),
        ]


class Assignment(models.Model):
    """One worker's lease on a question. Its random id is all that the worker learns of either."""

    class State(models.TextChoices):
        LEASED = "leased"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        FLAGGED = "flagged"
        EXPIRED = "expired"

    class Purpose(models.TextChoices):
        WORK = "work"
        TRAINING = "training"
        QUALIFYING = "qualifying"
        CHECK = "check"  # gold among real work

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    question = models.ForeignKey(Question, models.CASCADE, related_name="assignments")
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    # The question's topic, for as long as this assignment keeps the worker from being given it again.
    blocks = models.UUIDField(null=True)
    # The category that the worker was shown. A merge can change the question's.
    category_shown = models.PositiveBigIntegerField(null=True)
    # How many counted answers the question had then.
    answers_shown = models.PositiveSmallIntegerField(default=0)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.WORK)
    # A marked gold answer that has not yet gone into the worker's standing.
    to_tally = models.BooleanField(default=False)
    note = models.CharField(max_length=500, blank=True)
    leased_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "blocks"], name="one_turn_per_topic")]
        indexes = [
            models.Index(fields=["member", "state"], name="assignments_by_member"),
            models.Index(fields=["expires_at"], condition=Q(state="leased"), name="live_leases"),
            models.Index(fields=["member"], condition=Q(to_tally=True), name="gold_to_tally"),
            models.Index(fields=["member", "purpose"], condition=~Q(purpose="work"), name="gold_by_member"),
            models.Index(fields=["question"], condition=Q(state="flagged"), name="flags"),
        ]


class Answer(models.Model):
    """What a worker sent. It is never edited or deleted, only revoked."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="answer")
    question = models.ForeignKey(Question, models.CASCADE, related_name="answers")
    member = models.ForeignKey(Member, models.CASCADE, related_name="answers", db_index=False)
    content = models.JSONField()
    # False for an answer that came too late to matter, was to gold, or is revoked. It is credited even so.
    counted = models.BooleanField()
    weight = models.FloatField(default=0)
    # For gold only.
    right = models.BooleanField(null=True)
    revoked = models.BooleanField(default=False)
    seconds = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question", "member"], condition=Q(counted=True), name="one_counted_answer"
            )
        ]
        indexes = [
            models.Index(fields=["member", "id"], name="answers_by_member"),
            models.Index(fields=["member", "question"], condition=DRAWN, name="drawings_by_member"),
        ]
