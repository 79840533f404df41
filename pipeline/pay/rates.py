"""The terms of a project, and the rate in force."""

from collections.abc import Mapping

from pipeline.models import Project, Rate
from pipeline.models.pay import Terms
from pipeline.pay.money import exactly
from pipeline.stages import stages_of


def terms_of(project: Project) -> Terms:
    return Terms.objects.filter(project=project).first() or Terms(project_id=project.pk)


def rate_of(project: Project) -> Rate:
    """Until the lead sets one, work earns nothing."""
    return project.rates.order_by("-since", "-id").first() or Rate()


def price_of(project: Project, answers_by_stage: Mapping[str, float], seconds: float) -> int:
    """What this much work would cost at the rate in force, fees included."""
    return terms_of(project).with_fee(rate_of(project).total(answers_by_stage, seconds))


def rate_in_words(project: Project) -> str:
    """A sentence for workers. Empty if the work is unpaid."""
    words = describe(project, rate_of(project), terms_of(project).currency)
    return words and f"You earn {words}. Practice tasks and rejected work are paid too."


def describe(project: Project, rate: Rate, currency: str) -> str:
    parts = [f"{exactly(rate.per_hour, currency)} per active hour"] if rate.per_hour else []
    prices = {stage.title: rate.per_answer.get(stage.name, 0) for stage in stages_of(project)}
    paid = {title: exactly(price, currency) for title, price in prices.items() if price}
    if paid and len(set(prices.values())) == 1:
        parts.append(f"{min(paid.values())} per answer")
    elif paid:
        listed = ", ".join(f"{price} per answer at “{title}”" for title, price in paid.items())
        parts.append(
            listed if parts or len(paid) == len(prices) else f"{listed}, and nothing at other stages"
        )
    return ", plus ".join(parts)
