"""Where the server listens, and the address that people type to reach it."""

import errno
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil
from django.conf import settings

from annotation.errors import InputError

# Interfaces that lead to containers, virtual machines or a VPN, and seldom to a colleague.
VIRTUAL_INTERFACES = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "lx", "tun", "utun", "wg")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop the program that has it, or choose another with --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = network_address()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def network_address() -> str:
    """This machine's address on its network, read from its interfaces."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    candidates = [
        (name.startswith(VIRTUAL_INTERFACES), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not (ip_address(entry.address).is_loopback or ip_address(entry.address).is_link_local)
    ]
    return min(candidates, key=lambda candidate: candidate[0], default=(False, "127.0.0.1"))[1]


def answers(listener: socket.socket, url: str) -> bool:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "::1" if ":" in host else "127.0.0.1"
    try:
        with closing(HTTPConnection(host, port, timeout=2)) as connection:
            connection.request("GET", "/healthz", headers={"Host": urlsplit(url).netloc})
            status = connection.getresponse().status
    except (OSError, HTTPException):
        return False
    if status != 200:
        raise InputError(f"The web server started, but {url}/healthz answered with status {status}.")
    return True


def remember_url(url: str) -> None:
    (settings.HOME / "last-url").write_text(url)


def last_url() -> str:
    """Where links printed by other commands should point."""
    path = settings.HOME / "last-url"
    return settings.PUBLIC_URL or (path.read_text() if path.exists() else "http://127.0.0.1:8000")
