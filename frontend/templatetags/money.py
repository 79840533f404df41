"""`{{ millionths|money:currency }}`"""

from django import template

from pipeline.pay.money import in_words, to_decimal

register = template.Library()


@register.filter
def money(millionths: float | None, currency: str) -> str:
    return "–" if millionths is None else in_words(millionths, currency)


@register.filter
def amount(millionths: int | None) -> str:
    """As the value of a field."""
    return "" if millionths is None else f"{to_decimal(millionths):f}"
