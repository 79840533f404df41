"""A dataset's photos and vocabulary, and what is known about them.

Replica > Sheet (one image) > Pair (one category) > Instance (one object) > Mask (one outline).
"""

from django.db import models
from django.db.models import Q

from annotation.fields import JSONText

# The replica that holds the sheets of images that a lead has left out.
LEFT_OUT = "left out"


class Dataset(models.Model):
    name = models.CharField(max_length=100, unique=True)
    simulated = models.BooleanField(default=False)
    # Objects whose longer side is under this many pixels are left without a mask.
    smallest_object = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)


def lock_dataset(dataset_id: int) -> None:
    """Until this transaction ends, make anyone else who adds images or categories wait."""
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset_id)


class Image(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="images")
    name = models.CharField(max_length=500)
    file = models.FileField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    # Whether the original came from a lossy format, so that its rendition may as well be a JPEG.
    lossy = models.BooleanField(default=True)
    # Whether the original can be published as it is: every reader sees the same pixels, and no location.
    publishable = models.BooleanField(default=True)
    # Set only once the file is whole, so that nobody is served half of one.
    rendition_file = models.FileField(max_length=200, blank=True)
    # The size of the upright image, which all coordinates refer to.
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    licence = models.CharField(max_length=200, blank=True)
    credit = models.CharField(max_length=500, blank=True)
    # While it has annotations and no photo: its name without folders or case, by which the photo finds it.
    awaits = models.TextField(blank=True, default="", db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name"], name="one_image_per_name"),
            models.UniqueConstraint(
                fields=["dataset", "sha256"], condition=~Q(sha256=""), name="one_image_per_file"
            ),
        ]
        indexes = [models.Index(fields=["dataset", "awaits"], condition=~Q(awaits=""), name="awaited_photos")]


class Fingerprint(models.Model):
    """A tiny copy of a photo, by which its near-duplicates are found."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="fingerprint")
    pixels = models.BinaryField()
    # The lowest image id among its near-duplicates and itself. Null if it has none.
    group = models.PositiveBigIntegerField(null=True, db_index=True)


class Category(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="categories")
    # Its id in exports: from 1, in order of arrival, never changed or reused.
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    synset = models.CharField(max_length=200, blank=True)
    synonyms = models.JSONField(default=list)
    definition = models.TextField(blank=True)
    # The lead's advice to workers. It is not exported.
    notes = models.TextField(blank=True)
    supercategory = models.CharField(max_length=200, blank=True)
    # Whether it is stuff, such as sky, which has no separate instances.
    stuff = models.BooleanField(default=False)
    # From the file that brought it: its id there, and its LVIS frequency (r, c or f).
    imported_id = models.BigIntegerField(null=True)
    frequency = models.CharField(max_length=1, blank=True)
    # Nobody is asked about it and it is not exported. Its work is kept, so it can be brought back.
    retired = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "number"], name="one_category_per_number"),
            models.UniqueConstraint(fields=["dataset", "name"], name="one_category_per_name"),
        ]


class Replica(models.Model):
    """One independent set of annotations. A dataset exports exactly one."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="replicas")
    name = models.CharField(max_length=50)
    exported = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "name"], name="one_replica_per_name"),
            models.UniqueConstraint(
                fields=["dataset"], condition=Q(exported=True), name="one_exported_replica"
            ),
        ]


