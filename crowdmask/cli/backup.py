"""Commands that keep data safe, and that remove it for good."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import (
    AsJson,
    ProjectName,
    count,
    load_django,
    progress_bar,
    project_named,
    report,
    start,
)

BackupFile = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a tar archive.")]
EvenIfOwed = Annotated[bool, typer.Option("--even-if-owed", help="Go ahead although pay is still owed.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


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


def anonymise(
    name: Annotated[str, typer.Argument(help="The worker's user name.")],
    project: Annotated[str | None, typer.Option(help="Only in this project.")] = None,
    even_if_owed: EvenIfOwed = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Remove a worker's name and account for good. Their answers and totals stay."""
    start()
    from django.contrib.auth.models import User

    from frontend.people import privacy

    if (user := User.objects.filter(username__iexact=name).first()) is None:
        raise InputError(f"Nobody is named “{name}”.")
    member = None
    if project is not None and not (member := project_named(project).members.filter(user=user).first()):
        raise InputError(f"{user.username} is not in “{project}”.")
    if not yes:
        typer.confirm(f"Anonymise {user.username}? This cannot be undone.", abort=True, err=True)
    if member:
        done = [privacy.anonymise(member, even_if_owed=even_if_owed)]
    else:
        done = privacy.anonymise_everywhere(user, even_if_owed=even_if_owed)
    deleted = not done or done[-1].account_deleted
    lines = [
        f"Anonymised in {count(len(done), 'project')}.",
        *(f"{each.name} is still owed {each.owed}." for each in done if each.owed),
        "The account is deleted." if deleted else "The account stays, as it has another use.",
    ]
    report({"members": done, "account_deleted": deleted}, "\n".join(lines), as_json)


def delete(
    name: ProjectName, even_if_owed: EvenIfOwed = False, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Delete a project for good, with its answers, photos and releases."""
    start()
    from frontend.people import privacy
    from pipeline.background import jobs
    from pipeline.models import Job

    project = project_named(name)
    typed = name if yes else typer.prompt("This cannot be undone. Type the project’s name", err=True)
    privacy.delete_project(project, typed, even_if_owed=even_if_owed)
    with progress_bar("Deleting"):
        # No server may be up to do it.
        while Job.objects.filter(project=project.pk).exists():
            jobs.run_due(project)
            time.sleep(0.2)
    report({"deleted": name}, f"Deleted “{name}” and its files.", as_json)


COMMANDS: list[Callable[..., None]] = [backup, restore, anonymise, delete]
