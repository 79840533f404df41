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
# In the order of `--help`.
COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    serve.serve,
    services.migrate,
    services.setup_link,
    services.web,
    services.worker,
    services.beat,
    assist.assist,
    projects.create,
    projects.add_images,
    vocabulary.add_vocabulary,
    vocabulary.merge_category,
    vocabulary.retire_category,
    vocabulary.wordnet,
    vocabulary.survey,
    importing.add_annotations,
    status.status,
    projects.export,
    release.release,
    release.releases,
    release.fetch_release,
    evaluate.evaluate,
    evaluate.subsample_ap,
    evaluate.merge_panoptic,
    evaluate.difficult_images,
    report.report,
    pay.pay,
    pay.payout,
    simulate.simulate,
    projects.audit,
    backup.backup,
    backup.restore,
    privacy.anonymise,
    privacy.delete,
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
