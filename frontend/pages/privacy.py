"""The pages that confirm what cannot be undone."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from frontend.pages.lead import Context, lead_page
from frontend.people.privacy import owed_in_words
from pipeline.models import Project


@lead_page
def anonymise(request: HttpRequest, project: Project, member_id: int) -> Context:
    member = get_object_or_404(project.members, pk=member_id)
    return {"member": member, "owed": owed_in_words(project, project.members.filter(pk=member_id))}


@lead_page
def delete_project(request: HttpRequest, project: Project) -> Context:
    return {"owed": owed_in_words(project, project.members.all())}
