"""How the suite is run: which tests each database gets, and that none is skipped in CI."""

import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.assist"]

DATABASE_FIXTURES = {"db", "transactional_db", "django_db_setup"}
BROWSER_TESTS = Path(__file__).parent / "browser"


def pytest_addoption(parser):
    parser.addoption(
        "--database-only",
        action="store_true",
        help="Run one case of each test that uses the test database, and neither a browser nor the model.",
    )


def depends_on_database(item):
    uses_it = item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
    return uses_it and "model" not in item.fixturenames and not item.path.is_relative_to(BROWSER_TESTS)


def case_of(item):
    """A test's cases mostly send the same SQL, so the second database gets the first. It gets every race."""
    marker = item.get_closest_marker("django_db")
    races = "transactional_db" in item.fixturenames or (marker and marker.kwargs.get("transaction"))
    return item.nodeid if races else (item.path, item.originalname)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        kept = set({case_of(item): item for item in reversed(items) if depends_on_database(item)}.values())
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]


def fail_if_skipped(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))
