"""Every module is imported here, so that Django finds its tables. The most used ones are named too."""

from pipeline.models import appeals, drafts, oversight, pay, repeats, studies
from pipeline.models.crew import Member, Project
from pipeline.models.jobs import Job
from pipeline.models.ledger import Account, Figure, Hour, Rate
from pipeline.models.proposals import Proposal
from pipeline.models.quality import Gold, Standing
from pipeline.models.queue import Answer, Assignment, Question
from pipeline.models.releases import Placement, Pseudonym, Release
from pipeline.models.vocabulary import Retirement, Surveyed

__all__ = [
    "Account",
    "Answer",
    "Assignment",
    "Figure",
    "Gold",
    "Hour",
    "Job",
    "Member",
    "Placement",
    "Project",
    "Proposal",
    "Pseudonym",
    "Question",
    "Rate",
    "Release",
    "Retirement",
    "Standing",
    "Surveyed",
    "appeals",
    "drafts",
    "oversight",
    "pay",
    "repeats",
    "studies",
]
