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
        help="Run only the tests that use the test database, and neither a browser nor the model.",
    )


def depends_on_database(item):
    uses_it = item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
    return uses_it and "model" not in item.fixturenames and not item.path.is_relative_to(BROWSER_TESTS)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        config.hook.pytest_deselected(items=[item for item in items if not depends_on_database(item)])
        items[:] = filter(depends_on_database, items)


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
