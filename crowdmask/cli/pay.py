"""Rates, the budget and payouts."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import AsJson, ProjectName, project_named, report, start


def pay(
    name: ProjectName,
    per_hour: Annotated[str | None, typer.Option(help="Set the rate per active hour, such as 12.50.")] = None,
    per_answer: Annotated[
        list[str] | None, typer.Option(metavar="STAGE=AMOUNT", help="Set the rate per answer. Repeat it.")
    ] = None,
    budget: Annotated[str | None, typer.Option(help="Fees included, or “none”.")] = None,
    fee_percent: Annotated[str | None, typer.Option(help="A marketplace's fee, from now on.")] = None,
    wage_floor: Annotated[str | None, typer.Option(help="Warn under this much per hour.")] = None,
    currency: Annotated[str | None, typer.Option(help="A code such as USD.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a project's spending and wages, after any changes. A new rate replaces the whole of the last."""
    if any(not each.partition("=")[2] for each in per_answer or []):
        raise InputError("Give --per-answer as STAGE=AMOUNT, such as verify=0.02.")
    start()
    from django.db import transaction

    from pipeline.pay.changes import change_terms, set_rate
    from pipeline.pay.money import in_words
    from pipeline.pay.summary import summary

    project = project_named(name)
    given = {"budget": budget, "fee_percent": fee_percent, "wage_floor": wage_floor, "currency": currency}
    changes: dict[str, str | None] = {key: value for key, value in given.items() if value is not None}
    if budget and budget.lower() == "none":
        changes["budget"] = None
    with transaction.atomic():
        if per_hour is not None or per_answer:
            set_rate(project, per_hour, dict(each.split("=", 1) for each in per_answer or []))
        if changes:
            change_terms(project, **changes)
    now = summary(project)

    def money(amount: int) -> str:
        return in_words(amount, now.currency)

    lines = [
        f"Rate: {now.rate or 'unpaid'}",
        f"Spent with fees: {money(now.spent)}" + ("" if now.budget is None else f" of {money(now.budget)}"),
        f"Paid out: {money(now.paid)}. Owed: {money(now.owed)}.",
        *(
            f"  {each.stage}: {money(each.now)} an hour" + ", under the floor" * each.under_floor
            for each in now.stages
        ),
        f"Workers under the floor: {now.workers_under_floor}",
        *filter(None, [now.budget_note]),
    ]
    report(now, "\n".join(lines), as_json)


def payout(
    name: ProjectName,
    folder: Annotated[Path, typer.Argument(help="Where its CSV files go.")],
    number: Annotated[
        int | None, typer.Option(min=1, help="Write this earlier payout's files again.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Record all that is owed as paid, and write the files to pay it from."""
    start()
    from pipeline.pay import terms_of
    from pipeline.pay.money import in_words
    from pipeline.pay.payouts import pay_out, payout_files

    project = project_named(name)
    folder.mkdir(parents=True, exist_ok=True)
    made = project.payouts.filter(number=number).first() if number else pay_out(project)
    if not made:
        raise InputError(f"There is no payout {number}.")
    paths = []
    for file, text in payout_files(made).items():
        path = folder / file
        try:
            # Another project's payout may have the same number.
            if path.exists() and path.read_bytes() != text.encode():
                raise FileExistsError(0, "A different file is there")
            path.write_bytes(text.encode())
        except OSError as error:
            raise InputError(
                f"{path}: {error.strerror}. It is recorded: write it again with --number {made.number}."
            ) from error
        paths.append(str(path))
    heading = f"Payout {made.number}: {in_words(made.total, terms_of(project).currency)}"
    report(
        {"number": made.number, "total": made.total, "files": paths}, "\n".join([heading, *paths]), as_json
    )
