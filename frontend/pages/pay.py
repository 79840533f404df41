from typing import Any

from django.urls import URLPattern

from pipeline.models import Member
from pipeline.pay.earnings import earnings_of


def earnings_context(member: Member) -> dict[str, Any]:
    """For parts/earnings.html."""
    return {"earnings": earnings_of(member)}


urlpatterns: list[URLPattern] = []
