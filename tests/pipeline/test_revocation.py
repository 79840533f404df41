import pytest

from pipeline.dashboard.progress import progress
from pipeline.models import Answer, Member
from pipeline.quality.revocation import preview, revoke
from pipeline.quality.standings import standings_of
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.messages import Point
from pipeline.stages.segment import AlreadyOutlined, SegmentAnswer
from pipeline.tasks import catch_up
from tests.pipeline.cast import APPROVE, LEFT, MIDDLE, REJECT, RIGHT, Person, outline


def replace(crowd, person):
    job = revoke(person.member)
    catch_up(crowd.project)
    crowd.people[crowd.people.index(person)] = Person(crowd.project)
    crowd.check()
    job.refresh_from_db()
    return job.result


@pytest.mark.parametrize("rules", ["adaptive", "paper", "team", "solo"])
def test_after_a_revocation_nothing_rests_on_the_worker_and_the_project_finishes_again(cast, rules):
    crowd = cast(rules, scenes=[{"dog": [LEFT, RIGHT]}, {"cat": [MIDDLE]}]).work()
    cheat = crowd.people[0]
    others = Answer.objects.filter(counted=True).exclude(member=cheat.member)
    kept, masks, effect = set(others), crowd.masks().count(), preview(cheat.member)
    assert effect.answers == cheat.member.answers.filter(counted=True).count()

    assert replace(crowd, cheat)["answers"] == effect.answers

    assert crowd.masks().count() <= masks - effect.accepted_masks_withdrawn
    assert set(others.all()) == kept
    revoked = set(cheat.member.answers.filter(revoked=True, counted=False).values_list("id", flat=True))
    assert len(revoked) == cheat.member.answers.count()
    decisions = crowd.project.questions.exclude(decision=None).values_list("decision", flat=True)
    assert not any(revoked.intersection(decision["answers"]) for decision in decisions)
    with pytest.raises(Member.DoesNotExist):
        cheat.task()

    assert progress(crowd.work().project).done
    assert (crowd.masks().count(), len(crowd.negatives())) == (3, 2)
    assert all(pair.exhaustive for pair in crowd.pairs())


def test_a_decision_that_the_other_votes_still_give_stays_settled(cast):
    crowd = cast("paper").work("spot", "mark")
    drawer, *judges = crowd.people
    drawer.answers("segment", outline(LEFT))
    newcomer = Person(crowd.project)
    crowd.people.append(newcomer)
    newcomer.answers("verify", REJECT)
    for judge in judges[:4]:
        judge.answers("verify", APPROVE)

    [stage] = preview(newcomer.member).stages
    replace(crowd, newcomer)
    assert (stage.decisions_kept, stage.decisions_reopened, crowd.masks().count()) == (1, 0, 1)


def test_a_mask_that_a_cheat_rejected_is_judged_again_rather_than_redrawn(cast):
    crowd = cast("team", people=3).work("spot", "mark")
    drawer, _, cheat = crowd.people
    drawer.answers("segment", outline(LEFT))
    cheat.answers("verify", REJECT)

    replace(crowd, cheat)
    assert crowd.work().masks().get().round == 1


def test_an_honest_mask_that_lost_to_a_cheats_as_a_duplicate_takes_its_place(cast):
    crowd = cast("team", people=3, scenes=[{"dog": [LEFT, Point(32, 50)]}]).work("spot", "mark")
    judge, honest, cheat = crowd.people
    for person, half in [(cheat, 11), (honest, 10)]:
        person.answers("segment", outline(LEFT, half))
        judge.answers("verify", APPROVE)

    replace(crowd, cheat)
    assert crowd.masks().get().area == 400


def test_a_cheats_spots_and_clicks_go_with_them(cast):
    crowd = cast("paper")
    crowd.people[0].answers("spot", crowd.spots(cat=RIGHT))
    replace(crowd, crowd.people[0])
    assert not crowd.pairs()

    crowd = cast("team", people=3).work("spot")
    crowd.people[2].answers("mark", MarkAnswer(True, [MIDDLE, RIGHT]))
    replace(crowd, crowd.people[2])
    assert [mask.bbox[0] for mask in crowd.work().masks()] == [20]


def test_revoking_a_spotter_keeps_the_object_that_a_marker_confirmed(cast):
    crowd = cast("team", people=3)
    spotter, marker, _ = crowd.people
    spotter.answers("spot", crowd.spots(dog=LEFT))
    marker.answers("mark", MarkAnswer(True, [LEFT]))
    replace(crowd, spotter)
    assert crowd.work().masks().count() == 1


@pytest.mark.parametrize("cheats_turn", [0, 1])
def test_revoking_a_pass_in_turn_loses_neither_what_it_added_nor_what_it_disputed(cast, cheats_turn):
    crowd = cast("adaptive", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot")
    passes = [MarkAnswer(True, [RIGHT], []), MarkAnswer(True, [], [RIGHT] * cheats_turn)]
    for person, answer in zip(
        crowd.people, passes + [MarkAnswer(True, [], [])] * (1 + cheats_turn), strict=False
    ):
        person.answers("mark", answer)
    replace(crowd, crowd.people[cheats_turn])
    assert crowd.work("mark", "segment", "verify").masks().count() == 2


def test_a_revoked_rejection_no_longer_counts_against_the_drawer(cast):
    crowd = cast("team", people=3).work("spot", "mark")
    drawer, _, cheat = crowd.people
    drawer.answers("segment", outline(LEFT))
    cheat.answers("verify", REJECT)
    catch_up(crowd.project)
    replace(crowd, cheat)
    crowd.work()
    assert next(each for each in standings_of(drawer.member) if each.stage == "segment").rejection_rate == 0


def test_an_object_dropped_for_a_cheats_mask_is_asked_about_again(cast):
    crowd = cast("team", people=3, scenes=[{"dog": [LEFT, MIDDLE]}]).work("spot", "mark")
    *honest, cheat = crowd.people
    cheat.answers("segment", outline(Point(65, 50), 45))
    for person in honest:
        person.answers("segment", SegmentAnswer(AlreadyOutlined(person.task("segment").view.others[0].label)))
    replace(crowd, cheat)
    assert crowd.work("segment", "verify").masks().count() == 2
