"""Distribution of a transcript's segments and annotations over the tiers of an ELAN template."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from timedtext.records import Annotation, Segment, Tier, Transcript
from timedtext.spans import compute_overlap_seconds, get_midpoint
from timedtext.tiers.hierarchy import (
    ASSOCIATION,
    CONSTRAINTS,
    INCLUDED_IN,
    SYMBOLIC_CONSTRAINTS,
    find_roots,
)
from timedtext.tiers.layout import (
    TIER_KINDS,
    build_tier_name,
    build_track_annotations,
    group_by_speaker,
    partition_into_tracks,
)
from timedtext.tiers.reading import reserve_unique_name
from timedtext.tiers.roles import ROLE_BY_KEYWORD, TierRole, get_tier_label
from timedtext.tiers.span_index import SpanIndex, compute_overlap_ratio
from timedtext.tiers.template import SpeechTiers, Template, get_tier_names, read_roles


@dataclass(frozen=True, slots=True)
class Arrangement:
    # By name: the template's tiers in its order, then new ones. Their parent links form a forest.
    tiers: dict[str, Tier]
    # The tiers that have the transcript's text.
    speech_names: list[str]
    roles: dict[str, TierRole]


class _TrackSpan(NamedTuple):
    start: float
    end: float
    track: SpeechTiers


def arrange_tiers(transcript: Transcript, template: Template) -> Arrangement:
    arranger = _Arranger(template, transcript.tiers)
    for track, segments in _assign_segments(transcript.segments, template.speech_tiers):
        arranger.add_track(track, segments)
    arranger.add_annotation_tiers()
    return arranger.build_arrangement()


def _assign_segments(
    segments: Sequence[Segment], groups: Sequence[SpeechTiers]
) -> list[tuple[SpeechTiers, list[Segment]]]:
    """Return tracks of non-overlapping segments. A track that `groups` lack has no tier names."""
    segments_by_speaker = group_by_speaker(segments)
    groups_by_speaker = defaultdict(list)
    for group in _rename_speakers(groups, segments_by_speaker):
        groups_by_speaker[group.speaker].append(group)
    tracks = []
    for speaker in dict.fromkeys([*segments_by_speaker, *groups_by_speaker]):
        speaker_groups = groups_by_speaker[speaker] or [SpeechTiers(speaker)]
        segments_by_tier = _distribute(segments_by_speaker.get(speaker, ()), speaker_groups)
        for group in speaker_groups:
            first_track, *other_tracks = partition_into_tracks(segments_by_tier[group.text_tier])
            tracks.append((group, first_track))
            tracks += ((SpeechTiers(speaker), track) for track in other_tracks)
    return tracks or [(SpeechTiers(""), [])]


def _distribute(
    segments: Sequence[Segment], groups: Sequence[SpeechTiers]
) -> defaultdict[str, list[Segment]]:
    """Return one speaker's `segments` by the text tier, among `groups`, that had their times."""
    index = _index_spans(groups)
    segments_by_tier: defaultdict[str, list[Segment]] = defaultdict(list)

    def rank_span(span: _TrackSpan, segment: Segment) -> tuple[bool, float]:
        previous = segments_by_tier[span.track.text_tier][-1:]
        is_free = not previous or previous[0].end <= get_midpoint(segment)
        return is_free, compute_overlap_ratio(span, segment)

    for segment in segments:
        spans = index.find_overlapping(segment)
        best = max(spans, key=partial(rank_span, segment=segment), default=None)
        segments_by_tier[(best.track if best else groups[0]).text_tier].append(segment)
    return segments_by_tier


def _index_spans(groups: Sequence[SpeechTiers]) -> SpanIndex[_TrackSpan]:
    return SpanIndex(
        _TrackSpan(span.start, span.end, group) for group in groups for span in group.spans
    )


