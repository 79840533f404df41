"""A page's numbers, worked out again row by row. It shares no code with the dashboard or the ledger.

A dashboard marks each number with `data-figure`. A digit outside such a mark fails the check.
"""

import re

import pytest

from tests.recount.charts import NAMES, check_chart
from tests.recount.counts import counts, unspotted
from tests.recount.outlook import outlook
from tests.recount.reading import compare, main_of, text_of
from tests.recount.rows import Rows

# The budget's reserve is a model of its own, which tests/pipeline/test_pay.py covers.
NOT_RECOUNTED = {"budget_note"}


def recount(project):
    """By `data-figure` name. Money is in whole units of the currency, and time in seconds."""
    return _figures(Rows(project))


def _figures(rows):
    so_far = counts(rows)
    return so_far | outlook(rows, so_far)


def check_dashboard(html, project):
    """Check the overview or a stage's page. Returns the names of its figures and the titles of its charts."""
    rows, main, checked = Rows(project), main_of(html), set()
    figures, stage = _figures(rows), NAMES.get(text_of(main.find(".//h1")))

    def expected(name):
        assert name in figures, f"The recount knows no figure named “{name}”"
        checked.add(name)
        return figures[name]

    def visit(node):
        name, kind = node.get("data-figure"), node.get("class")
        if "hidden" in node.attrib or node.tag == "time" or kind == "steps" or name in NOT_RECOUNTED:
            return
        if node.tag == "progress":
            _check_bar(node, expected)
        elif name:
            compare(name, text_of(node), expected(name))
        elif kind == "chart":
            checked.add(check_chart(node, rows, figures, stage))
        elif kind == "unspotted":
            assert [text_of(each) for each in node] == unspotted(rows)[:300]
        else:
            own = " ".join([node.text or "", *(child.tail or "" for child in node)])
            own = own.replace(rows.project.name, "")
            assert not re.search(r"\d", own), f"“{own.strip()}” has a number that no recount checks"
            for child in node:
                visit(child)

    visit(main)
    for judge in {name.partition(".")[0] for name in checked if ".round." in name}:
        assert {name for name in figures if name.startswith(f"{judge}.round.")} <= checked
    return checked


def _check_bar(bar, expected):
    match (name := bar.get("data-figure", "")).split("."):
        case ["images"]:
            ends = [expected("images_finished"), expected("images") or 1]
        case ["budget"]:
            ends = [expected("spent") * 1e6, expected("budget") * 1e6]
        case [stage, "settled"]:
            ends = [expected(name), expected(name) + expected(f"{stage}.questions_left") or 1]
        case _:
            raise AssertionError(f"The recount knows no bar named “{bar.get('aria-label')}”")
    assert [float(bar.get("value")), float(bar.get("max"))] == pytest.approx(ends, rel=1e-4), name
