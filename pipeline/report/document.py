"""A report as one HTML file that needs no server. Its bytes owe nothing to the clock."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from pipeline.report.sections import sections_of
from pipeline.report.values import Report

STYLES = ("tokens.css", *(f"console/{name}.css" for name in ("layout", "controls", "pages", "report")))


def html(report: Report, subtitle: str = "Dataset report") -> str:
    context = {
        "report": report,
        "subtitle": subtitle,
        "sections": sections_of(report),
        "styles": "".join(map(_static, STYLES)),
        "script": _static("built/charts.js"),
    }
    return render_to_string("report/file.html", context)


def _static(name: str) -> str:
    if not (path := finders.find(name)):
        raise FileNotFoundError(f"The static file {name} is missing. Build the client with `make`.")
    return Path(path).read_text(encoding="utf-8")
