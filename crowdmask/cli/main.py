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
    privacy,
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
# As `--help` lists them.
COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Start": [demo.demo, serve.serve],
    "Set up a project": [
        projects.create,
        projects.add_images,
        vocabulary.add_vocabulary,
        importing.add_annotations,
        people.invite,
    ],
    "Run it": [status.status, pay.pay, pay.payout, simulate.simulate],
    "Get its results": [
        projects.export,
        release.release,
        release.releases,
        release.fetch_release,
        report.report,
    ],
    "Shape its vocabulary": [
        vocabulary.wordnet,
        vocabulary.survey,
        vocabulary.merge_category,
        vocabulary.retire_category,
    ],
    "Score predictions": [
        evaluate.evaluate,
        evaluate.subsample_ap,
        evaluate.merge_panoptic,
        evaluate.difficult_images,
    ],
    "Look after the server": [
        projects.audit,
        backup.backup,
        backup.restore,
        people.reset_password,
        privacy.anonymise,
        privacy.delete,
    ],
    "Run the parts of serve separately": [
        services.migrate,
        services.setup_link,
        services.web,
        services.worker,
        services.beat,
        assist.assist,
    ],
}
for heading, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=heading)(command)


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
