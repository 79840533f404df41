"""The numbers in a page's HTML, each as the range of values that could have been written that way."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from django.utils import timezone

VOID = {"br", "hr", "img", "input", "link", "meta"}
MINUTE, HOUR, DAY = 60, 3600, 86400
UNITS = {None: 1, "%": 0.01, " s": 1, " min": MINUTE, " h": HOUR}
SPANS = {"minute": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
SPAN = rf"(\d+)\xa0({'|'.join(SPANS)})s?"
NUMBER = re.compile(
    r"(?P<date>^Today$|\d+ [A-Z][a-z]{2} \d{4})"
    rf"|(?P<span>{SPAN}(, {SPAN})?)"
    rf"|needs (?P<word>{'|'.join(WORDS)}) more"
    r"|(?P<money>\$)?(?P<digits>\d+(,\d{3})*(\.(?P<decimals>\d+))?)(?P<unit>%| (s|min|h)\b)?"
)


@dataclass(eq=False)
class Between:
    low: float
    high: float

    def __eq__(self, value):
        return value is not None and self.low <= value <= self.high


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        if tag not in VOID:
            self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def main_of(html):
    parser = Parser()
    parser.feed(html[html.index("<main") : html.index("</main>")] + "</main>")
    return parser.tree.close()


def text_of(node):
    return " ".join(node.itertext()).strip()


def numbers_in(text):
    return [None] if text == "–" else [_range_of(match) for match in NUMBER.finditer(text)]


def compare(name, text, expected):
    """`expected` is one number, or a list of all those in a sentence. Times are in seconds."""
    numbers = expected if isinstance(expected, list) else [expected]
    assert numbers_in(text) == numbers, f"{name} shows “{text}”, and the recount is {expected}"


def _range_of(match):
    # The clock moves between the page and its recount, so times get a minute's grace.
    if date := match["date"]:
        day = timezone.now() if date == "Today" else datetime.strptime(date, "%d %b %Y").replace(tzinfo=UTC)
        midnight = day.timestamp() // DAY * DAY
        return Between(midnight - MINUTE, midnight + DAY + MINUTE)
    if match["span"]:
        parts = re.findall(SPAN, match["span"])
        seconds = sum(int(count) * SPANS[unit] for count, unit in parts)
        return Between(seconds - MINUTE, seconds + SPANS[parts[-1][1]] + MINUTE)
    if match["word"]:
        return WORDS.index(match["word"]) + 1
    value, step = float(match["digits"].replace(",", "")), 10 ** -len(match["decimals"] or "")
    if match["money"]:
        # Money is rounded down, after each answer's pay was rounded to a millionth.
        return Between(value - 1e-4, value + step + 1e-4)
    scale = UNITS[match["unit"]]
    return Between((value - 0.501 * step) * scale, (value + 0.501 * step) * scale)
