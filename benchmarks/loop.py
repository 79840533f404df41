"""The answer loop: each request saves a 60-vertex polygon and gets the next task."""

import os
from typing import TYPE_CHECKING, Annotated, Any

import typer

from benchmarks.harness import services
from benchmarks.harness.database import execute, production
from benchmarks.harness.lead import Lead
from benchmarks.harness.load import Connection, Timings, drive
from benchmarks.harness.shapes import ring_around
from crowdmask.cli.common import AsJson, report

if TYPE_CHECKING:
    from pipeline.models import Project

GALLERY = 12
TURNS = 8
STATEMENTS = """
    SELECT calls, query FROM pg_stat_statements
    WHERE query !~* '^(begin|commit|savepoint|release|rollback)|pg_stat'
"""


class Workers:
    """Workers who answer whatever one stage gives them, and note which answers the server acknowledged."""

    def __init__(self, project_id: int, stage: str, at_once: int) -> None:
        self.path = f"/api/projects/{project_id}/work/"
        self.wish = {"stage": stage, "want": at_once, "gallery": at_once > 1}
        self.tasks: dict[str, Any] = {}
        self.acknowledged: list[str] = []
        self.qualifying = True

    async def step(self, connection: Connection) -> None:
        answers = [_answer(task) for task in self.tasks.get(connection.token, [])]
        reply = await connection.request("POST", self.path, {"answers": answers, **self.wish})
        self.acknowledged += reply["saved"]
        self.tasks[connection.token] = reply["tasks"]
        if not reply["tasks"] and not self.qualifying:
            raise RuntimeError(f"A worker was given no task: {reply['idle']}")

    def warm_up(self, url: str, tokens: list[str], project: "Project") -> None:
        """Qualify each worker and give them a task, so that every measured request saves an answer."""
        while project.members.filter(qualified=[]).exists():
            drive(url, tokens, self.step, 2)
        self.qualifying = False
        drive(url, tokens, self.step, 3)
        # Autovacuum does this within a minute of a table's first rows.
        execute("ANALYZE")


def _answer(task: Any) -> Any:
    view = task["view"]
    answer: dict[str, Any] = {"approve": True}
    if view["stage"] == "segment":
        answer = {"result": {"kind": "outline", "parts": [[ring_around(**view["marked"])]]}}
    return {"assignment": task["assignment"], "answer": {"stage": view["stage"], **answer}, "seconds": 30}


async def _empty(connection: Connection) -> None:
    await connection.request("GET", "/api/ping/")


def _measure(
    environment: dict[str, str], workers: int, questions: int, seconds: float, dashboard: bool
) -> dict[str, Any]:
    from benchmarks.harness.backlog import add_gold, backlog, hire
    from pipeline.models import Answer

    typer.echo(f"Opening {questions:,} questions.", err=True)
    project = backlog(questions)
    add_gold(project)
    tokens = hire(project, workers)
    for statement in ("CREATE EXTENSION pg_stat_statements", "VACUUM ANALYZE", "CHECKPOINT"):
        execute(statement)

    typer.echo(f"Measuring with {workers} workers.", err=True)
    outliners = Workers(project.pk, "segment", 1)
    with services.crowdmask(environment) as server:
        outliners.warm_up(server.url, tokens, project)
        empty = answers = Timings(0, [])
        statements, watched = [], Timings(0, [])
        lead = Lead(server.url, project)
        # Short turns, so that both rates see the same weather on a shared machine.
        for _ in range(TURNS):
            empty += drive(server.url, tokens, _empty, seconds / TURNS / 2)
            execute("SELECT pg_stat_statements_reset()")
            answers += drive(server.url, tokens, outliners.step, seconds / TURNS)
            statements += execute(STATEMENTS)
            if dashboard:
                with lead.watching(f"/projects/{project.pk}/"):
                    watched += drive(server.url, tokens, outliners.step, seconds / TURNS)

    # PostgreSQL lists the checks that it runs by itself on foreign keys among the statements.
    sent = [(calls, query) for calls, query in statements if "FOR KEY SHARE OF x" not in query]
    stored = set(
        map(str, Answer.objects.exclude(counted=False, right=None).values_list("assignment", flat=True))
    )
    return {
        "answers_per_s": round(answers.per_second, 1),
        "p50_ms": round(answers.percentile_ms(50), 1),
        "p95_ms": round(answers.percentile_ms(95), 1),
        "with_foreign_key_checks": round(sum(calls for calls, _ in statements) / len(answers.durations), 2),
        "statements_per_answer": round(sum(calls for calls, _ in sent) / len(answers.durations), 2),
        "empty_per_s": round(empty.per_second, 1),
        "share_of_empty": round(answers.per_second / empty.per_second, 3),
        "answers": len(answers.durations),
        "gold_share": round(Answer.objects.filter(assignment__purpose="check").count() / len(stored), 3),
        "dashboard_cost": round(1 - watched.per_second / answers.per_second, 3) if dashboard else None,
        "lost": len(set(outliners.acknowledged) - stored),
        "workers": workers,
        "open_questions": questions,
        "cores": os.cpu_count(),
    }


def _measure_galleries(
    environment: dict[str, str], workers: int, questions: int, seconds: float
) -> dict[str, Any]:
    from benchmarks.harness.backlog import add_gold, backlog, hire, outline_all

    typer.echo("Measuring galleries.", err=True)
    project = backlog(questions, "galleries")
    outline_all(project)
    add_gold(project)
    tokens = hire(project, workers)
    execute("VACUUM ANALYZE")
    judges = Workers(project.pk, "verify", GALLERY)
    with services.crowdmask(environment) as server:
        judges.warm_up(server.url, tokens, project)
        before = len(judges.acknowledged)
        galleries = drive(server.url, tokens, judges.step, seconds)
    votes = len(judges.acknowledged) - before
    return {
        "gallery_votes_per_s": round(votes / galleries.seconds, 1),
        "gallery_p95_ms": round(galleries.percentile_ms(95), 1),
        "votes_per_gallery": round(votes / len(galleries.durations), 1),
    }


def loop(
    workers: Annotated[int, typer.Option(min=1)] = 16,
    questions: Annotated[int, typer.Option(min=1)] = 100_000,
    seconds: Annotated[float, typer.Option(min=1)] = 15,
    dashboard: Annotated[bool, typer.Option(help="Also take turns with a lead's overview open.")] = False,
    as_json: AsJson = False,
) -> None:
    """Time the answer loop over HTTP, on `crowdmask serve` with PostgreSQL and Redis."""
    with production(shared_preload_libraries="pg_stat_statements") as environment:
        result = _measure(environment, workers, questions, seconds, dashboard)
        result |= _measure_galleries(environment, workers, questions, seconds)
    text = "\n".join(f"{name:<22} {value}" for name, value in result.items())
    report(result, text, as_json, ["Acknowledged answers were lost."] if result["lost"] else [])
