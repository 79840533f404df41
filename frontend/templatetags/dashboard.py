"""Lengths of time and shares, as the dashboards write them."""

from django import template

register = template.Library()


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 100:
        return f"{seconds:.1f} s"
    if seconds < 3600:
        return f"{seconds / 60:.0f} min"
    hours = seconds / 3600
    return f"{hours:.1f} h" if hours < 100 else f"{hours:,.0f} h"


@register.filter
def share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


@register.filter
def share_of(part: float, whole: float) -> str:
    return share(part / whole if whole else None)
