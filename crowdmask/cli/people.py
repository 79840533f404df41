"""Commands that let people in."""

from typing import Annotated
from urllib.parse import urlsplit

import typer

from annotation.errors import InputError
from crowdmask.cli.common import AsJson, ProjectName, project_named, report, start, user_named


def invite(name: ProjectName, as_json: AsJson = False) -> None:
    """Print a link with which any number of people join a project as workers."""
    start()
    from django.urls import reverse

    from crowdmask.server.addresses import last_url
    from frontend.people.accounts import LOOPBACK

    invitations = project_named(name).invitations
    invitation = invitations.filter(
        label="Command line", role="worker", most_uses=None, expires_at=None
    ).first() or invitations.create(label="Command line")
    link = last_url() + reverse("join", args=[invitation.code])
    report({"link": link}, link, as_json)
    if urlsplit(link).netloc.startswith(LOOPBACK):
        typer.echo(
            "This link works on this computer only. For one that colleagues can open, "
            "start `crowdmask serve --host 0.0.0.0` and run this again.",
            err=True,
        )


def reset_password(
    name: Annotated[str | None, typer.Argument(help="Whose. By default, the server's first lead's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask for a new password for someone who is locked out, and sign them out everywhere."""
    start()
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from frontend.models import FirstLead
    from frontend.people import passwords

    if name is not None:
        user = user_named(name)
    elif first := FirstLead.objects.first():
        user = first.user
    else:
        raise InputError("There is no lead yet. `crowdmask serve` prints a link for creating one.")
    question = f"New password for {user.username}"
    password = typer.prompt(question, hide_input=True, confirmation_prompt=True, err=True)
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    passwords.reset_password(user, password)
    report({"name": user.username}, f"{user.username} can now sign in with that password.", as_json)
