"""A lead's changes to the terms and the rate. Amounts come in whole currency units."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from babel.numbers import is_currency
from django.db import transaction

from annotation.errors import InputError
from pipeline.models import Account, Project, Rate
from pipeline.models.pay import Terms
from pipeline.pay.budget import all_pay
from pipeline.pay.ledger import post_answers
from pipeline.pay.money import to_millionths
from pipeline.pay.payouts import lock_terms
from pipeline.sampling import sample_soon

MOST_BUDGET, MOST_RATE, MOST_FEE = 10**11, 10**7, 200


def change_terms(project: Project, **changes: Any) -> Terms:
    """Takes any of currency, budget (None for no limit), wage_floor and fee_percent (from now on)."""
    post_answers(project)
    with transaction.atomic():
        terms = lock_terms(project)
        if (currency := changes.get("currency", terms.currency).strip().upper()) != terms.currency:
            if not is_currency(currency):
                raise InputError(f"“{currency}” is not a currency. Give a code such as USD, GBP or EUR.")
            if all_pay(project):
                raise InputError(f"Money has been earned in {terms.currency}, so the currency cannot change.")
            terms.currency = currency
        if "budget" in changes:
            budget = changes["budget"]
            terms.budget = (
                None if budget in (None, "") else to_millionths(_number(budget, "budget", MOST_BUDGET))
            )
        if "wage_floor" in changes:
            terms.wage_floor = to_millionths(_number(changes["wage_floor"], "wage floor", MOST_RATE))
        if "fee_percent" in changes:
            fee = _number(changes["fee_percent"], "fee", MOST_FEE, places=2)
            if fee != terms.fee_percent:
                pay = all_pay(project)
                terms.earlier_pay, terms.earlier_cost, terms.fee_percent = pay, terms.cost_of_all(pay), fee
        terms.save()
    if terms.negatives_held:
        sample_soon(project)
    return terms


@transaction.atomic
def set_rate(project: Project, per_hour: Any = None, per_answer: Mapping[str, Any] | None = None) -> Rate:
    """Replace the whole rate, for answers sent from now on."""
    if per_hour is None and not per_answer:
        raise InputError("Give a rate per hour, or per answer by stage. A rate of 0 makes the work unpaid.")
    if unknown := set(per_answer or {}) - set(project.stage_names):
        raise InputError(f"There is no stage “{min(unknown)}”. Choose from {', '.join(project.stage_names)}.")
    hourly = to_millionths(_number(per_hour or 0, "rate per hour", MOST_RATE))
    prices = {
        stage: to_millionths(_number(price or 0, f"rate for {stage}", MOST_RATE))
        for stage, price in (per_answer or {}).items()
    }
    # Or an answer sent just after the rate begins could be posted before the rate can be seen.
    accounts = Account.objects.filter(member__project=project).order_by("member")
    list(accounts.select_for_update(of=("self",), no_key=True).values_list("member"))
    return project.rates.create(
        per_hour=hourly, per_answer={s: price for s, price in prices.items() if price}
    )


def _number(value: Any, what: str, most: int, places: int = 6) -> Decimal:
    try:
        number = Decimal(str(value))
        if 0 <= number <= most and number == round(number, places):
            return number
    except ArithmeticError:
        pass
    raise InputError(
        f"The {what} must be a number such as 12.50, from 0 to {most:,} and with at most {places} decimals."
    )
