"""The overview, and a page for each stage."""

from django.http import Http404, HttpRequest

from frontend.pages.dashboard_charts import overview_charts, reasons_chart, stage_charts
from frontend.pages.lead import Context, lead_page
from frontend.pages.setup import setup_steps
from pipeline.dashboard.assistance import ASSISTED, HAND
from pipeline.dashboard.board import dashboard
from pipeline.models import Project
from pipeline.oversight.queue import MOST_COUNTED
from pipeline.quality.routing import DRAWING_STAGES
from pipeline.stages import STAGES
from pipeline.workflows import WORKFLOWS

WAYS = {
    HAND: "By hand",
    ASSISTED: "With the model",
    "picked": "… picked as offered",
    "refined": "… refined by clicks",
    "edited": "… then edited by hand",
}


def overview(project: Project) -> Context:
    steps = setup_steps(project)
    context = {"project": project, "leads": True, "steps": steps}
    if not (board := dashboard(project)):
        return context
    own = WORKFLOWS[project.workflow]
    return context | {
        "board": board,
        "progress": board.progress,
        # Amodal completion is a flow of its own.
        "flows": [
            [each for each in board.stages if each.stage in own],
            [each for each in board.stages if each.stage not in own],
        ],
        "charts": overview_charts(board),
        "most_counted": MOST_COUNTED,
        # Gold measures workers, so someone who works alone needs none.
        "wants_gold": project.rules.smallest_crew > 1 and not steps and not board.progress.done,
    }


@lead_page
def stage(request: HttpRequest, project: Project, stage: str) -> Context:
    if stage not in project.stage_names:
        raise Http404
    context: Context = {"title": STAGES[stage].title}
    judged = any(stage in (name, each.judges[0]) for name, each in STAGES.items() if each.judges)
    if not (board := dashboard(project, with_reasons=judged, with_assistance=stage in DRAWING_STAGES)):
        return context
    context |= {"board": board, "progress": board.progress}
    if not (shown := next((each for each in board.stages if each.stage == stage), None)):
        return context
    judge = next((each for each in board.stages if each.judges and stage in (each.stage, each.judges)), None)
    against_masks = board.reasons.masks if board.reasons and judge and judge.stage == "verify" else []
    ways = (board.assistance or {}).get(stage)
    return context | {
        "stage": shown,
        "ways": [(name, WAYS[name], way) for name, way in ways.items()]
        if ways and ways[ASSISTED].drawings
        else [],
        "per_hour": 3600 / shown.seconds_per_answer if shown.seconds_per_answer else None,
        "judge": judge,
        "charts": stage_charts(board, shown),
        "reasons_chart": reasons_chart(against_masks) if against_masks else None,
    }
