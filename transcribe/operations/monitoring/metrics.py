"""Prometheus metrics. Request latency is per web process, and the others are site-wide."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Histogram,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from rest_framework.decorators import api_view
from rest_framework.request import Request

from transcribe.accounts.permissions import require_site_admin
from transcribe.core.disk import get_free_bytes
from transcribe.core.process_roles import PROCESS_ROLES, get_running_roles
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.models import Edit
from transcribe.jobs.models import Job
from transcribe.operations.monitoring.health import run_health_checks
from transcribe.search.selectors.indexes import count_stale_recordings

VERDICT_LATENCY_WINDOW = timedelta(minutes=5)
MAX_VERDICT_SAMPLE_COUNT = 1000


def get_oldest_pending_edit_age() -> float:
    """Return the age in seconds, or 0 if no edit is pending."""
    pending_edits = Edit.objects.filter(state=Edit.State.PENDING)
    oldest_time = pending_edits.aggregate(oldest_time=Min("created"))["oldest_time"]
    return (timezone.now() - oldest_time).total_seconds() if oldest_time else 0.0


def _compute_p95_verdict_seconds() -> float:
    rows = Edit.objects.order_by("-pk").values_list("created", "settled")[:MAX_VERDICT_SAMPLE_COUNT]
    window_start = timezone.now() - VERDICT_LATENCY_WINDOW
    latencies = sorted(
        verdict_time - submit_time
        for submit_time, verdict_time in rows
        if verdict_time and verdict_time > window_start
    )
    return latencies[len(latencies) * 95 // 100].total_seconds() if latencies else 0.0


def _count_by_state(model: type[Edit | Job]) -> dict[str, int]:
    counts = model.objects.order_by().values_list("state").annotate(Count("pk"))
    return dict.fromkeys(model.State.values, 0) | dict(counts)


def _build_gauge(name: str, help_text: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"doslova_{name}", help_text, value)


def _build_labeled_gauge(
    name: str, help_text: str, label: str, values: Mapping[str, float]
) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"doslova_{name}", help_text, labels=[label])
    for label_value, value in values.items():
        family.add_metric([label_value], value)
    return family


class SiteCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        health = {name: not error_message for name, error_message in run_health_checks().items()}
        yield _build_labeled_gauge("part_up", "Whether the dependency is healthy.", "part", health)
        running_roles = get_running_roles()
        roles = {role: role in running_roles for role in PROCESS_ROLES}
        yield _build_labeled_gauge("role_up", "Whether the process role is running.", "role", roles)
        yield _build_labeled_gauge("edits", "Edits by state.", "state", _count_by_state(Edit))
        yield _build_labeled_gauge("jobs", "Jobs by state.", "state", _count_by_state(Job))
        durations = Recording.objects.aggregate(
            audio=Sum("duration", default=0), manual=Sum("manual_seconds", default=0)
        )
        yield _build_labeled_gauge(
            "corpus_seconds", "Total audio and manually transcribed speech.", "kind", durations
        )
        yield _build_gauge(
            "edit_wait_seconds",
            "The age of the oldest pending edit.",
            get_oldest_pending_edit_age(),
        )
        yield _build_gauge(
            "verdict_seconds",
            "The 95th percentile of recent submit-to-verdict latency.",
            _compute_p95_verdict_seconds(),
        )
        yield _build_gauge(
            "unindexed_recordings",
            "Recordings whose latest revision is not indexed.",
            count_stale_recordings(),
        )
        yield _build_gauge(
            "disk_free_bytes",
            "Free space in the data directory.",
            get_free_bytes(settings.DATA_DIRECTORY),
        )


REGISTRY = CollectorRegistry()
REGISTRY.register(SiteCollector())
REQUEST_SECONDS = Histogram(
    "doslova_request_seconds",
    "Time from a request to the start of its response.",
    ["route", "status"],
    registry=REGISTRY,
    buckets=(0.01, 0.05, 0.2, 0.5, 2, 10),
)


@extend_schema(exclude=True)
@api_view()
def export_metrics(request: Request) -> HttpResponse:
    require_site_admin(request)
    return HttpResponse(generate_latest(REGISTRY), CONTENT_TYPE_PLAIN_0_0_4)
