"""The stages. A new one is a module here, a line below, a place in a workflow, and a screen."""

from pipeline.models import Project
from pipeline.stages.base import AnyStage
from pipeline.stages.box import Boxing
from pipeline.stages.look import LastLook
from pipeline.stages.mark import Marking
from pipeline.stages.negative import RulingOut
from pipeline.stages.order import Ordering
from pipeline.stages.recall import Recalling
from pipeline.stages.review import Reviewing
from pipeline.stages.scene import DrawingScenes
from pipeline.stages.segment import Segmenting
from pipeline.stages.spot import Spotting
from pipeline.stages.verify import Verifying

_UPSTREAM_FIRST: list[AnyStage] = [
    *(Spotting(), Marking(), Boxing(), Segmenting(), Verifying(), Recalling(), RulingOut(), LastLook()),
    *(DrawingScenes(), Reviewing(), Ordering()),
]
STAGES = {stage.name: stage for stage in _UPSTREAM_FIRST}
HOLDING_STAGES = [name for name, stage in STAGES.items() if stage.holds_image]


def workflow_of(project: Project) -> list[AnyStage]:
    """Every stage at which the project may have questions, since its rules can change."""
    return [STAGES[name] for name in project.stage_names]


def stages_of(project: Project) -> list[AnyStage]:
    """The stages in use under its present rules."""
    return [stage for stage in workflow_of(project) if stage.is_used(project.rules)]


def first_stage(project: Project) -> AnyStage:
    return STAGES[project.stage_names[0]]
