"""What Prometheus reads. No query here touches a table that grows with the dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from django.conf import settings
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from crowdmask.metrics.counting import BOUNDS
from crowdmask.models import RequestCount
from pipeline.background import jobs
from pipeline.background.queues import QUEUES, queue_of
from pipeline.models import Job
from pipeline.models.ledger import Account


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Everything()), CONTENT_TYPE_PLAIN_0_0_4)


class Everything(Collector):
    def collect(self) -> list[Metric]:
        return [*_requests(), _answers(), *_queues(), _failures()]


def _requests() -> Iterator[Metric]:
    by_status: Counter[tuple[str, str]] = Counter()
    by_bound: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seconds: defaultdict[str, float] = defaultdict(float)
    for row in RequestCount.objects.all():
        by_status[row.route, str(row.status)] += row.requests
        by_bound[row.route][row.within] += row.requests
        seconds[row.route] += row.seconds

    total = CounterMetricFamily("crowdmask_requests", "Requests served.", labels=["route", "status"])
    for labels, requests in by_status.items():
        total.add_metric(labels, requests)
    yield total

    times = HistogramMetricFamily("crowdmask_request_seconds", "Time to the first byte.", labels=["route"])
    for route, counts in by_bound.items():
        buckets = zip(BOUNDS, accumulate(counts[bound] for bound in BOUNDS), strict=True)
        times.add_metric([route], list(buckets), seconds[route])
    yield times


def _answers() -> Metric:
    answers = CounterMetricFamily("crowdmask_answers", "Answers, as of the last sweep.", labels=["project"])
    for project, total in Account.objects.values_list("member__project").annotate(total=Sum("answers")):
        answers.add_metric([str(project)], total)
    return answers


def _queues() -> Iterator[Metric]:
    depth = GaugeMetricFamily("crowdmask_jobs_waiting", "Jobs that are due and not begun.", labels=["queue"])
    age = GaugeMetricFamily("crowdmask_job_wait_seconds", "The longest wait among them.", labels=["queue"])
    due = list(jobs.due().values_list("kind", "run_after"))
    now = timezone.now()
    for queue in QUEUES:
        waits = [(now - since).total_seconds() for kind, since in due if queue_of(kind) == queue]
        depth.add_metric([queue], len(waits))
        age.add_metric([queue], max(waits, default=0))
    yield from (depth, age)


def _failures() -> Metric:
    failures = GaugeMetricFamily(
        "crowdmask_jobs_failed", "Jobs whose last attempt failed.", labels=["kind", "outcome"]
    )
    failed = Job.objects.filter(state__in=[Job.State.FAILED, Job.State.DUE], attempts__gt=0)
    for kind, state, total in failed.values_list("kind", "state").annotate(total=Count("id")):
        failures.add_metric([kind, "retrying" if state == Job.State.DUE else "given_up"], total)
    return failures
