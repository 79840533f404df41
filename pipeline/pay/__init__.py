"""Rates, the budget and payouts. Money is in millionths of the project's currency."""

from pipeline.pay.budget import affords_participant, budget_note, require_budget, spent
from pipeline.pay.rates import price_of, rate_in_words, terms_of
from pipeline.pay.recount import problems

__all__ = [
    "affords_participant",
    "budget_note",
    "price_of",
    "problems",
    "rate_in_words",
    "require_budget",
    "spent",
    "terms_of",
]