class Sheet(models.Model):
    """One image in one replica. Everything annotated on the image hangs from it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SPOTTING = "spotting"
        OUTLINING = "outlining"
        FINISHED = "finished"

    replica = models.ForeignKey(Replica, models.CASCADE, related_name="sheets", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="sheets")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # The highest category number that people have looked for here. Later categories are unknown.
    searched_through = models.PositiveIntegerField(default=0)
    # Whether its instances have amodal masks and a depth order.
    layered = models.BooleanField(default=False)
    # If its annotations came from a file: a digest of them, by which a second import knows them.
    imported = models.CharField(max_length=16, blank=True)
    # The same, if they came as drafts. Their masks are pending, and are asked about once the sheet starts.
    drafted = models.CharField(max_length=16, blank=True, default="", db_default="")
    # When it was imported, if its file said nothing of a category that was retired then.
    passed_over_retired_at = models.DateTimeField(null=True)
    # A place in a fixed random order, from 0 to 1, so that samples are one index scan.
    shuffle = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["replica", "image"], name="one_sheet_per_image")]
        indexes = [
            models.Index(fields=["replica", "status", "id"], name="sheets_by_status"),
            models.Index(fields=["replica", "shuffle"], name="sheets_shuffled"),
            models.Index(
                fields=["replica"],
                condition=Q(status="finished", layered=False),
                name="finished_without_a_scene",
            ),
        ]


class Pair(models.Model):
    """A category that somebody spotted in an image."""

    class Status(models.TextChoices):
        SPOTTED = "spotted"  # and no more: too few found it, or spotting goes on
        SAMPLED_OUT = "sampled_out"
        MARKING = "marking"
        CONFIRMED = "confirmed"
        REFUTED = "refuted"

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="pairs", db_index=False)
    category = models.ForeignKey(Category, models.CASCADE, related_name="pairs", db_index=False)
    status = models.CharField(max_length=12, choices=Status, default=Status.SPOTTED)
    x = models.FloatField()
    y = models.FloatField()
    # How many independent searches saw it.
    witnesses = models.PositiveSmallIntegerField(default=1)
    # Whether every instance has an accepted mask. Null until that is decided.
    exhaustive = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sheet", "category"], name="one_pair_per_category")]
        indexes = [models.Index(fields=["category", "sheet"], name="pairs_by_category")]


class Instance(models.Model):
    """One object, known at first by a point on it."""

    class Status(models.TextChoices):
        PENDING = "pending"
        OUTLINED = "outlined"
        FAILED = "failed"  # it is there, but no outline was accepted
        DUPLICATE = "duplicate"
        WITHDRAWN = "withdrawn"  # the click that marked it was revoked
        DROPPED = "dropped"  # of another category, or too small

    pair = models.ForeignKey(Pair, models.CASCADE, related_name="instances")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    x = models.FloatField()
    y = models.FloatField()
    # x, y, width and height, where workers boxed the object instead of clicking it.
    box = models.JSONField(null=True)
    # On a layered sheet: its place from 1, the nearest, and whether it was marked as stuff.
    depth = models.PositiveIntegerField(null=True)
    stuff = models.BooleanField(default=False)
    # The last round that a lead's word covers. What the crowd said up to there no longer decides anything.
    ruled_through = models.PositiveSmallIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(status="failed"), name="failed_instances"),
            models.Index(fields=["id"], condition=Q(ruled_through__isnull=False), name="ruled_instances"),
        ]


class Mask(models.Model):
    """One outline of an instance. Only accepted masks are part of the dataset."""

    class Kind(models.TextChoices):
        VISIBLE = "visible"
        AMODAL = "amodal"

    class Status(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        DUPLICATE = "duplicate"
        WITHDRAWN = "withdrawn"

    class Assistance(models.TextChoices):
        PICKED = "picked", "Picked from the model’s outlines"
        REFINED = "refined", "Made with the model, refined by clicks"
        EDITED = "edited", "Made with the model, edited by hand"

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="masks")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.VISIBLE)
    # Which try at stage 3 it was. 0 for a mask that was imported, or came with a scene.
    round = models.PositiveSmallIntegerField(default=1)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    # As COCO writes it: flat rings, or RLE.
    segmentation = JSONText()
    area = models.FloatField()
    bbox = JSONText()
    # A pile too dense to separate, outlined as one region.
    crowd = models.BooleanField(default=False)
    # How a model helped to draw it. Empty if it was drawn by hand, or came from a file.
    assistance = models.CharField(max_length=10, choices=Assistance, blank=True, default="", db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["instance", "kind"], condition=Q(status="accepted"), name="one_accepted_mask"
            )
        ]
        indexes = [
            models.Index(fields=["status", "id"], condition=~Q(status="accepted"), name="unaccepted_masks"),
            models.Index(fields=["id"], condition=Q(round__gt=1), name="redrawn_masks"),
        ]

    @property
    def is_ruled(self) -> bool:
        return self.instance.ruled_through is not None and self.round <= self.instance.ruled_through


# `Mask.is_ruled`, for queries on masks or on questions about them.
RULED = Q(instance__ruled_through__isnull=False, round__lte=models.F("instance__ruled_through"))


class SharedEdge(models.Model):
    """A border where two regions merely touch, so that neither is its figure. It is stored once."""

    nearer = models.ForeignKey(Instance, models.CASCADE, related_name="+")
    farther = models.ForeignKey(Instance, models.CASCADE, related_name="+")
    # Flat x, y lines.
    lines = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["nearer", "farther"], name="one_edge_per_two_regions")]


class Negative(models.Model):
    """An image verified to hold no object of a category."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="negatives", db_index=False)
    category = models.ForeignKey(Category, models.CASCADE, related_name="negatives")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["sheet", "category"], name="one_negative_per_category")
        ]
