from pipeline.models.crew import Member, Project
from pipeline.models.jobs import Job
from pipeline.models.quality import Gold, Standing
from pipeline.models.queue import Answer, Assignment, Question

__all__ = ["Answer", "Assignment", "Gold", "Job", "Member", "Project", "Question", "Standing"]
