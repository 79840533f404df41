"""The budget: new work is opened only while enough would remain to finish all that is begun."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import BigIntegerField, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from annotation.errors import InputError
from pipeline.models import Account, Project, Question
from pipeline.models.pay import Terms
from pipeline.models.studies import Participation
from pipeline.pay.estimates import Prices
from pipeline.pay.ledger import post_answers
from pipeline.pay.money import in_words
from pipeline.pay.rates import terms_of
from pipeline.pay.rewards import rewarded
from pipeline.stages import HOLDING_STAGES

# An image's cost varies by about as much as its mean. This many standard deviations are kept in hand.
CAUTION = 5
# A find among the negatives has to be outlined, so each is reckoned at this many times its votes.
NEGATIVE_CAUTION = 2
# Training is set aside for those who joined or worked this recently.
PRESENT = timedelta(days=1)


def spent(project: Project) -> int:
    """All pay and its fees, whether or not it is paid out yet."""
    return terms_of(project).cost_of_all(all_pay(project))


def all_pay(project: Project) -> int:
    """Earnings, and base rewards beyond them."""
    earned = Account.objects.filter(member__project=project).aggregate(sum=Sum("earned"))["sum"] or 0
    return earned + _unearned(rewarded(project))


def _unearned(parts: QuerySet[Participation]) -> int:
    beyond = F("base_reward") - Coalesce("share__earned", 0, output_field=BigIntegerField())
    return parts.aggregate(sum=Sum(Greatest(beyond, 0, output_field=BigIntegerField())))["sum"] or 0


@dataclass(frozen=True)
class Outlook:
    """Where a budget stands. Every amount includes fees."""

    terms: Terms
    left: int
    per_image: int
    per_negative: int
    begun: int
    open_negatives: int
    # For open questions about negatives, and the training that the crew has still to do.
    promised: int

    def needed(self, images: int = 0) -> int:
        """To finish what is begun, and this many more images."""
        count = self.begun + images
        return self.promised + round(self.per_image * (count + CAUTION * math.sqrt(count)))

    def images(self, wanted: int) -> int:
        return bisect_right(range(1, wanted + 1), self.left, key=self.needed)

    def negatives(self, wanted: int) -> int:
        spare = self.left - max(self.needed(), self.promised + self.per_image)
        return 0 if spare < 0 else min(wanted, spare // self.per_negative if self.per_negative else wanted)


def outlook(project: Project) -> Outlook | None:
    """None without a budget."""
    terms = terms_of(project)
    if terms.budget is None:
        return None
    # Counted before the spending is read, so that work which ends in between is not missed by both.
    unsettled = project.questions.filter(state__in=Question.UNSETTLED, for_leads=False)
    begun = unsettled.filter(stage__in=HOLDING_STAGES).values("sheet").distinct().count()
    negatives = unsettled.filter(stage="negative").count()
    post_answers(project)
    prices = Prices(project)
    vote = prices.answer("negative") if "negative" in project.stage_names else 0
    negative = NEGATIVE_CAUTION * project.rules.negative_votes * vote
    promised = negative * negatives + _training(project, prices)
    return Outlook(
        terms=terms,
        left=terms.budget - spent(project),
        per_image=terms.with_fee(prices.image()),
        per_negative=terms.with_fee(negative),
        begun=begun,
        open_negatives=negatives,
        promised=terms.with_fee(promised),
    )


def _training(project: Project, prices: Prices) -> float:
    since = timezone.now() - PRESENT
    present = project.crew.filter(Q(joined_at__gte=since) | Q(account__busy_until__gte=since))
    return (project.rules.training + project.rules.qualifying) * sum(
        prices.answer(stage)
        for qualified in present.values_list("qualified", flat=True)
        for stage in project.gold_stages
        if stage not in qualified and stage in project.stage_names
    )


def budget_note(project: Project) -> str | None:
    """For the lead, when the budget holds work back."""
    now = outlook(project)
    if now is None:
        return None
    if not now.images(1) and project.waiting_sheets.exists():
        lacking = in_words(now.needed(1) - now.left, now.terms.currency)
        return (
            "The budget is holding images back, so that those begun can be finished. "
            f"Raise it by more than {lacking} to start another."
        )
    if now.terms.negatives_held and not now.negatives(1):
        return "The budget is holding back the search for negative images. Raise it to go on."
    return None


def affords_participant(project: Project, base_reward: int) -> bool:
    """A reward comes out of the reserve only while begun work exceeds what those at work are paid for."""
    now = outlook(project)
    if now is None:
        return True
    left = now.left - now.terms.with_fee(base_reward)
    at_work = rewarded(project).filter(ending="", consented_at__gte=timezone.now() - PRESENT)
    unfinished = now.begun * now.per_image + now.open_negatives * now.per_negative
    return left >= now.needed(1) or (left >= 0 and now.terms.with_fee(_unearned(at_work)) < unfinished)


def require_budget(project: Project, *, cost: int = 0, images: int = 0) -> None:
    """Refuse an order for work at this cost, or on this many whole images, if the budget lacks room."""
    now = outlook(project)
    if now and (lacking := now.needed(images) + cost - now.left) > 0:
        raise InputError(
            f"The budget is {in_words(lacking, now.terms.currency)} short of what this work may cost. "
            "Raise it, or choose fewer images."
        )
