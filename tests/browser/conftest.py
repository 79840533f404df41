"""A real Chromium for pages served by pytest-django's `live_server`."""

import os

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.tools import find_chromium

PATIENCE_MS = 20_000
REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error(`The page broke ${event.violatedDirective} with ${event.blockedURI}`)));
"""


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(
            executable_path=find_chromium(),
            args=[f"--host-resolver-rules=MAP {settings.OFFICE_HOST} 127.0.0.1", "--no-proxy-server"],
        )


@pytest.fixture
def office_url(live_server):
    """The live server as a colleague sees it: over plain HTTP, and not a secure context."""
    return f"http://{settings.OFFICE_HOST}:{live_server.thread.port}"


@pytest.fixture
def new_page(browser, live_server, transactional_db):
    """Open a page as a new visitor. A script error or a breach of the security policy fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        defaults = {"base_url": live_server.url, "viewport": {"width": 1366, "height": 800}}
        context = browser.new_context(**defaults | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("weberror", lambda event: errors.append(event.error))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
