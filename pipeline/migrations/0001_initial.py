import uuid
from decimal import Decimal

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import pipeline.models.releases
import pipeline.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("lead", "Lead"), ("worker", "Worker")], default="worker", max_length=10
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                ("works", models.BooleanField(default=True)),
                ("cursors", models.JSONField(default=dict)),
                ("routes", models.JSONField(default=dict)),
                ("qualified", models.JSONField(default=list)),
                ("gold_owed", models.JSONField(default=dict)),
                ("in_study", models.BooleanField(db_default=False, default=False)),
                ("revoked", models.BooleanField(default=False)),
                ("joined_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dismissal",
            fields=[
                (
                    "instance",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="dismissal",
                        serialize=False,
                        to="annotation.instance",
                    ),
                ),
                ("last_mask", models.PositiveBigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=20)),
                ("key", models.CharField(max_length=60)),
                ("round", models.PositiveIntegerField(default=1)),
                ("topic", models.UUIDField(default=uuid.uuid4)),
                ("for_leads", models.BooleanField(default=False)),
                ("contested", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("flagged", "Flagged"),
                            ("settled", "Settled"),
                            ("withdrawn", "Withdrawn"),
                            ("gold", "Gold"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("wanted", models.PositiveSmallIntegerField(default=1)),
                ("leased", models.PositiveSmallIntegerField(default=0)),
                ("counted", models.PositiveSmallIntegerField(default=0)),
                ("outcome", models.CharField(blank=True, max_length=20)),
                ("decision", models.JSONField(null=True)),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("settled_at", models.DateTimeField(null=True)),
                ("tallied", models.BooleanField(default=False)),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="pipeline.member",
                    ),
                ),
                (
                    "category",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.category",
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.instance",
                    ),
                ),
                (
                    "mask",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.mask",
                    ),
                ),
                (
                    "pair",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="questions",
                        to="annotation.pair",
                    ),
                ),
                (
                    "sheet",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="annotation.sheet",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("participant_id", models.CharField(db_index=True, max_length=100)),
                ("consent", models.TextField()),
                ("consented_at", models.DateTimeField(auto_now_add=True)),
                ("amount", models.PositiveIntegerField()),
                (
                    "unit",
                    models.CharField(
                        choices=[("minutes", "active minutes"), ("answers", "answers")], max_length=10
                    ),
                ),
                ("base_reward", models.PositiveBigIntegerField()),
                ("head_start", models.FloatField(default=0)),
                ("waiting_since", models.DateTimeField(null=True)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("finished", "Finished"),
                            ("no_work", "Work ran out"),
                            ("screened_out", "Screened out"),
                            ("declined", "Declined consent"),
                            ("left", "Left for a later study"),
                        ],
                        max_length=20,
                    ),
                ),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participations",
                        to="pipeline.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                (
                    "image",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="placement",
                        serialize=False,
                        to="annotation.image",
                    ),
                ),
                ("split", models.CharField(max_length=5)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "dataset_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="annotation.dataset",
                    ),
                ),
                ("workflow", models.CharField(default="lvis", max_length=20)),
                ("rules_name", models.CharField(max_length=20)),
                ("thresholds", models.JSONField(default=dict)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("paused", models.BooleanField(default=False)),
                ("positive_rates", models.JSONField(default=dict)),
                ("gold_stages", models.JSONField(default=list)),
                ("completes_masks", models.BooleanField(default=False)),
                ("surveying", models.BooleanField(default=False)),
                ("vocabulary_changes", models.PositiveIntegerField(default=0)),
            ],
            bases=("annotation.dataset",),
        ),
        migrations.CreateModel(
            name="Retirement",
            fields=[
                (
                    "category",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.category",
                    ),
                ),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("gold", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                ("answers", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("earned", models.PositiveBigIntegerField(default=0)),
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="account",
                        serialize=False,
                        to="pipeline.member",
                    ),
                ),
                ("last_answer", models.PositiveBigIntegerField(default=0)),
                ("busy_until", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pseudonym",
            fields=[
                (
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="pseudonym",
                        serialize=False,
                        to="pipeline.member",
                    ),
                ),
                ("name", models.CharField(default=pipeline.models.releases.random_pseudonym, max_length=10)),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("leased", "Leased"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                            ("flagged", "Flagged"),
                            ("expired", "Expired"),
                        ],
                        default="leased",
                        max_length=10,
                    ),
                ),
                ("blocks", models.UUIDField(null=True)),
                ("category_shown", models.PositiveBigIntegerField(null=True)),
                ("answers_shown", models.PositiveSmallIntegerField(default=0)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("work", "Work"),
                            ("training", "Training"),
                            ("qualifying", "Qualifying"),
                            ("check", "Check"),
                        ],
                        default="work",
                        max_length=10,
                    ),
                ),
                ("to_tally", models.BooleanField(default=False)),
                ("note", models.CharField(blank=True, max_length=500)),
                ("leased_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="pipeline.member",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="pipeline.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Waiver",
            fields=[
                (
                    "question",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="waiver",
                        serialize=False,
                        to="pipeline.question",
                    ),
                ),
                (
                    "exposure",
                    models.PositiveSmallIntegerField(choices=[(0, "None"), (1, "Saw"), (2, "Made")]),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.JSONField()),
                ("counted", models.BooleanField()),
                ("weight", models.FloatField(default=0)),
                ("right", models.BooleanField(null=True)),
                ("revoked", models.BooleanField(default=False)),
                ("seconds", models.FloatField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="pipeline.member",
                    ),
                ),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answer",
                        to="pipeline.assignment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="pipeline.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Share",
            fields=[
                (
                    "participation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="share",
                        serialize=False,
                        to="pipeline.participation",
                    ),
                ),
                ("earned", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="PastStanding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=20)),
                ("day", models.DateField()),
                ("accuracy", models.FloatField()),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="past_standings",
                        to="pipeline.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("key", models.CharField(max_length=100)),
                ("total", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payouts",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("amount", models.PositiveBigIntegerField()),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payments",
                        to="pipeline.member",
                    ),
                ),
                (
                    "participation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payments",
                        to="pipeline.participation",
                    ),
                ),
                (
                    "payout",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payments",
                        to="pipeline.payout",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Terms",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="terms",
                        serialize=False,
                        to="pipeline.project",
                    ),
                ),
                ("currency", models.CharField(default="USD", max_length=3)),
                ("budget", models.PositiveBigIntegerField(null=True)),
                ("wage_floor", models.PositiveBigIntegerField(default=8000000)),
                ("fee_percent", models.DecimalField(decimal_places=2, default=Decimal("0"), max_digits=5)),
                ("earlier_pay", models.PositiveBigIntegerField(default=0)),
                ("earlier_cost", models.PositiveBigIntegerField(default=0)),
                ("negatives_held", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="question",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="questions",
                to="pipeline.project",
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="members",
                to="pipeline.project",
            ),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=30)),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("due", "Due"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="due",
                        max_length=10,
                    ),
                ),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("run_after", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Hour",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("earned", models.PositiveBigIntegerField(default=0)),
                ("stage", models.CharField(max_length=20)),
                ("start", models.DateTimeField()),
                ("gold", models.PositiveIntegerField(default=0)),
                ("gold_right", models.PositiveIntegerField(default=0)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hours",
                        to="pipeline.member",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hours",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Figure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("value", models.JSONField(null=True)),
                ("counted_at", models.DateTimeField(null=True)),
                ("good_until", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="figures",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=20)),
                ("pause", models.PositiveIntegerField(null=True)),
                ("words", models.CharField(max_length=500)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("upheld", "Upheld"), ("declined", "Declined")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("reply", models.CharField(blank=True, max_length=500)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contest",
                        to="pipeline.assignment",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contests",
                        to="pipeline.member",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="contests",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditSample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                ("drawn_at", models.DateTimeField(null=True)),
                ("population", models.PositiveIntegerField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_samples",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Act",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("act", models.CharField(max_length=40)),
                ("what", models.CharField(blank=True, max_length=500)),
                ("why", models.CharField(blank=True, max_length=500)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "image",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="acts",
                        to="annotation.image",
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="acts",
                        to="annotation.instance",
                    ),
                ),
                (
                    "lead",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "mask",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="acts",
                        to="annotation.mask",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="acts",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("key", models.TextField()),
                ("x", models.FloatField()),
                ("y", models.FloatField()),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("taken", "Taken"), ("dismissed", "Dismissed")],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.image"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="pipeline.member",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("per_hour", models.PositiveBigIntegerField(default=0)),
                ("per_answer", models.JSONField(default=dict)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rates",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("job", models.UUIDField(null=True, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("simulated", models.BooleanField(default=False)),
                ("formats", models.JSONField(default=list)),
                ("shares", models.JSONField(default=dict)),
                ("splits", models.JSONField(default=dict)),
                ("masks", models.PositiveIntegerField(default=0)),
                ("changes", models.JSONField(default=dict)),
                ("manifests", models.JSONField(default=dict)),
                ("sections", models.JSONField(default=list)),
                ("datasheet", models.TextField(blank=True)),
                ("archives", models.JSONField(default=list)),
                ("ledger", models.CharField(blank=True, max_length=200)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="releases",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RoleChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="role_changes",
                        to="pipeline.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "sheet",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="run",
                        serialize=False,
                        to="annotation.sheet",
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("categories", models.JSONField(null=True)),
                ("measured", models.BooleanField(default=False)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="annotation.image",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.CharField(max_length=20)),
                ("tally", models.JSONField(default=dict)),
                ("accuracy", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("trusted", models.BooleanField(default=False)),
                ("pause_reason", models.CharField(blank=True, max_length=500)),
                ("paused_by_lead", models.BooleanField(default=False)),
                ("pauses_lifted", models.PositiveIntegerField(db_default=0, default=0)),
                ("latest_drawn", models.JSONField(default=list)),
                ("unpublished", models.JSONField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="standings",
                        to="pipeline.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("prolific_lookup", "Prolific, by look-up"),
                            ("prolific_signed", "Prolific, by signed link"),
                            ("generic", "Another marketplace"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "link_code",
                    models.CharField(
                        default=pipeline.models.studies.new_link_code, max_length=64, unique=True
                    ),
                ),
                ("open", models.BooleanField(default=True)),
                ("consent", models.TextField(max_length=20000)),
                ("amount", models.PositiveIntegerField(default=20)),
                (
                    "unit",
                    models.CharField(
                        choices=[("minutes", "active minutes"), ("answers", "answers")],
                        default="minutes",
                        max_length=10,
                    ),
                ),
                ("longest_wait_minutes", models.PositiveIntegerField(default=3)),
                ("base_reward", models.PositiveBigIntegerField(default=0)),
                ("codes", models.JSONField(default=dict)),
                ("id_parameter", models.CharField(default="id", max_length=50)),
                ("return_url", models.CharField(blank=True, max_length=500)),
                ("prolific_study", models.CharField(blank=True, max_length=24)),
                ("prolific_workspace", models.CharField(blank=True, max_length=24)),
                ("api_token", models.CharField(blank=True, max_length=500)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="studies",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="participation",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participations",
                to="pipeline.study",
            ),
        ),
        migrations.CreateModel(
            name="Surveyed",
            fields=[
                (
                    "sheet",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="surveyed",
                        serialize=False,
                        to="annotation.sheet",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="surveyed",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditedMask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.PositiveIntegerField()),
                ("category", models.CharField(max_length=200)),
                ("segmentation", models.JSONField()),
                ("good", models.BooleanField(null=True)),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.image"
                    ),
                ),
                (
                    "mask",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.mask",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="masks",
                        to="pipeline.auditsample",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("sample", "place"), name="one_mask_per_place")
                ],
            },
        ),
        migrations.CreateModel(
            name="Gold",
            fields=[
                (
                    "question",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="gold",
                        serialize=False,
                        to="pipeline.question",
                    ),
                ),
                ("stage", models.CharField(max_length=20)),
                (
                    "source",
                    models.CharField(
                        choices=[("file", "File"), ("lead", "Lead"), ("promoted", "Promoted")], max_length=10
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("active", "Active"), ("suspect", "Suspect"), ("retired", "Retired")],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("view", models.JSONField()),
                ("solution", models.JSONField()),
                ("key", models.JSONField()),
                ("shuffle", models.FloatField()),
                ("passed", models.PositiveIntegerField(default=0)),
                ("failed", models.PositiveIntegerField(default=0)),
                ("flag", models.CharField(blank=True, max_length=500)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold",
                        to="pipeline.project",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["member", "state"], name="assignments_by_member"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("state", "leased")), fields=["expires_at"], name="live_leases"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("to_tally", True)), fields=["member"], name="gold_to_tally"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("purpose", "work"), _negated=True),
                fields=["member", "purpose"],
                name="gold_by_member",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(condition=models.Q(("state", "flagged")), fields=["question"], name="flags"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("member", "blocks"), name="one_turn_per_topic"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["member", "id"], name="answers_by_member"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(
                    ("content__stage", "segment"), ("content__stage", "scene"), _connector="OR"
                ),
                fields=["member", "question"],
                name="drawings_by_member",
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("counted", True)),
                fields=("question", "member"),
                name="one_counted_answer",
            ),
        ),
        migrations.AddConstraint(
            model_name="paststanding",
            constraint=models.UniqueConstraint(
                fields=("member", "day", "stage"), name="one_standing_per_day"
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                condition=models.Q(("leased__lt", models.F("wanted")), ("state", "open")),
                fields=["project", "stage", "for_leads", "sheet", "id"],
                name="claimable_questions",
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                condition=models.Q(("leased__lt", models.F("wanted")), ("state", "open")),
                fields=["category", "stage", "for_leads", "sheet", "id"],
                name="claimable_by_category",
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["project", "state", "stage"], name="questions_by_state"),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                condition=models.Q(("contested", True), ("state", "open")),
                fields=["project", "stage"],
                name="contested_questions",
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                condition=models.Q(("state", "settled"), ("tallied", False)),
                fields=["project", "id"],
                name="questions_to_tally",
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                condition=models.Q(("contested", True), ("stage", "verify")),
                fields=["project", "sheet"],
                name="split_votes",
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                fields=("sheet", "stage", "key"), name="one_question_per_subject"
            ),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("state", "settled"), _negated=True),
                    models.Q(("outcome", ""), _negated=True),
                    _connector="OR",
                ),
                name="settled_with_an_outcome",
            ),
        ),
        migrations.AddConstraint(
            model_name="payout",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_payout_per_number"),
        ),
        migrations.AddConstraint(
            model_name="payout",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_payout_per_key"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_member_per_user"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "run_after"], name="jobs_due"),
        ),
        migrations.AddIndex(
            model_name="hour",
            index=models.Index(fields=["project", "start"], name="hours_in_order"),
        ),
        migrations.AddConstraint(
            model_name="hour",
            constraint=models.UniqueConstraint(fields=("member", "start", "stage"), name="one_row_per_hour"),
        ),
        migrations.AddConstraint(
            model_name="figure",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_figure_per_name"),
        ),
        migrations.AddIndex(
            model_name="contest",
            index=models.Index(
                condition=models.Q(("state", "open")), fields=["project", "id"], name="open_contests"
            ),
        ),
        migrations.AddConstraint(
            model_name="contest",
            constraint=models.UniqueConstraint(
                fields=("member", "stage", "pause"), name="one_contest_per_pause"
            ),
        ),
        migrations.AddIndex(
            model_name="act",
            index=models.Index(fields=["project", "id"], name="acts_in_order"),
        ),
        migrations.AddConstraint(
            model_name="proposal",
            constraint=models.UniqueConstraint(
                fields=("member", "key", "image"), name="one_proposal_per_sighting"
            ),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_release_per_number"),
        ),
        migrations.AddConstraint(
            model_name="standing",
            constraint=models.UniqueConstraint(fields=("member", "stage"), name="one_standing_per_stage"),
        ),
        migrations.AddConstraint(
            model_name="participation",
            constraint=models.UniqueConstraint(fields=("study", "participant_id"), name="one_part_per_study"),
        ),
        migrations.AddIndex(
            model_name="gold",
            index=models.Index(
                condition=models.Q(("state", "active")),
                fields=["project", "stage", "shuffle"],
                name="gold_to_serve",
            ),
        ),
        migrations.AddIndex(
            model_name="gold",
            index=models.Index(fields=["project", "state"], name="gold_by_state"),
        ),
        migrations.AddIndex(
            model_name="gold",
            index=models.Index(
                condition=models.Q(
                    ("state", "suspect"), models.Q(("flag__gt", ""), ("state", "active")), _connector="OR"
                ),
                fields=["project", "question"],
                name="doubted_gold",
            ),
        ),
    ]
