"""Amounts in millionths, to and from what people read and write."""

from decimal import Decimal

from babel.numbers import format_currency, get_currency_precision

MILLION = 1_000_000


def to_millionths(amount: Decimal) -> int:
    return round(amount * MILLION)


def to_decimal(millionths: int) -> Decimal:
    return Decimal(millionths) / MILLION


def whole_units(millionths: int, currency: str) -> int:
    """Rounded down to what can be paid: cents of a dollar, but whole yen."""
    unit: int = MILLION // 10 ** get_currency_precision(currency)
    return millionths // unit * unit


def plain(millionths: int, currency: str) -> str:
    """For files: 1234.50."""
    return f"{to_decimal(millionths):.{get_currency_precision(currency)}f}"


def in_words(millionths: float, currency: str) -> str:
    """Rounded down, so that nobody is shown more than a payout gives them."""
    return format_currency(to_decimal(whole_units(round(millionths), currency)), currency, locale="en")


def exactly(millionths: int, currency: str) -> str:
    """For rates, which may be fractions of a cent."""
    return format_currency(to_decimal(millionths), currency, locale="en", decimal_quantization=False)
