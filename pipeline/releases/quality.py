"""The sections of a datasheet that say how far its labels can be trusted."""

from django.db.models import Count, Q, QuerySet

from annotation.models import Mask
from pipeline.models import Answer, Assignment, Gold, Pseudonym, Question
from pipeline.oversight import precision
from pipeline.releases.documents import Section
from pipeline.releases.facts import Facts, share
from pipeline.stages import STAGES

# Practice comes with its answers, and gold that is suspect or retired may itself be wrong.
MARKED = Q(right__isnull=False, question__gold__state=Gold.State.ACTIVE) & ~Q(
    assignment__purpose=Assignment.Purpose.TRAINING
)
GOLD_COUNTS = {"marked": Count("id", filter=MARKED), "passed": Count("id", filter=MARKED & Q(right=True))}


def coverage(facts: Facts) -> Section:
    total = facts.census.total
    pairs = total("images") * facts.census.categories
    known = {
        "Present, with every object outlined": total("exhaustive pairs"),
        "Present, perhaps with objects that have no mask": total("partial pairs"),
        "Known to be absent": total("negatives"),
    }
    verified = sum(known.values())
    text = (
        f"Of {pairs:,} image and category pairs, {verified:,} ({share(verified, pairs)}) are verified as "
        "present or absent. Nobody was asked about the others one by one, or their work is unfinished."
    )
    if imported := total("imported pairs"):
        text += (
            f" {imported:,} of the verified pairs are on imported images, and may rest on the file’s word."
        )
    rows = [
        [what, f"{n:,}", share(n, pairs)] for what, n in (known | {"Unverified": pairs - verified}).items()
    ]
    return Section("Verified pairs", [text], ["Pairs", "Number", "Share"], rows)


def verification(facts: Facts) -> Section:
    moment, masks = facts.moment, facts.census.total("masks")
    settled = Question.objects.filter(sheet__replica=moment.replica_id, state=Question.State.SETTLED)
    released = Q(mask__status=Mask.Status.ACCEPTED, mask__instance__pair__category__retired=False)
    checks = settled.filter(stage__in=["verify", "review"]).values("stage").order_by("-stage")
    counted = checks.annotate(
        checked=Count("id"),
        accepted=Count("id", filter=Q(outcome="accepted")),
        released=Count("mask", filter=Q(outcome="accepted") & released, distinct=True),
    )
    found = list(moment.rows(counted, "stage", "checked", "accepted", "released"))
    verified = sum(number for stage, *_, number in found if stage == "verify")
    text = (
        f"{verified:,} of {masks:,} masks ({share(verified, masks)}) were accepted by verifiers one by one."
    )
    rows = [[STAGES[stage].title, f"{n:,}", f"{good:,}", share(good, n)] for stage, n, good, _ in found]
    return Section("Verification", [text], ["Check", "Checked", "Accepted", "Share"], rows)


def audit(facts: Facts) -> Section:
    if not (found := precision.latest(facts.moment.project)):
        return Section("Audited precision", ["No random sample was audited, so precision was not measured."])
    paragraphs = [
        f"A lead judged {found.judged:,} masks, drawn at random from the {found.population:,} that were "
        f"accepted on {found.drawn_at:%Y-%m-%d}, and found {found.good:,} good. That is a precision of "
        f"{share(found.good, found.judged)}, with a 95% Wilson interval of "
        f"{found.low:.1%} to {found.high:.1%}.",
        "It says nothing of masks accepted since, nor of objects that were missed.",
    ]
    if found.judged < found.size:
        paragraphs.append(f"The audit is unfinished: its sample has {found.size:,} masks.")
    return Section("Audited precision", paragraphs)


def gold(facts: Facts) -> Section:
    answers = _answers(facts).filter(right__isnull=False).values("question__stage").annotate(**GOLD_COUNTS)
    found = {stage: row for stage, *row in facts.moment.rows(answers, "question__stage", *GOLD_COUNTS)}
    rows = [
        [stage.title, f"{found[name][0]:,}", share(found[name][1], found[name][0])]
        for name, stage in STAGES.items()
        if name in found and found[name][0]
    ]
    text = (
        "Gold tasks have known answers. These figures measure single answers, before any vote or "
        "verification, and so are not the accuracy of the released labels."
        if rows
        else "No gold task has been answered, so the workers’ accuracy was not measured."
    )
    return Section("Accuracy on gold", [text], ["Stage", "Answers", "Right"], rows)


def workers(facts: Facts) -> Section:
    counts = {"used": Count("id", filter=Q(counted=True, question__sheet__replica=facts.moment.replica_id))}
    answers = _answers(facts).values("member").annotate(**counts, **GOLD_COUNTS)
    found = [row for row in facts.moment.rows(answers, "member", *counts, *GOLD_COUNTS) if row[1]]
    Pseudonym.objects.bulk_create([Pseudonym(member_id=row[0]) for row in found], ignore_conflicts=True)
    names = dict(
        Pseudonym.objects.filter(member__project=facts.moment.project.pk).values_list("member", "name")
    )
    rows = [[names[id], f"{used:,}", f"{n:,}", share(right, n)] for id, used, n, right in found]
    text = "Each has a random pseudonym, which is the same in every release of this project."
    return Section(
        "Simulated workers" if facts.moment.simulated else "Workers",
        [text if rows else "No worker’s answer is part of this release."],
        ["Pseudonym", "Answers counted", "Gold answers", "Right on gold"],
        # In any other order, a place in the list would say who joined when.
        sorted(rows),
    )


def _answers(facts: Facts) -> QuerySet[Answer]:
    return Answer.objects.filter(
        member__project=facts.moment.project.pk, member__revoked=False, revoked=False
    )
