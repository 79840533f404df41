"""The People page's table, and the Pay page's totals and tables, in a project with no marketplace."""

import math

from pipeline.models.pay import Payment
from pipeline.planning import expected_work
from tests.recount.charts import NAMES
from tests.recount.reading import compare, main_of, numbers_in, text_of
from tests.recount.rows import Rows, earned_by, ratio, seconds_of


def check_people(html, project):
    rows = Rows(project)
    table = _table(main_of(html), "Name")
    # A verdict stays on the record of whoever drew, even once their drawing is revoked.
    judged = [each for each in rows.questions if each.stage in ("verify", "review") and each.outcome]
    assert len(table) == len(rows.members)
    for member in rows.members:
        work = [each for each in rows.work if each.member == member]
        verdicts = [each.outcome for each in judged if each.author_id == member.id]
        cells = table[member.user.username]
        for standing in member.standings.all():
            title = next(title for title, name in NAMES.items() if name == standing.stage)
            _check_estimate(cells.pop(title), standing)
        expected = {
            "Answers": len(work),
            "Active hours": seconds_of(work) / 3600,
            "Work accepted": ratio(verdicts.count("accepted"), len(verdicts)),
        }
        _check(member.user.username, cells, expected | dict.fromkeys(NAMES))


def _check_estimate(text, standing):
    """It depends on the order of everybody's answers, so it is compared with the stored one."""
    if numbers_in(text) not in ([], [None]):
        compare(standing.stage, text, [standing.accuracy, standing.low * 100, standing.high])


def check_pay(html, project):
    rows, main = Rows(project), main_of(html)
    payments = list(Payment.objects.filter(member__project=project))
    workers, owed = _table(main, "Name"), []
    for member in {each.member for each in rows.work if each.member.role == "worker"}:
        work = [each for each in rows.work if each.member == member]
        paid = sum(each.amount for each in payments if each.member_id == member.id) / 1e6
        owed.append(math.floor((earned_by(work) - paid) * 100 + 1e-6) / 100)
        expected = {
            "Answers": len(work),
            "Active hours": seconds_of(work) / 3600,
            "Hourly wage": _wage(work),
            "Earned": earned_by(work),
            "Owed": owed[-1] + 0.005,
        }
        _check(member.user.username, workers.pop(member.user.username), expected)
    assert not workers
    assumed = expected_work(rows.project)
    for title, cells in _table(main, "Stage").items():
        work = rows.work_at(stage := NAMES[title])
        pace = seconds_of(work) / len(work) if seconds_of(work) >= 60 else assumed[stage].seconds_each
        expected = {
            "Seconds per answer": pace,
            "Hourly wage so far": _wage([each for each in work if each.member.role == "worker"]),
            "At this rate": rows.price(stage, 3600 / pace, 3600),
            "USD per answer": [],
        }
        _check(title, cells, expected)
    budget, creditors = rows.terms.budget, sum(map(bool, owed))
    cards = {text_of(card[0]): text_of(card[1]) for card in main.iterfind(".//dl/div")}
    expected = {
        "Spent, with fees": [earned_by(rows.work) * rows.with_fee, *([budget / 1e6] if budget else [])],
        "Cost per image": _per_image(rows, assumed) * rows.with_fee if rows.rates else [],
        "Paid out": sum(each.amount for each in payments) / 1e6 + 0.005,
        "Owed": [sum(owed) + 0.005, *[creditors] * bool(creditors)],
    }
    _check("Pay", cards, expected)


def _wage(work):
    return round(earned_by(work) * 3600 / seconds_of(work), 2) + 0.005 if seconds_of(work) >= 60 else None


def _per_image(rows, assumed):
    """All work at today's rate, with the planning model counting as three more images."""
    guess = measured = 0
    for stage, each in assumed.items():
        work = rows.work_at(stage)
        pace = (seconds_of(work) + each.seconds_each) / (len(work) + 1)
        guess += rows.price(stage, each.answers, each.answers * pace)
        measured += rows.price(stage, len(work), seconds_of(work))
    answered = {each.sheet_id for each in rows.questions if each.votes}
    images = sum(sheet.status == "finished" and sheet.id in answered for sheet in rows.sheets)
    return (measured + 3 * guess) / (images + 3) if images else guess


def _table(main, first_heading):
    """Each cell's text, by its row's name and then its column's."""
    for table in main.iter("table"):
        first, *columns = map(text_of, table.find("thead/tr"))
        if first == first_heading:
            return {
                text_of(name[0]): dict(zip(columns, map(text_of, cells), strict=True))
                for name, *cells in table.iterfind("tbody/tr")
            }
    return {}


def _check(whose, shown, expected):
    assert shown
    for name, text in shown.items():
        assert name in expected, f"The recount knows no “{name}”"
        compare(f"{whose}: {name}", text, expected[name])
