"""The steps that a new project goes through."""

from dataclasses import dataclass

from annotation.models import Sheet
from pipeline.engine.starting import is_ready
from pipeline.models import Project

STEP_ROUTES = ("images", "vocabulary", "settings", "gold", "pay", "people")


@dataclass
class Step:
    route: str
    title: str
    action: str
    advice: str
    done: bool
    # Work can go ahead without it.
    optional: bool = False
    is_next: bool = False


def setup_steps(project: Project) -> list[Step]:
    """In order, or none once set-up is over."""
    rules, crew = project.rules_name, project.rules.smallest_crew
    has_images, has_vocabulary = project.sheets.exists(), is_ready(project)
    has_gold, has_rate = bool(project.gold_stages), project.rates.exists()
    staffed = crew == 1 or project.invitations.exists() or project.crew[crew - 1 :].exists()
    # Gold measures workers, so someone who works alone needs none. Whoever has finished an image without it
    # has chosen to.
    gold_is_due = (
        crew > 1 and not has_gold and not project.sheets.filter(status=Sheet.Status.FINISHED).exists()
    )
    if has_images and has_vocabulary and staffed and not gold_is_due:
        return []

    steps = [
        Step("images", "Images", "Add images", "The photos to label: files, a folder or a zip.", has_images)
    ]
    if project.workflow == "lvis":
        advice = "The kinds of object to look for: type them, or bring an LVIS, COCO or CSV file."
        steps.append(Step("vocabulary", "Vocabulary", "Add categories", advice, has_vocabulary))
    if crew > 1:
        advice = f"Now the {rules} rules. See how many people and hours each set would take for your images."
        # The rules always have a value, so this step is done once the lead has gone past it.
        gone_past = has_gold or has_rate or project.invitations.exists()
        steps.append(Step("settings", "Rules", "Compare rules", advice, gone_past))
        advice = "Annotate some photos first, or upload trusted ones, to train and check your workers."
        # A few colleagues can do without it, and strangers should not.
        steps.append(Step("gold", "Gold", "Add gold", advice, has_gold, optional=rules == "team"))
        advice = "Set a rate and a budget before anyone starts. Volunteers need none."
        steps.append(Step("pay", "Pay", "Set pay", advice, has_rate, optional=True))
        advice = f"These rules need {crew} people. One link invites them all."
        steps.append(Step("people", "Invitations", "Invite workers", advice, staffed))
    if due := [step for step in steps if not step.done and not step.optional]:
        due[0].is_next = True
    return steps


def awaits_first_task(project: Project) -> bool:
    return not project.paused and not project.questions.exists() and project.waiting_sheets.exists()
