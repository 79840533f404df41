"""What commands share. Django and heavy libraries load inside a command, so that `--help` is instant."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from annotation.errors import InputError

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from pipeline.models import Project

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="The project's name.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes any free one.")]


def load_django() -> None:
    import django

    # The user may have this set for a Django project of their own.
    os.environ["DJANGO_SETTINGS_MODULE"] = "crowdmask.settings"
    django.setup()


def start() -> None:
    """Load Django, and create or update the database. Call it before importing any model."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from crowdmask.home import locked

    load_django()
    with locked(settings.HOME / "migrate.lock"):
        migrations = MigrationExecutor(connection)
        if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def project_named(name: str) -> "Project":
    from pipeline.models import Project

    if project := Project.objects.filter(name=name).first():
        return project
    names = Project.objects.order_by("-pk").values_list("name", flat=True)[:10]
    hint = f"The latest are: {', '.join(names)}." if names else "Make one with `crowdmask create`."
    raise InputError(f"There is no project named “{name}”. {hint}")


def user_named(name: str) -> "User":
    from django.contrib.auth.models import User

    if user := User.objects.filter(username__iexact=name).first():
        return user
    raise InputError(f"Nobody is named “{name}”.")


def finish_background_work(project: "Project") -> None:
    """No server may be up to do it. If one is, each job still runs only once."""
    from pipeline.tasks import catch_up

    catch_up(project)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function of (done, total). The bar goes to stderr, and only to a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def report(result: Any, text: str, as_json: bool, problems: Sequence[str] = ()) -> None:
    """Print a command's result. Any problems are listed on stderr, and make it exit with 1."""
    typer.echo(msgspec.json.encode(result) if as_json else text)
    for problem in problems:
        typer.echo(problem, err=True)
    if problems:
        raise typer.Exit(1)


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
