from uuid import uuid4

from django.http import HttpRequest

from frontend.pages.lead import Context, lead_page
from frontend.pages.paging import page_by_key, page_by_number
from pipeline.models import Project
from pipeline.pay.payouts import payout_files
from pipeline.pay.rates import describe, rate_of
from pipeline.pay.summary import pay_of, summary
from pipeline.pay.wages import accounts_of

RATES_SHOWN = 20


@lead_page
def pay(request: HttpRequest, project: Project) -> Context:
    figures, rate = summary(project), rate_of(project)
    accounts = page_by_key(request, accounts_of(project), 25)
    payouts = page_by_number(request, project.payouts.select_related("by").order_by("-number"), 5)
    rates = project.rates.order_by("-since", "-id")[:RATES_SHOWN]
    return {
        "pay": figures,
        "currency": figures.currency,
        "rate": rate,
        "stages": [(each, rate.per_answer.get(each.stage, 0)) for each in figures.stages],
        "low_stages": [each.title for each in figures.stages if each.under_floor],
        "history": [(each.since, describe(project, each, figures.currency)) for each in rates],
        "accounts": accounts,
        "workers": pay_of(project, accounts),
        "payout_page": payouts,
        "payouts": [(each, list(payout_files(each))) for each in payouts],
        "unchecked": project.studies.exclude(check_problem="").only("project", "name", "check_problem"),
        "key": uuid4().hex,
    }
