import pytest

from annotation.models import Instance, Negative
from pipeline.audit import audit
from pipeline.models import Answer
from tests.pipeline.cast import Cast


def judge_own_mask(crowd):
    crowd.question("verify").answers.update(member=crowd.question("segment").answers.get().member)


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        (judge_own_mask, "own masks"),
        (
            lambda c: c.question("verify").answers.update(content={"stage": "verify", "approve": False}),
            "do not give",
        ),
        (lambda c: Answer.objects.filter(question__stage="recall").update(counted=False), "do not rest"),
        (lambda c: c.project.questions.update(leased=1), "count of leases"),
        (lambda c: Instance.objects.create(pair=c.pair(), x=1, y=1), "called exhaustive"),
        (
            lambda c: Negative.objects.create(sheet=c.pair().sheet, category=c.category("dog")),
            "spotted in the image",
        ),
    ],
)
def test_the_audit_finds_damage(db, damage, found):
    crowd = Cast("team").work()
    assert audit(crowd.project) == []
    damage(crowd)
    assert found in "\n".join(audit(crowd.project))
