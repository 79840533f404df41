"""Starting images: only when somebody has nothing else to do, and only a bounded number at a time."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from annotation.models import Sheet
from pipeline import sql
from pipeline.engine.settling import post
from pipeline.models import Project, Question
from pipeline.stages import HOLDING_STAGES, first_stage


def is_ready(project: Project) -> bool:
    return not first_stage(project).needs_vocabulary or project.categories.exists()


def start_images(project: Project) -> int:
    """Start one image per member of the crew, as far as the bound on images in progress allows."""
    sheets = project.sheets
    waiting = sheets.filter(status=Sheet.Status.WAITING)
    if not waiting.exists() or not is_ready(project):
        return 0
    list(
        Project.objects.filter(pk=project.pk)
        .select_for_update(of=("self",), no_key=True)
        .values_list("paused")
    )
    crew = project.crew.count()
    # An image that waits only for the lead does not hold the others up.
    open_question = Question.objects.filter(
        sheet=OuterRef("pk"), stage__in=HOLDING_STAGES, for_leads=False, state=Question.State.OPEN
    )
    in_progress = sheets.filter(
        Exists(open_question), status__in=[Sheet.Status.SPOTTING, Sheet.Status.OUTLINING]
    )
    room = min(crew, crew * project.rules.images_per_worker - in_progress.count())
    if room <= 0:
        return 0
    starting = list(waiting.order_by("id").select_for_update(no_key=True, skip_locked=True)[:room])
    start(project, starting)
    return len(starting)


def start(project: Project, sheets: Sequence[Sheet]) -> None:
    """Open the first stage on locked sheets."""
    through = project.vocabulary_size() if first_stage(project).searches_vocabulary else 0
    runs = [run for sheet in sheets for run in first_stage(project).opening(sheet, through, project.rules)]
    for sheet in sheets:
        sheet.status, sheet.searched_through = Sheet.Status.SPOTTING, through
    sql.save(sheets)
    post(project, runs)
