import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("simulated", models.BooleanField(default=False)),
                ("smallest_object", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Image",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="")),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("lossy", models.BooleanField(default=True)),
                ("publishable", models.BooleanField(default=True)),
                ("rendition_file", models.FileField(blank=True, max_length=200, upload_to="")),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("licence", models.CharField(blank=True, max_length=200)),
                ("credit", models.CharField(blank=True, max_length=500)),
                ("awaits", models.TextField(blank=True, db_default="", default="")),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="images",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Instance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("outlined", "Outlined"),
                            ("failed", "Failed"),
                            ("duplicate", "Duplicate"),
                            ("withdrawn", "Withdrawn"),
                            ("dropped", "Dropped"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("x", models.FloatField()),
                ("y", models.FloatField()),
                ("box", models.JSONField(null=True)),
                ("depth", models.PositiveIntegerField(null=True)),
                ("stuff", models.BooleanField(default=False)),
                ("ruled_through", models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("synset", models.CharField(blank=True, max_length=200)),
                ("synonyms", models.JSONField(default=list)),
                ("definition", models.TextField(blank=True)),
                ("notes", models.TextField(blank=True)),
                ("supercategory", models.CharField(blank=True, max_length=200)),
                ("stuff", models.BooleanField(default=False)),
                ("imported_id", models.BigIntegerField(null=True)),
                ("frequency", models.CharField(blank=True, max_length=1)),
                ("retired", models.BooleanField(default=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.category",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="categories",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "image",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="fingerprint",
                        serialize=False,
                        to="annotation.image",
                    ),
                ),
                ("pixels", models.BinaryField()),
                ("group", models.PositiveBigIntegerField(db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Mask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("visible", "Visible"), ("amodal", "Amodal")],
                        default="visible",
                        max_length=10,
                    ),
                ),
                ("round", models.PositiveSmallIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                            ("duplicate", "Duplicate"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("segmentation", models.JSONField()),
                ("area", models.FloatField()),
                ("bbox", models.JSONField()),
                ("crowd", models.BooleanField(default=False)),
                (
                    "assistance",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("picked", "Picked from the model’s outlines"),
                            ("refined", "Made with the model, refined by clicks"),
                            ("edited", "Made with the model, edited by hand"),
                        ],
                        db_default="",
                        default="",
                        max_length=10,
                    ),
                ),
                (
                    "instance",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="masks",
                        to="annotation.instance",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("spotted", "Spotted"),
                            ("sampled_out", "Sampled Out"),
                            ("marking", "Marking"),
                            ("confirmed", "Confirmed"),
                            ("refuted", "Refuted"),
                        ],
                        default="spotted",
                        max_length=12,
                    ),
                ),
                ("x", models.FloatField()),
                ("y", models.FloatField()),
                ("witnesses", models.PositiveSmallIntegerField(default=1)),
                ("exhaustive", models.BooleanField(null=True)),
                (
                    "category",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs",
                        to="annotation.category",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="instance",
            name="pair",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="instances", to="annotation.pair"
            ),
        ),
        migrations.CreateModel(
            name="Replica",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("exported", models.BooleanField(default=False)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replicas",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedEdge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lines", models.JSONField()),
                (
                    "farther",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.instance",
                    ),
                ),
                (
                    "nearer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.instance",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sheet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("spotting", "Spotting"),
                            ("outlining", "Outlining"),
                            ("finished", "Finished"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("searched_through", models.PositiveIntegerField(default=0)),
                ("layered", models.BooleanField(default=False)),
                ("imported", models.CharField(blank=True, max_length=16)),
                ("drafted", models.CharField(blank=True, db_default="", default="", max_length=16)),
                ("shuffle", models.FloatField()),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sheets",
                        to="annotation.image",
                    ),
                ),
                (
                    "replica",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sheets",
                        to="annotation.replica",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pair",
            name="sheet",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="pairs",
                to="annotation.sheet",
            ),
        ),
        migrations.CreateModel(
            name="Negative",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="negatives",
                        to="annotation.category",
                    ),
                ),
                (
                    "sheet",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="negatives",
                        to="annotation.sheet",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(fields=("dataset", "number"), name="one_category_per_number"),
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_category_per_name"),
        ),
        migrations.AddIndex(
            model_name="image",
            index=models.Index(
                condition=models.Q(("awaits", ""), _negated=True),
                fields=["dataset", "awaits"],
                name="awaited_photos",
            ),
        ),
        migrations.AddConstraint(
            model_name="image",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_image_per_name"),
        ),
        migrations.AddConstraint(
            model_name="image",
            constraint=models.UniqueConstraint(
                condition=models.Q(("sha256", ""), _negated=True),
                fields=("dataset", "sha256"),
                name="one_image_per_file",
            ),
        ),
        migrations.AddIndex(
            model_name="mask",
            index=models.Index(
                condition=models.Q(("status", "accepted"), _negated=True),
                fields=["status", "id"],
                name="unaccepted_masks",
            ),
        ),
        migrations.AddIndex(
            model_name="mask",
            index=models.Index(condition=models.Q(("round__gt", 1)), fields=["id"], name="redrawn_masks"),
        ),
        migrations.AddConstraint(
            model_name="mask",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "accepted")),
                fields=("instance", "kind"),
                name="one_accepted_mask",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("status", "failed")), fields=["id"], name="failed_instances"
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                condition=models.Q(("ruled_through__isnull", False)), fields=["id"], name="ruled_instances"
            ),
        ),
        migrations.AddConstraint(
            model_name="replica",
            constraint=models.UniqueConstraint(fields=("dataset", "name"), name="one_replica_per_name"),
        ),
        migrations.AddConstraint(
            model_name="replica",
            constraint=models.UniqueConstraint(
                condition=models.Q(("exported", True)), fields=("dataset",), name="one_exported_replica"
            ),
        ),
        migrations.AddConstraint(
            model_name="sharededge",
            constraint=models.UniqueConstraint(fields=("nearer", "farther"), name="one_edge_per_two_regions"),
        ),
        migrations.AddIndex(
            model_name="sheet",
            index=models.Index(fields=["replica", "status", "id"], name="sheets_by_status"),
        ),
        migrations.AddIndex(
            model_name="sheet",
            index=models.Index(fields=["replica", "shuffle"], name="sheets_shuffled"),
        ),
        migrations.AddConstraint(
            model_name="sheet",
            constraint=models.UniqueConstraint(fields=("replica", "image"), name="one_sheet_per_image"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["category", "sheet"], name="pairs_by_category"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("sheet", "category"), name="one_pair_per_category"),
        ),
        migrations.AddConstraint(
            model_name="negative",
            constraint=models.UniqueConstraint(
                fields=("sheet", "category"), name="one_negative_per_category"
            ),
        ),
    ]
