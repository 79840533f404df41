from pipeline.models.crew import Member, Project
from pipeline.models.jobs import Job
from pipeline.models.proposals import Proposal
from pipeline.models.quality import Gold, Standing
from pipeline.models.queue import Answer, Assignment, Question
from pipeline.models.releases import Release

__all__ = [
    "Answer",
    "Assignment",
    "Gold",
    "Job",
    "Member",
    "Project",
    "Proposal",
    "Question",
    "Release",
    "Standing",
]
