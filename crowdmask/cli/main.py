"""The list of commands, and how they fail."""

import sys
from collections.abc import Callable

import msgspec
import typer

from annotation.errors import InputError
from crowdmask.cli import (
    assist,
    backup,
    demo,
    evaluate,
    importing,
    pay,
    people,
    projects,
    release,
    report,
    serve,
    services,
    simulate,
    status,
    vocabulary,
)

app = typer.Typer(
    help="Crowdsource segmentation datasets: LVIS, COCO, COCOA, panoptic, YOLO and saliency files.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    serve.serve,
    *services.COMMANDS,
    assist.assist,
    projects.create,
    projects.add_images,
    *vocabulary.COMMANDS,
    *importing.COMMANDS,
    status.status,
    projects.export,
    *release.COMMANDS,
    *evaluate.COMMANDS,
    *report.COMMANDS,
    *pay.COMMANDS,
    simulate.simulate,
    projects.audit,
    *backup.COMMANDS,
    people.invite,
    people.reset_password,
)
for command in COMMANDS:
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="crowdmask")
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        if "--json" in sys.argv:
            typer.echo(msgspec.json.encode({"error": message}))
        sys.exit(message)


def explain(error: Exception) -> str | None:
    """What to tell the user. None for a bug, whose traceback is worth having."""
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    match error:
        case InputError():
            return str(error)
        case OSError():
            return f"{error.filename}: {error.strerror}" if error.filename else str(error)
        case ImproperlyConfigured():
            return f"Crowdmask is set up wrongly: {error}"
        case DatabaseError():
            return f"The database could not be used: {str(error).strip()}"
    return None
