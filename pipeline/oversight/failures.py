"""A lead's decisions on an object that failed every round."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotation.errors import InputError
from annotation.models import Instance, Mask
from pipeline.models import Project
from pipeline.models.appeals import Dismissal
from pipeline.oversight import acts
from pipeline.oversight.log import log


def accept(project: Project, lead: User, instance: Instance) -> None:
    last = instance.masks.filter(status=Mask.Status.REJECTED, kind=Mask.Kind.VISIBLE).order_by("id").last()
    if last is None:
        raise InputError("Nobody outlined this object, so there is no mask to accept.")
    acts.accept(project, lead, [last.pk])


def requeue(project: Project, lead: User, instance: Instance) -> None:
    acts.requeue(project, lead, [instance.pk])


@transaction.atomic
def dismiss(project: Project, lead: User, instance: Instance) -> None:
    """It stays failed, so its pair stays not exhaustive."""
    Dismissal.objects.update_or_create(
        instance.masks.aggregate(last_mask=Max("id", default=0)), instance=instance
    )
    pair = instance.pair
    log(
        project,
        lead,
        "dismissed",
        what=pair.category.name,
        image_id=pair.sheet.image_id,
        instance_id=instance.pk,
    )


DECISIONS = {"accept": accept, "requeue": requeue, "dismiss": dismiss}
