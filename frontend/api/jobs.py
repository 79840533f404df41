from contextlib import suppress
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from kombu.exceptions import OperationalError
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView
from pipeline.background.queues import send_job
from pipeline.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    url = serializers.SerializerMethodField(help_text="Where to follow the job until it is done or failed.")
    result = serializers.DictField(help_text="`done` and `total` while it runs, and then what it did.")

    class Meta:
        model = Job
        fields = ("id", "url", "kind", "state", "result", "error", "created_at")

    def get_url(self, job: Job) -> str:
        return reverse("api-job", args=[job.project_id, job.pk])


def started(job: Job, serializer: type[JobSerializer] = JobSerializer) -> Response:
    """The reply to a request that ordered a job. Somebody waits for it, so it need not wait for the sweep."""
    with suppress(OperationalError):
        send_job(job.pk, job.kind)
    return Response(serializer(job).data, status=202)


@extend_schema(tags=["Jobs"])
class OneJob(LeadView):
    @extend_schema(summary="Follow a job", responses=JobSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(JobSerializer(get_object_or_404(self.project.jobs, pk=job_id)).data)
