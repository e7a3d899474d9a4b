"""Stores a system's hypotheses for a test set."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef

from scoring.alignment.lattice import OR, parse_alternatives
from scoring.pairing import pair
from scoring.reading import Reader
from scoring.types import PairingKind, Source, SourceLine
from timedtext.records import Origin
from timedtext.tokenizer import join_occurrences
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Patch
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint
from transcribe.evaluation.models import Clip, Submission, Version
from transcribe.evaluation.selectors.export import get_clip_filename
from transcribe.evaluation.selectors.leakage import find_trained_clip_key, require_untrained_clips
from transcribe.evaluation.services.versions import validate_clip_text
from transcribe.evaluation.uploads import link_with_original_name

DRAFT_SYSTEM_NAME = "Doslova"
# A segment may have shrunk since its draft, as edits removed words from its ends.
SEGMENT_SEARCH_MARGIN_SECONDS = 30.0


def submit_hypotheses(
    version: Version, system_name: str, path: Path, filename: str, author: User | None
) -> Submission:
    clips = _load_untrained_clips(version)
    if system_name == DRAFT_SYSTEM_NAME:
        raise ServiceError("That name is kept for Doslova's own draft.")
    with link_with_original_name(path, filename) as link:
        hypotheses = _match_hypotheses(version, clips, Reader(hypothesis=True).read(link))
    try:
        with transaction.atomic():
            return version.test_set.submissions.create(
                system=system_name, hypotheses=hypotheses, author=author
            )
    except IntegrityError as error:
        raise ServiceError(
            "The leaderboard already has “%(name)s”. Give this one another name.", name=system_name
        ) from error


def submit_machine_draft(version: Version, author: User | None) -> Submission:
    """Submit each clip's first machine transcript, from before any correction."""
    clips = _load_untrained_clips(version)
    drafts = _load_first_drafts(version)
    hypotheses = {
        clip.key: _get_clip_text(draft.values(), clip)
        for clip in clips
        if (draft := drafts.get(clip.recording_id or 0))
    }
    if not hypotheses:
        raise ServiceError("None of these clips comes from a recording that had a machine draft.")
    submissions = version.test_set.submissions
    with transaction.atomic():
        # Earlier versions may have clips that this one lacks.
        stored_hypotheses = (
            submissions.filter(own=True).values_list("hypotheses", flat=True).first()
        )
        fields = {"hypotheses": (stored_hypotheses or {}) | hypotheses, "author": author}
        submission, _created = submissions.update_or_create(
            system=DRAFT_SYSTEM_NAME, own=True, defaults=fields
        )
    return submission


def _load_untrained_clips(version: Version) -> list[Clip]:
    """Return the version's clips, or raise ServiceError if a model was trained on one."""
    clips = list(version.clips)
    require_untrained_clips(find_trained_clip_key(version.test_set.collection, clips))
    return clips


def _match_hypotheses(version: Version, clips: Sequence[Clip], source: Source) -> dict[str, str]:
    """Return the hypothesis texts by clip key.

    Those that match no clip are included under their ids, so that reports can list them.
    """
    references = [
        SourceLine(clip.key, "", attributes={"audio": get_clip_filename(clip)}) for clip in clips
    ]
    pairing = pair(Source(str(version), "table", PairingKind.IDS, references), source)
    # A set that was imported without ids has row numbers for them, so row order identifies a clip.
    has_row_number_ids = all(clip.key == str(number) for number, clip in enumerate(clips, 1))
    if (
        not source.lines
        or any(len(unit.reference) > 1 for unit in pairing.units)
        or (pairing.is_by_order and not has_row_number_ids)
    ):
        raise ServiceError("The file needs a hypothesis for each clip, with the clip's id.")
    texts = dict.fromkeys(pairing.extra, "")
    texts |= {line.id: line.text for line in source.lines if line.id in texts}
    texts |= {
        reference_lines[0].id: " ".join(line.text for line in hypothesis_lines)
        for reference_lines, hypothesis_lines in pairing.units
        if hypothesis_lines
    }
    for key, text in texts.items():
        validate_clip_text(key, text)
        if OR in parse_alternatives(text, str.split, strict=False):
            raise ServiceError(
                "“%(id)s” offers alternatives. On a leaderboard a system must choose.", id=key
            )
    return texts


def _load_first_drafts(version: Version) -> dict[int, dict[int, WordRow]]:
    """Return the machine words of revision 1 near the clips, by recording id and word id.

    Each word has the latest times that the change log records for it.
    """
    nearby_clips = Clip.objects.filter(
        recording=OuterRef("recording"),
        start__lt=OuterRef("end") + SEGMENT_SEARCH_MARGIN_SECONDS,
        end__gt=OuterRef("start") - SEGMENT_SEARCH_MARGIN_SECONDS,
    )
    segments = Segment.objects.filter(
        Exists(nearby_clips), recording__in=version.clips.values("recording")
    )
    patches = Patch.objects.filter(segment__in=segments).order_by("pk")
    patch_values = patches.values_list("change__recording", "change__revision", "new")
    drafts: defaultdict[int, dict[int, WordRow]] = defaultdict(dict)
    for recording_id, revision, rows in patch_values.iterator():
        rows_by_id = drafts[recording_id]
        for row in rows:
            if row.id in rows_by_id or (revision == 1 and row.origin == Origin.MACHINE):
                rows_by_id[row.id] = row
    return drafts


def _get_clip_text(rows: Iterable[WordRow], clip: Clip) -> str:
    """Return the text of the rows whose midpoints are inside `clip`."""
    start, end = clip.start or 0, clip.end or 0
    return join_occurrences(
        row.occurrence for row in rows if start <= compute_row_midpoint(row) < end
    )
