"""Starting images: only when somebody has nothing else to do, and only a bounded number at a time."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from annotation.models import Pair, Sheet
from pipeline.database import sql
from pipeline.engine.settling import post, refresh_sheets
from pipeline.models import Project, Question
from pipeline.pay.budget import outlook
from pipeline.stages import HOLDING_STAGES, first_stage
from pipeline.stages.pairs import advance

# A worker waits while they start, however large the crew is.
MOST_AT_ONCE = 32


def is_ready(project: Project) -> bool:
    return not first_stage(project).needs_vocabulary or project.categories.exists()


def start_images(project: Project) -> int:
    """Start one image per member of the crew, as far as the budget and the bound on open images allow."""
    sheets = project.sheets
    waiting = project.waiting_sheets
    if project.surveying or not waiting.exists() or not is_ready(project):
        return 0
    _take_turn(project)
    crew = project.crew.count()
    # An image that waits only for the lead does not hold the others up.
    open_question = Question.objects.filter(
        sheet=OuterRef("pk"), stage__in=HOLDING_STAGES, for_leads=False, state=Question.State.OPEN
    )
    in_progress = sheets.filter(
        Exists(open_question), status__in=[Sheet.Status.SPOTTING, Sheet.Status.OUTLINING]
    )
    room = min(crew, MOST_AT_ONCE, crew * project.rules.images_per_worker - in_progress.count())
    if room > 0 and (budget := outlook(project)):
        room = budget.images(room)
    if room <= 0:
        return 0
    free = waiting.order_by("id").select_for_update(of=("self",), no_key=True, skip_locked=True)
    started = 0
    # An image in which a survey found nothing may finish as it starts, and gives nobody a task.
    while starting := list(free[:room]):
        started += len(starting)
        if start(project, starting):
            break
    return started


def _take_turn(project: Project) -> None:
    """Lock the project's row, or two workers could each fill the same room for open images."""
    row = Project.objects.filter(pk=project.pk).select_for_update(of=("self",), no_key=True)
    list(row.values_list("paused"))


def start(project: Project, sheets: Sequence[Sheet]) -> bool:
    """Open the first stage on locked sheets, and take up drafts and survey spots. Says if work follows."""
    stage = first_stage(project)
    through = project.vocabulary_size() if stage.searches_vocabulary else 0
    newest = project.newest_category() if any(sheet.searched_through for sheet in sheets) else through
    searched = [sheet.id for sheet in sheets if 0 < newest <= sheet.searched_through]
    questions = stage.take_up(project, [sheet.id for sheet in sheets])
    if drafted := [sheet.id for sheet in sheets if sheet.drafted and not sheet.imported]:
        questions += advance(project, Pair.objects.filter(sheet__in=drafted).values_list("id", flat=True))
    for sheet in sheets:
        sheet.status = Sheet.Status.SPOTTING
        if sheet.id not in searched:
            questions += stage.opening(sheet, through, project.rules)
            sheet.searched_through = through
    sql.save(sheets)
    post(project, questions)
    refresh_sheets(project, {*searched, *(each.sheet_id for each in questions if each.category_id)})
    return bool(questions) or project.sheets.filter(id__in=searched, status=Sheet.Status.OUTLINING).exists()
