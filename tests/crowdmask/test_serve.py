import os
import signal
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest

from annotation.errors import InputError
from benchmarks.harness.services import wait_until
from crowdmask.server.addresses import network_address
from crowdmask.server.children import Child
from tests.crowdmask.conftest import is_alive
from tests.crowdmask.web import Visitor


def children_of(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def test_it_serves_safely_with_no_configuration(crowdmask):
    with crowdmask.serving() as server:
        visitor = Visitor(server.url)

        assert urlsplit(server.url).hostname == "127.0.0.1"
        assert visitor.api("schema/")["openapi"] == "3.1.0"
        assert visitor.open("/static/tokens.css").headers["Content-Type"].startswith("text/css")
        missing = visitor.open("/nothing-here/")
        assert missing.status == 404
        assert b"URLconf" not in missing.read()
        assert "default-src 'self'" in missing.headers["Content-Security-Policy"]
        assert visitor.open("/healthz", headers={"Host": "elsewhere.test"}).status == 400


def test_the_first_lead_is_made_once_and_can_get_back_in(crowdmask):
    crowdmask.run("create", "pets")
    with crowdmask.serving() as server:
        lead = Visitor(server.url)
        assert lead.sign_in(server.setup_link, "Ada")
        assert lead.open("/projects/1/").status == 200
        assert Visitor(server.url).open(server.setup_link).status == 404

        assert "too short" in crowdmask.run("reset-password", typed="abc\nabc\n", status=1).stderr
        assert crowdmask.json("reset-password", typed="another password\n" * 2) == {"name": "Ada"}
        assert lead.open("/api/ping/").status == 401

    with crowdmask.serving() as server:
        assert server.setup_link is None
        assert Visitor(server.url).sign_in("/login/", "Ada", "another password")


def test_on_an_office_network_links_carry_the_machines_address(crowdmask):
    crowdmask.run("create", "pets")
    with crowdmask.serving("--host", "0.0.0.0") as server:
        port = urlsplit(server.url).port
        lead = Visitor(f"http://127.0.0.1:{port}")
        assert lead.sign_in(urlsplit(server.setup_link).path, "Ada")

        link = crowdmask.json("invite", "pets")["link"]

        assert link.startswith(f"http://{network_address()}:{port}/")
        assert link in str(lead.api("projects/1/invitations/"))
        assert lead.open("/healthz", headers={"Host": f"adas-laptop.test:{port}"}).status == 200


def test_idle_and_slow_connections_hold_nobody_up(crowdmask):
    crowdmask.environment["WEB_CONCURRENCY"] = "1"
    with crowdmask.serving() as server, ExitStack() as connections:
        address = "127.0.0.1", urlsplit(server.url).port
        # Were each to hold a thread for gunicorn's usual five seconds, the request would time out.
        opened = [connections.enter_context(socket.create_connection(address)) for _ in range(150)]
        for slow in opened[:3]:
            slow.sendall(b"GET /healthz HTTP/1.1\r\n")

        assert Visitor(server.url).open("/healthz").status == 200


def test_a_port_in_use_is_explained(crowdmask):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

        assert f"Port {port} is in use" in crowdmask.run("serve", "--port", port, status=1).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_however_it_is_stopped_nothing_is_left_running(crowdmask, stop):
    with crowdmask.serving() as server:
        children = children_of(server)
        assert len(children) >= 3

        server.process.send_signal(stop)

        assert server.process.wait() == (-stop if stop == signal.SIGKILL else 0)
        wait_until(lambda: not any(map(is_alive, children)), "the children to stop")
    assert crowdmask.log == ""


def test_children_that_die_are_restarted(crowdmask):
    with crowdmask.serving() as server:
        before = children_of(server)
        parent = psutil.Process(server.process.pid)

        for child in parent.children():
            child.kill()

        wait_until(lambda: not any(map(is_alive, before)) and len(parent.children()) == 3, "new children")
        assert Visitor(server.url).open("/healthz").status == 200


def test_a_child_of_a_server_that_has_answered_is_never_given_up(monkeypatch):
    monkeypatch.setattr("crowdmask.server.children.PAUSE_SECONDS", 0)
    child = Child("web server", "no_such_module", os.environ)
    child.never_give_up = True

    wait_until(lambda: child.keep_running() or len(child.starts) > 6, "many restarts")

    assert child.process.wait() == 1


def test_a_child_that_keeps_dying_is_given_up():
    child = Child("web server", "no_such_module", os.environ)

    with pytest.raises(InputError, match="web server keeps stopping"):
        wait_until(child.keep_running, "the child to be given up")