def _rename_speakers(
    groups: Sequence[SpeechTiers], segments_by_speaker: Mapping[str, list[Segment]]
) -> list[SpeechTiers]:
    """Give the groups of a speaker without segments to the new speaker who overlaps them most."""
    index = _index_spans([group for group in groups if group.speaker not in segments_by_speaker])
    old_speakers = {group.speaker for group in groups}
    overlap_milliseconds: Counter[tuple[str, str]] = Counter()
    for speaker, segments in segments_by_speaker.items():
        for segment in () if speaker in old_speakers else segments:
            for span in index.find_overlapping(segment):
                overlap = round(1000 * compute_overlap_seconds(span, segment))
                overlap_milliseconds[span.track.speaker, speaker] += overlap
    new_by_old: dict[str, str] = {}
    assigned_speakers = set()
    for (old_speaker, new_speaker), _ in overlap_milliseconds.most_common():
        if old_speaker not in new_by_old and new_speaker not in assigned_speakers:
            new_by_old[old_speaker] = new_speaker
            assigned_speakers.add(new_speaker)
    return [
        replace(
            group,
            speaker=new_by_old.get(group.speaker, group.speaker),
            previous_speaker=group.speaker if group.speaker in new_by_old else None,
        )
        for group in groups
    ]


class _Arranger:
    def __init__(self, template: Template, source_tiers: Sequence[Tier]) -> None:
        self._tiers = dict(template.tiers)
        self._roles = read_roles(template.root)
        self._annotations: defaultdict[str, list[Annotation]] = defaultdict(list)
        self._tracks: list[SpeechTiers] = []
        self._spans: list[_TrackSpan] = []
        speech_names = {name for group in template.speech_tiers for name in get_tier_names(group)}
        self._used_names = set(speech_names)
        self._source_tiers = [
            replace(tier, name=reserve_unique_name(tier.name, self._used_names))
            for tier in source_tiers
        ]
        self._used_names.update(self._tiers)
        for tier in self._source_tiers:
            self._tiers.setdefault(tier.name, replace(tier, annotations=()))
        self._root_by_name = find_roots({name: tier.parent for name, tier in self._tiers.items()})
        for root in set(self._root_by_name.values()):
            self._tiers[root] = replace(self._tiers[root], parent="")
        # The tiers before any of them is attached to a track.
        self._declarations = dict(self._tiers)
        self._speech_names: set[str] = set()
        # Tier names by a track's text tier and a label: "tx@Ben" and "ft" give "ft@Ben".
        self._counterparts: dict[tuple[str, str], str] = {}
        # The tiers that depend on the speech but have no speech tier among their ancestors yet.
        self._detached_names = {
            name for name, root in self._root_by_name.items() if self._tiers[root].constraint
        }

    def add_track(self, track: SpeechTiers, segments: Sequence[Segment]) -> None:
        names = [track.segments, track.words, track.phones]
        # A template gets word and phone tiers that it lacks only if the words are aligned.
        is_aligned = any(word.phones for segment in segments for word in segment.words)
        for index, kind in enumerate(TIER_KINDS):
            if not names[index] and (not track.text_tier or (index and is_aligned)):
                names[index] = self._add_speech_tier(track.speaker, kind, names[:index])
        build_layers = _build_timed_layers if track.segments else build_track_annotations
        layers = build_layers(segments)
        for name, annotations in zip(names, layers, strict=True):
            if name:
                self._annotations[name] += annotations
        track = replace(track, segments=names[0], words=names[1], phones=names[2])
        self._tracks.append(track)
        self._speech_names.add(track.segments)
        self._spans += (_TrackSpan(segment.start, segment.end, track) for segment in segments)

    def _add_speech_tier(self, speaker: str, kind: str, coarser_names: Sequence[str]) -> str:
        name = reserve_unique_name(build_tier_name(speaker, kind), self._used_names)
        parent = coarser_names[-1] if coarser_names else ""
        self._tiers[name] = Tier(name, (), speaker, INCLUDED_IN if parent else "", parent, kind)
        self._roles[name] = ROLE_BY_KEYWORD[kind]
        return name

    def add_annotation_tiers(self) -> None:
        """Add each annotation to its tier, or to the like tier of the speaker whom it annotates."""
        track_by_root: dict[str, SpeechTiers] = {}
        for track in self._tracks:
            if track.segments and track.segments in self._root_by_name:
                track_by_root.setdefault(self._root_by_name[track.segments], track)
        for name, root in self._root_by_name.items():
            if track_owner := track_by_root.get(root):
                self._register_tier(self._tiers[name], track_owner)
        index = SpanIndex(span for span in self._spans if span.track.segments)
        for tier in self._source_tiers:
            self._roles.setdefault(tier.name, TierRole.OTHER)
            home_track = track_by_root.get(self._root_by_name[tier.name])
            is_detached = tier.name in self._detached_names
            for annotation in tier.annotations:
                name = tier.name
                if is_detached or (home_track and annotation.speaker is not None):
                    target = _find_track(annotation, tier, home_track, index) or self._tracks[0]
                    if is_detached or not self._is_in_track(name, target):
                        name = self._get_counterpart(name, target)
                self._annotations[name].append(annotation)
        for name in list(self._root_by_name):
            if name in self._detached_names:
                self._get_counterpart(name, self._tracks[0])

    def _register_tier(self, tier: Tier, track: SpeechTiers) -> None:
        self._counterparts.setdefault((track.text_tier, get_tier_label(tier)), tier.name)
        is_renamed = track.previous_speaker is not None and (
            tier.speaker == track.previous_speaker or tier.name == track.segments
        )
        if is_renamed:
            self._tiers[tier.name] = replace(tier, speaker=track.speaker)

    def _is_in_track(self, name: str, track: SpeechTiers) -> bool:
        return self._root_by_name[name] == self._root_by_name.get(track.segments)

    def _get_counterpart(self, name: str, track: SpeechTiers) -> str:
        """Return the tier of `track` with the label of tier `name`, creating it and its parents."""
        missing_tiers: list[Tier] = []
        counterpart = track.segments
        while name and name not in self._speech_names:
            tier = self._declarations[name]
            if existing := self._counterparts.get((track.text_tier, get_tier_label(tier))):
                counterpart = existing
                break
            missing_tiers.append(tier)
            name = tier.parent
        for tier in reversed(missing_tiers):
            label = get_tier_label(tier)
            if tier.name in self._detached_names:
                self._detached_names.remove(tier.name)
                name = tier.name
            else:
                name = reserve_unique_name(f"{label}@{track.speaker}", self._used_names)
            self._tiers[name] = replace(
                tier,
                name=name,
                speaker=track.speaker,
                parent=counterpart,
                constraint=tier.constraint or ASSOCIATION,
            )
            self._roles[name] = TierRole.OTHER
            counterpart = self._counterparts[track.text_tier, label] = name
        return counterpart

    def build_arrangement(self) -> Arrangement:
        # A tier that is still detached has given all its annotations to counterparts.
        tiers = {
            name: tier for name, tier in self._tiers.items() if name not in self._detached_names
        }
        for name in find_roots({name: tier.parent for name, tier in tiers.items()}):
            tier = replace(tiers[name], annotations=tuple(self._annotations[name]))
            tiers[name] = _validate_link(tier, tiers)
        speech_names = [track.text_tier for track in self._tracks]
        roles = {name: role for name, role in self._roles.items() if name in tiers}
        return Arrangement(tiers, speech_names, roles)


