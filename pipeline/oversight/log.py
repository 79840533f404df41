"""The record of what leads do."""

from django.contrib.auth.models import User

from pipeline.models import Project
from pipeline.models.oversight import Act

LONGEST = 500


def log(
    project: Project, lead: User, act: str, *, what: str = "", why: str = "", **subject: int | None
) -> Act:
    """`subject` is any of `image_id`, `instance_id` and `mask_id`. Call it in the act's own transaction."""
    return project.acts.create(lead=lead, act=act, what=what[:LONGEST], why=why[:LONGEST], **subject)
