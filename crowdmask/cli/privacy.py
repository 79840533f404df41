"""Commands that remove a person or a project for good."""

import time
from typing import Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import (
    AsJson,
    ProjectName,
    count,
    progress_bar,
    project_named,
    report,
    start,
    user_named,
)

EvenIfOwed = Annotated[bool, typer.Option("--even-if-owed", help="Go ahead although pay is still owed.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def anonymise(
    name: Annotated[str, typer.Argument(help="The worker's user name.")],
    project: Annotated[str | None, typer.Option(help="Only in this project.")] = None,
    even_if_owed: EvenIfOwed = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Remove a worker's name and account for good. Their answers and totals stay."""
    start()
    from frontend.people import privacy

    user = user_named(name)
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
