"""Rates, the budget and payouts. Money is in millionths of the project's currency."""

from pipeline.pay.budget import budget_note, require_budget, spent
from pipeline.pay.payouts import record_advance
from pipeline.pay.rates import price_of, rate_in_words, terms_of

__all__ = [
    "budget_note",
    "price_of",
    "rate_in_words",
    "record_advance",
    "require_budget",
    "spent",
    "terms_of",
]
