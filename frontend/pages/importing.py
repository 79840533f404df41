from django.http import HttpRequest

from frontend.pages.lead import Context, lead_page
from pipeline.files import transfers
from pipeline.importing.uses import Use
from pipeline.models import Job, Project

SHOWN = 10
USES = {
    Use.ACCEPTED: (
        "Accepted work",
        "You trust them. They join the dataset as they are, and nobody is asked.",
    ),
    Use.DRAFTS: ("Drafts", "Workers judge each one, redraw the bad ones and add what was missed."),
    Use.GOLD: ("Gold", "Known answers that train and measure workers. They stay out of the dataset."),
}


@lead_page
def importing(request: HttpRequest, project: Project) -> Context:
    jobs = transfers.imports(project)[:SHOWN]
    return {
        "uses": [(use.value, *USES[use]) for use in Use],
        "jobs": [(job, USES[job.arguments["use"]][0]) for job in jobs],
        "busy": any(job.state not in Job.ENDED for job in jobs),
    }
