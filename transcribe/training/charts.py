"""The charts of the retraining page."""

import math
from collections.abc import Sequence
from statistics import fmean

from django.utils.translation import gettext as _

from transcribe.core.charts import MAX_POINT_COUNT, Chart, Point, build_chart
from transcribe.model_registry.models import BASE_MODEL_STAGES, RecognizerVersion, Stage


def build_loss_chart(stage: str, losses: Sequence[float]) -> Chart:
    """Plot the loss by step, averaged over bins so that there are at most MAX_POINT_COUNT."""
    bin_size = math.ceil(len(losses) / MAX_POINT_COUNT)
    points = [
        (index + 1.0, fmean(losses[index : index + bin_size]))
        for index in range(0, len(losses), bin_size)
    ]
    title = _("%(model)s: loss") % {"model": Stage(stage).label}
    return build_chart(title, _("Steps"), {"": points}, has_markers=False)


def build_wer_chart(versions: Sequence[RecognizerVersion]) -> Chart | None:
    """Plot WER against training hours for each kind of recognizer, or return None without scores.

    The series that build on a pretrained model start at zero hours, with its WER.
    """
    scored_versions = sorted(
        (version for version in versions if version.scores),
        key=lambda version: (version.manual_seconds, version.number),
    )
    pretrained_points = [
        (0.0, 100 * version.scores["rival_wer"])
        for version in scored_versions
        if version.scores.get("stock")
    ]
    series: dict[str, list[Point]] = {}
    for version in scored_versions:
        point = version.manual_seconds / 3600, 100 * version.scores["wer"]
        initial_points = pretrained_points[-1:] if version.kind in BASE_MODEL_STAGES else []
        series.setdefault(str(Stage(version.kind).label), initial_points).append(point)
    if not series:
        return None
    title = _("Word errors in a hundred, on held-out speech")
    return build_chart(title, _("Hours of manual speech"), series, has_markers=True)