def _build_timed_layers(segments: Sequence[Segment]) -> list[tuple[Annotation, ...]]:
    """As `build_track_annotations`, but leave words with estimated times off the word tier."""
    timed_segments = [
        replace(segment, words=tuple(word for word in segment.words if word.timed))
        for segment in segments
    ]
    spans, words, phones = build_track_annotations(timed_segments)
    pairs = zip(spans, segments, strict=True)
    return [tuple(replace(span, text=segment.text) for span, segment in pairs), words, phones]


def _find_track(
    annotation: Annotation,
    tier: Tier,
    home_track: SpeechTiers | None,
    index: SpanIndex[_TrackSpan],
) -> SpeechTiers | None:
    """Return the track of the segment that `annotation` annotates, or else `home_track`."""
    speaker = tier.speaker if annotation.speaker is None else annotation.speaker

    def rank_span(span: _TrackSpan) -> tuple[bool, float, bool]:
        ratio = compute_overlap_ratio(span, annotation)
        return span.track.speaker == speaker, ratio, span.track is home_track

    best = max(index.find_overlapping(annotation), key=rank_span, default=None)
    return best.track if best else home_track


def _validate_link(tier: Tier, tiers: Mapping[str, Tier]) -> Tier:
    """Return `tier` with a parent and a constraint that ELAN allows together."""
    parent = tier.parent if tier.constraint in CONSTRAINTS else ""
    if tier.constraint not in SYMBOLIC_CONSTRAINTS:
        # An alignable tier cannot depend on a symbolic one.
        while parent and tiers[parent].constraint in SYMBOLIC_CONSTRAINTS:
            parent = tiers[parent].parent
    return replace(tier, parent=parent, constraint=tier.constraint if parent else "")
