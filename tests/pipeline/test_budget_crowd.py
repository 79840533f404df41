import random

import pytest

from annotation.errors import InputError
from annotation.models import Sheet
from pipeline import pay
from pipeline.models import Question
from pipeline.pay.changes import change_terms, set_rate
from pipeline.projects import create_project
from pipeline.simulation.crew import Crew
from pipeline.simulation.crowds import hire
from pipeline.simulation.stocking import STOCKERS
from tests.pipeline.test_simulation import COCO

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(not COCO.exists(), reason="needs the COCO sample")]


def spend(rules, crowd, workers, gold, budget, seed):
    project = create_project("budgeted", rules=rules, simulated=True, seed=seed)
    stock = STOCKERS["lvis"](project, COCO / "instances.json", COCO / "images", gold)
    set_rate(project, per_hour=12)
    change_terms(project, budget=budget, fee_percent=33)
    random.seed(seed)
    with pytest.raises(InputError, match="reached its budget"):
        Crew(project, stock.scenes, hire(crowd, workers, random.Random(seed)), seed).finish()
    assert 0 < pay.spent(project) <= budget * 10**6
    assert set(project.sheets.values_list("status", flat=True)) == {
        Sheet.Status.WAITING,
        Sheet.Status.FINISHED,
    }
    assert not project.questions.filter(state__in=Question.UNSETTLED).exists()
    assert pay.problems(project) == []
    return project


def test_a_simulated_crowd_ends_within_the_budget_with_every_begun_image_finished():
    spend("team", "vetted", workers=3, gold=0, budget=55, seed=0)
