from collections.abc import Callable
from functools import partial

from django.apps.registry import Apps
from django.db import migrations

from pipeline.database.sealing import seal, unseal


def convert(change: Callable[[str], str], apps: Apps, _editor: object) -> None:
    for study in apps.get_model("pipeline", "Study").objects.exclude(sealed_token=""):
        study.sealed_token = change(study.sealed_token)
        study.save(update_fields=["sealed_token"])


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0002_scenes_and_rewards")]

    operations = [migrations.RunPython(partial(convert, seal), partial(convert, unseal))]
