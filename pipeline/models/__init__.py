from pipeline.models.crew import Member, Project
from pipeline.models.jobs import Job
from pipeline.models.proposals import Proposal
from pipeline.models.quality import Gold, Standing
from pipeline.models.queue import Answer, Assignment, Question
from pipeline.models.releases import Placement, Pseudonym, Release
from pipeline.models.vocabulary import Retirement, Surveyed

__all__ = [
    "Answer",
    "Assignment",
    "Gold",
    "Job",
    "Member",
    "Placement",
    "Project",
    "Proposal",
    "Pseudonym",
    "Question",
    "Release",
    "Retirement",
    "Standing",
    "Surveyed",
]
