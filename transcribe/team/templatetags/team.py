"""Template tags that put claims, progress and blocks on other apps' pages."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import number_format

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role, User
from transcribe.corpus.blocks import get_block_reason
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_edit_denial_reason, get_request_access
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.team.charts import build_progress_chart, sample_progress
from transcribe.team.selectors.claims import (
    VisibleClaim,
    get_user_claims,
    get_visible_claims,
    redact_claim,
)
from transcribe.team.selectors.progress import compute_progress

MAX_HOME_CLAIM_COUNT = 20

register = template.Library()


@register.filter
def format_minutes(seconds: float) -> str:
    return number_format(round(seconds / 60, 1), decimal_pos=1, force_grouping=True)


@register.inclusion_tag("team/block_notice.html", name="block_notice", takes_context=True)
def render_block_notice(context: template.RequestContext, collection: Collection) -> dict[str, Any]:
    return {"reason": get_block_reason(context.request, collection)}


@register.simple_tag(takes_context=True)
def get_claims_by_recording(
    context: template.RequestContext, collection: Collection, recordings: Iterable[Recording]
) -> dict[int, list[VisibleClaim]]:
    access, viewer = (
        get_request_access(context.request, collection),
        get_current_user(context.request),
    )
    claims = defaultdict(list)
    for claim in get_visible_claims(list(recordings), access):
        claims[claim.recording_id].append(redact_claim(claim, viewer, access))
    return dict(claims)


@register.inclusion_tag("team/claim_badges.html", name="claim_badges")
def render_claim_badges(
    claims_by_recording: Mapping[int, list[VisibleClaim]], recording: Recording
) -> dict[str, Any]:
    claims = claims_by_recording.get(recording.pk, [])
    return {
        "claims": [claim for claim in claims if claim.user],
        "has_anonymous_claim": not all(claim.user for claim in claims),
    }


@register.inclusion_tag("team/claim_bar.html", name="claim_bar", takes_context=True)
def render_claim_bar(context: template.RequestContext, recording: Recording) -> dict[str, Any]:
    role = get_request_access(context.request, recording.collection).role
    claims = get_claims_by_recording(context, recording.collection, [recording])
    has_account = context.request.user.is_authenticated
    return {
        "recording": recording,
        "claims": claims,
        "has_own_claim": any(claim.is_own for claim in claims.get(recording.pk, [])),
        "can_claim": has_account and not get_edit_denial_reason(recording, role),
        "can_assign": role >= Role.REVIEWER,
    }


@register.inclusion_tag("team/own_claims.html", name="own_claims", takes_context=True)
def render_own_claims(context: template.RequestContext) -> dict[str, Any]:
    if not isinstance(user := context.request.user, User):
        return {}
    claims = get_user_claims(user)
    hidden_count = max(claims.count() - MAX_HOME_CLAIM_COUNT, 0)
    return {"claims": claims[:MAX_HOME_CLAIM_COUNT], "hidden_count": hidden_count}


@register.inclusion_tag("team/progress_chart.html", name="progress_chart", takes_context=True)
def render_progress_chart(
    context: template.RequestContext, collection: Collection
) -> dict[str, Any]:
    viewer = get_current_user(context.request)
    progress = compute_progress(get_visible_recordings(collection, viewer))
    if not progress.points:
        return {}
    samples = sample_progress(progress.points, timezone.localdate())
    return {
        "chart": build_progress_chart(samples),
        "samples": samples,
        "checked_seconds": samples[-1].checked_seconds,
        "speech_seconds": progress.speech_seconds,
        "pending_count": progress.pending_count,
    }
