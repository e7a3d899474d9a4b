"""Properties of a test set version that do not depend on any submission."""

from collections.abc import Sequence
from typing import NamedTuple

from transcribe.corpus.models.collection import Collection
from transcribe.evaluation.models import Clip
from transcribe.evaluation.selectors.leakage import find_trained_clip_key, get_trained_speaker_ids


class VersionStatistics(NamedTuple):
    clip_count: int
    # None if the duration of any clip is unknown.
    duration_seconds: float | None
    # The fraction of reference words that were confirmed unchanged. None for an imported set.
    confirmed_fraction: float | None
    # By speaker name: whether a model of the collection was trained on that speaker.
    is_trained_by_speaker: dict[str, bool]
    # The key of a clip that a model was trained on, which makes the version unscorable.
    trained_clip_key: str | None


def compute_version_statistics(collection: Collection, clips: Sequence[Clip]) -> VersionStatistics:
    durations = [clip.to_line().duration for clip in clips]
    word_count = sum(clip.words for clip in clips if clip.recording_id)
    confirmed_count = sum(clip.confirmed for clip in clips)
    speaker_ids = {clip.speaker_id for clip in clips if clip.speaker_id}
    trained_speaker_ids = get_trained_speaker_ids(collection, speaker_ids)
    return VersionStatistics(
        clip_count=len(clips),
        duration_seconds=None if None in durations else sum(filter(None, durations)),
        confirmed_fraction=confirmed_count / word_count if word_count else None,
        is_trained_by_speaker={
            clip.speaker_name: clip.speaker_id in trained_speaker_ids
            for clip in clips
            if clip.speaker_name
        },
        trained_clip_key=find_trained_clip_key(collection, clips),
    )
