"""Commands that save an installation, and bring it back."""

from pathlib import Path
from typing import Annotated

import typer

from crowdmask.cli.common import (
    AsJson,
    count,
    load_django,
    progress_bar,
    report,
    start,
)

BackupFile = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a tar archive.")]


def backup(file: BackupFile, as_json: AsJson = False) -> None:
    """Save the database and the files in one archive. Work can go on meanwhile."""
    start()
    from crowdmask.backup.saving import back_up

    with progress_bar("Backing up") as on_progress:
        saved = back_up(file, on_progress)
    text = f"Saved {count(saved.rows, 'row')} and {count(saved.files, 'file')} in {file}."
    report(
        saved, text, as_json, [f"Storage has lost {name}, so the backup lacks it." for name in saved.missing]
    )


def restore(file: BackupFile, as_json: AsJson = False) -> None:
    """Fill an empty installation from a backup, on either kind of database."""
    load_django()
    from django.conf import settings

    from crowdmask.backup import restoring
    from crowdmask.home import locked

    with locked(settings.HOME / "migrate.lock"), progress_bar("Restoring") as on_progress:
        restored = restoring.restore(file, on_progress)
    text = (
        f"Restored {count(restored.rows, 'row')} and {count(restored.files, 'file')}, "
        f"as they were on {restored.made_at:%Y-%m-%d at %H:%M} UTC."
    )
    if not restored.same_key:
        text += (
            "\nCROWDMASK_SECRET_KEY is not the backup’s key, so participants’ return links will not work, "
            "and Prolific’s API tokens must be entered again."
        )
    report(restored, text, as_json)
