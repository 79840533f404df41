"""A project of LVIS's size: a simulated crowd finishes a few images, and their rows are multiplied.

Django must be set up first, on an empty PostgreSQL database.
"""

import io
from functools import partial
from random import Random

import typer
from django.contrib.auth.models import User
from PIL import Image as Picture

from annotation.images import Source, add_images
from annotation.vocabulary import Term, add_vocabulary
from benchmarks.harness.backlog import CATEGORIES, HEIGHT, PLACES, WIDTH
from benchmarks.harness.copies import multiply
from benchmarks.harness.database import execute
from benchmarks.harness.shapes import ring_around
from pipeline.models import Member, Project
from pipeline.projects import configure, create_project, join
from pipeline.simulation.crew import Crew
from pipeline.simulation.crowds import CAREFUL
from pipeline.simulation.truth import Scene, TrueObject

NAME = "large"
WORKERS = 500
# Objects in each of the images that are multiplied. They average LVIS's 12.
OBJECTS = (5, 8, 9, 11, 12, 13, 15, 17, 19, 20)
NEGATIVES_PER_IMAGE = 12


def large_project(images: int) -> Project:
    """The project that an earlier run left in this database, or else a new one."""
    if project := Project.objects.filter(name=NAME).first():
        return project
    typer.echo(f"Making a project of {images:,} images.", err=True)
    project = _finished_sample()
    multiply(images // len(OBJECTS) - 1, CATEGORIES, WORKERS)
    _add_negatives()
    _add_up_hours()
    configure(project, thresholds={})
    execute("VACUUM ANALYZE")
    return Project.objects.get(name=NAME)


def add_scenes(project: Project, objects: tuple[int, ...], seed: int) -> dict[int, Scene]:
    """Add an image for each count of objects, and say what is in it."""
    chance, scenes = Random(seed), {}
    categories = list(project.categories.order_by("number").values_list("id", flat=True)[:8])
    for number, count in enumerate(objects):
        photo, name = io.BytesIO(), f"{seed}-{number}.png"
        Picture.new("RGB", (WIDTH, HEIGHT), f"#{chance.getrandbits(24):06x}").save(photo, "PNG")
        add_images(project, [Source(name, partial(io.BytesIO, photo.getvalue()))])
        scene = scenes[project.images.get(name=name).pk] = Scene(name, WIDTH, HEIGHT)
        present = chance.sample(categories, 3)
        for at, place in enumerate(chance.sample(PLACES, count)):
            # 30 vertices, which is a little over LVIS's median.
            ring = [value for at, value in enumerate(ring_around(*place)) if at % 4 < 2]
            scene.objects.setdefault(present[at % 3], []).append(TrueObject((name, at), [ring]))
    return scenes


def _finished_sample() -> Project:
    project = create_project(NAME, rules="paper", simulated=True)
    # Fewer votes than the paper's make the 15 million answers of the whole. Negatives are added unasked.
    configure(project, thresholds={"negative_target": 0, "verify_approvals": 3})
    add_vocabulary(project, [Term(f"category {n}", definition="A thing.") for n in range(1, CATEGORIES + 1)])
    project.rates.create(per_hour=12_000_000)
    Crew(project, add_scenes(project, OBJECTS, 0), [CAREFUL] * 8, 0).finish()
    for number in range(project.members.count(), WORKERS):
        join(project, User.objects.create(username=f"worker {number}"), Member.Role.WORKER)
    return project


def _add_negatives() -> None:
    execute(f"""
        INSERT INTO annotation_negative (sheet_id, category_id)
        SELECT s.id, c FROM annotation_sheet s, generate_series(1, {NEGATIVES_PER_IMAGE}) n,
            LATERAL (SELECT (s.id * {NEGATIVES_PER_IMAGE} + n) % {CATEGORIES} + 1 AS c) category
        WHERE NOT EXISTS (SELECT 1 FROM annotation_pair p WHERE p.sheet_id = s.id AND p.category_id = c)
    """)


def _add_up_hours() -> None:
    """What the sweep would have kept as the answers came."""
    execute("""
        DELETE FROM pipeline_hour; DELETE FROM pipeline_account;
        INSERT INTO pipeline_hour
            (project_id, member_id, stage, start, answers, seconds, earned, gold, gold_right)
        SELECT q.project_id, a.member_id, q.stage, date_trunc('hour', a.created_at),
            count(*), sum(a.seconds), sum(a.seconds) * 12e6 / 3600, 0, 0
        FROM pipeline_answer a JOIN pipeline_question q ON q.id = a.question_id
        GROUP BY 1, 2, 3, 4 ORDER BY 4;
        INSERT INTO pipeline_account (member_id, answers, seconds, earned, last_answer)
        SELECT h.member_id, sum(answers), sum(seconds), sum(earned),
            (SELECT max(id) FROM pipeline_answer a WHERE a.member_id = h.member_id)
        FROM pipeline_hour h GROUP BY 1
    """)
