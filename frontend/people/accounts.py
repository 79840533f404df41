"""Accounts: the first lead, signing in, and tokens."""

from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from annotation.errors import InputError
from frontend.models import Attempt, FirstLead, Invitation, Link, Token, digest_of, new_secret
from pipeline import projects
from pipeline.models import Member, Project

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
LINK_LIFE = timedelta(days=7)
THROTTLE_MINUTES = 10
# Failed sign-ins allowed from one address in that time: for one name, and for all names together.
FAILURES_PER_NAME = 10
FAILURES_PER_ADDRESS = 200
# Tries at joining. A lecture hall may share one address.
JOINS_PER_ADDRESS = 300


class Throttled(InputError):
    pass


def setup_link() -> str | None:
    """The path at which to create the first lead, or None once that has been done."""
    return None if is_set_up() else reverse("setup", args=[_new_link(None)])


def sign_in_link(user: User) -> str:
    """A path that signs in as this user, as often as wanted, so that a demo's visitor can swap roles."""
    return reverse("enter", args=[_new_link(user)])


def _new_link(user: User | None) -> str:
    secret = new_secret()
    Link.objects.create(digest=digest_of(secret), user=user, expires_at=timezone.now() + LINK_LIFE)
    return secret


def links(secret: str) -> QuerySet[Link]:
    return Link.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())


def is_set_up() -> bool:
    return FirstLead.objects.exists()


def create_first_lead(name: str, password: str) -> User:
    """Also gives them the projects that were made on the command line beforehand."""
    hashed = make_password(password)
    with transaction.atomic():
        user = create_user(name, hashed)
        try:
            FirstLead.objects.create(user=user)
        except IntegrityError:
            raise InputError("This server has just been set up by someone else.") from None
        Link.objects.filter(user=None).delete()
        for project in Project.objects.exclude(members__role=Member.Role.LEAD):
            adopt(project)
    return user


def adopt(project: Project) -> None:
    """Give a project to the server's first lead. If there is none yet, they get it on arrival."""
    if first := FirstLead.objects.first():
        projects.join(project, first.user, Member.Role.LEAD)


def full_url(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def is_only_local(request: HttpRequest) -> bool:
    return not settings.PUBLIC_URL and request.get_host().startswith(LOOPBACK)


def invite_url(request: HttpRequest, invitation: Invitation) -> str:
    return full_url(request, reverse("join", args=[invitation.code]))


def lock(user: User) -> None:
    """Hold off other changes to what the account can reach, until the transaction ends."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


def create_user(name: str, hashed_password: str) -> User:
    taken = InputError(f"The name “{name}” is taken. Choose another, or sign in if it is yours.")
    if User.objects.filter(username__iexact=name).exists():
        raise taken
    try:
        return User.objects.create(username=name, password=hashed_password)
    except IntegrityError:
        raise taken from None


def _record_attempt(address: str, name: str) -> Attempt:
    """It is recorded before it is checked, so that those sent at once are all counted."""
    Attempt.objects.filter(made_at__lt=timezone.now() - timedelta(minutes=THROTTLE_MINUTES)).delete()
    return Attempt.objects.create(address=_network(address), name=name)


def _network(address: str) -> str:
    """An IPv6 subscriber has a whole /64, and could try from a new address each time."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))


def throttle_joining(request: HttpRequest) -> None:
    attempt = _record_attempt(request.META["REMOTE_ADDR"], "")
    if Attempt.objects.filter(address=attempt.address, name="").count() > JOINS_PER_ADDRESS:
        attempt.delete()
        raise Throttled(f"Too many people have joined from your network. Wait {THROTTLE_MINUTES} minutes.")


def check_password(name: str, password: str, address: str) -> User:
    known = User.objects.filter(username__iexact=name).values_list("username", flat=True).first()
    attempt = _record_attempt(address, known or name)
    from_address = Attempt.objects.filter(address=attempt.address).exclude(name="")
    for_name = from_address.filter(name__iexact=attempt.name)
    if for_name.count() > FAILURES_PER_NAME or from_address.count() > FAILURES_PER_ADDRESS:
        attempt.delete()
        raise Throttled(f"Too many wrong passwords. Try again in {THROTTLE_MINUTES} minutes.")
    user = authenticate(username=attempt.name, password=password)
    if not isinstance(user, User):
        raise InputError("That name and password do not match.")
    for_name.delete()
    return user


def create_token(user: User, name: str) -> str:
    """Returns the token itself, of which only a hash is kept."""
    secret = f"cm_{new_secret()}"
    Token.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret
