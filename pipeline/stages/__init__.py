"""The stages, in workflow order. A new one is a module here, a line below, and a screen."""

from pipeline.rules import Rules
from pipeline.stages.base import AnyStage
from pipeline.stages.look import LastLook
from pipeline.stages.mark import Marking
from pipeline.stages.negative import RulingOut
from pipeline.stages.recall import Recalling
from pipeline.stages.segment import Segmenting
from pipeline.stages.spot import Spotting
from pipeline.stages.verify import Verifying

FIRST_STAGE = Spotting()
_IN_ORDER: list[AnyStage] = [
    FIRST_STAGE,
    Marking(),
    Segmenting(),
    Verifying(),
    Recalling(),
    RulingOut(),
    LastLook(),
]
STAGES = {stage.name: stage for stage in _IN_ORDER}
WORKFLOWS = ("lvis",)
HOLDING_STAGES = [name for name, stage in STAGES.items() if stage.holds_image]


def stages_under(rules: Rules) -> list[AnyStage]:
    return [stage for stage in STAGES.values() if stage.is_used(rules)]
