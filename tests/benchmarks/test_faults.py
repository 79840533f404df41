from uuid import uuid4

from django.db.models import F

from benchmarks.faults.counts import PRICE, discrepancies
from pipeline.models import Account, Answer, Question
from pipeline.pay.ledger import post_answers
from tests.pipeline.cast import Cast


def test_each_record_shows_what_it_has_lost_or_doubled(db):
    cast = Cast("team")
    project = cast.project
    project.rates.create(per_answer=dict.fromkeys(project.stage_names, PRICE))
    cast.work()
    post_answers(project)
    acknowledged = dict(Answer.objects.values_list("assignment", "member__user"))
    user = next(iter(acknowledged.values()))

    def faults(acknowledged):
        records = discrepancies(project, acknowledged).items()
        return {(name, fault): n for name, record in records for fault, n in record.items() if n}

    assert faults(acknowledged) == {}
    assert faults(acknowledged | {uuid4(): user}) == {
        (name, "lost"): 1 for name in ("stored", "accounts", "hours", "pay")
    }

    Question.objects.filter(pk=Question.objects.first().pk).update(counted=F("counted") + 1)
    Account.objects.filter(member__user=user).update(earned=F("earned") + PRICE)
    assert faults(acknowledged) == {("counted", "doubled"): 1, ("pay", "doubled"): 1}
