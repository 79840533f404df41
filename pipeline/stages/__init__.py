"""The stages, in workflow order. A new one is a module here, a line below, and a screen."""

from pipeline.stages.base import AnyStage
from pipeline.stages.mark import Marking
from pipeline.stages.negative import RulingOut
from pipeline.stages.recall import Recalling
from pipeline.stages.segment import Segmenting
from pipeline.stages.spot import Spotting
from pipeline.stages.verify import Verifying

FIRST_STAGE = Spotting()
_IN_ORDER: list[AnyStage] = [FIRST_STAGE, Marking(), Segmenting(), Verifying(), Recalling(), RulingOut()]
STAGES = {stage.name: stage for stage in _IN_ORDER}
WORKFLOWS = ("lvis",)
