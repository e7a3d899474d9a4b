"""Conversion of a file's tiers to a transcript: speech tiers become segments, others are kept."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from timedtext.exceptions import FormatError, Message
from timedtext.options import ReadOptions, format_name_list
from timedtext.records import Annotation, Omission, Phone, Segment, Tier, Transcript, Word
from timedtext.segmentation.fragments import TimedFragment, build_segments
from timedtext.segmentation.words import group_words_into_segments, sort_segments
from timedtext.spans import select_within
from timedtext.tiers.hierarchy import ASSOCIATION, SYMBOLIC_CONSTRAINTS, find_roots
from timedtext.tiers.roles import (
    MAX_INFERRED_TIER_COUNT,
    NATIVE_NAME,
    TierRole,
    infer_roles,
    infer_speaker,
    is_word_tier_of,
)
from timedtext.tiers.template import SpeechTiers

PAUSE_LABELS = (
    *("", "sp", "sil", "<sil>", "<eps>", "<p:>", "<p>"),
    *("{pause}", "{sl}", "#", "_", "(...)"),
)

# By tier name.
Roles = dict[str, TierRole]


@dataclass(frozen=True, slots=True)
class TierReading:
    transcript: Transcript
    # The tiers that are absent from `transcript.tiers`, because its segments replace them.
    speech_tiers: list[SpeechTiers]
    # How each tier was used. An unused tier without annotations has no entry.
    roles: Roles


def convert_tiers_to_transcript(tiers: Sequence[Tier], options: ReadOptions) -> Transcript:
    return read_tiers(tiers, options, {}).transcript


def read_tiers(
    tiers: Sequence[Tier],
    options: ReadOptions,
    declared_roles: Mapping[str, TierRole],
    retain_word_labels: bool = False,
) -> TierReading:
    """With `retain_word_labels`, a word tier that is spelled unlike the text is also retained."""
    roles = infer_roles(tiers, declared_roles)
    source_tiers, notes = _select_source_tiers(tiers, roles, declared_roles, options)
    finder = _ChildFinder(tiers, roles, source_tiers)
    used_roles = {
        tier.name: TierRole.OTHER
        for tier in tiers
        # An empty association is kept too, because it awaits translations or notes.
        if tier.annotations
        or (tier.constraint == ASSOCIATION and roles[tier.name] is TierRole.OTHER)
    }
    segments: list[Segment] = []
    groups = []
    respelled_names = set()
    for source in source_tiers:
        is_word_level = roles[source.name] in (TierRole.WORDS, TierRole.PHONES)
        word_tier = source if is_word_level else finder.take_child(source, TierRole.WORDS)
        phone_tier = word_tier and finder.take_child(word_tier, TierRole.PHONES)
        phones = _remove_pauses(phone_tier, [])
        words = _remove_pauses(word_tier, phones)
        convert_tier = _convert_word_tier if is_word_level else _convert_speech_tier
        tier_segments = [_attach_phones(item, phones) for item in convert_tier(source, words)]
        segments += tier_segments
        if (
            retain_word_labels
            and word_tier
            and not is_word_level
            and _is_respelled(word_tier, words, tier_segments)
        ):
            respelled_names.add(word_tier.name)
        used_roles[source.name] = TierRole.SPEECH
        used_roles |= {tier.name: roles[tier.name] for tier in (word_tier, phone_tier) if tier}
        groups.append(
            SpeechTiers(
                infer_speaker(source),
                "" if is_word_level else source.name,
                word_tier.name if word_tier else "",
                phone_tier.name if phone_tier else "",
                source.annotations,
            )
        )
    unused_names = {name for name, role in used_roles.items() if role is TierRole.OTHER}
    other_tiers = _select_other_tiers(tiers, groups, unused_names | respelled_names)
    if len(tiers) > 1 and source_tiers:
        notes.append(Message("The speech is from %(names)s.", names=_format_names(source_tiers)))
    other_names = tuple(tier.name for tier in other_tiers)
    omission = Omission(Message("Other tiers, not read as speech"), other_names)
    transcript = Transcript(
        tuple(sort_segments(segments)),
        next((tier.language for tier in source_tiers if tier.language), ""),
        tiers=other_tiers,
        notes=tuple(notes),
        omissions=(omission,) if other_tiers else (),
    )
    return TierReading(transcript, _exclude_retained_tiers(groups, set(other_names)), used_roles)


class _ChildFinder:
    """Finds the word tier of a speech tier, and the phone tier of a word tier."""

    def __init__(self, tiers: Sequence[Tier], roles: Roles, source_tiers: Sequence[Tier]) -> None:
        self._roles = roles
        self._used_names = {tier.name for tier in source_tiers}
        self._root_by_name = find_roots({tier.name: tier.parent for tier in tiers})
        self._tiers_by_parent: defaultdict[str, list[Tier]] = defaultdict(list)
        self._tiers_by_speaker: defaultdict[str, list[Tier]] = defaultdict(list)
        self._can_compare_content = len(tiers) <= MAX_INFERRED_TIER_COUNT
        # Doslova's own tiers come first, because they have the corrected words.
        for tier in sorted(tiers, key=lambda tier: not NATIVE_NAME.fullmatch(tier.name)):
            if tier.constraint not in SYMBOLIC_CONSTRAINTS:
                self._tiers_by_parent[tier.parent].append(tier)
                self._tiers_by_speaker[infer_speaker(tier)].append(tier)

    def take_child(self, source: Tier, role: TierRole) -> Tier | None:
        """Return an unused tier with `role` for the speech of `source`, and mark it as used."""

        def filter_unused(tiers: Sequence[Tier]) -> Iterator[Tier]:
            return (
                tier
                for tier in tiers
                if self._roles[tier.name] is role and tier.name not in self._used_names
            )

        root = self._root_by_name[source.name]
        independent_tiers = self._tiers_by_parent[""] if self._can_compare_content else []
        matches = chain(
            filter_unused(self._tiers_by_parent[source.name]),
            (
                tier
                for tier in filter_unused(self._tiers_by_speaker[infer_speaker(source)])
                if not tier.parent or self._root_by_name[tier.name] == root
            ),
            (tier for tier in filter_unused(independent_tiers) if is_word_tier_of(tier, source)),
        )
        if child := next(matches, None):
            self._used_names.add(child.name)
        return child


def reserve_unique_name(name: str, used_names: set[str]) -> str:
    """Return `name`, numbered if it is in `used_names`, and add the result to that set.

    Praat is the only tool that allows two tiers with the same name.
    """
    unique_name, number = name, 1
    while unique_name in used_names:
        number += 1
        unique_name = f"{name} ({number})"
    used_names.add(unique_name)
    return unique_name


def _format_names(tiers: Sequence[Tier]) -> str:
    return format_name_list(tier.name for tier in tiers)


def _has_text(tier: Tier) -> bool:
    return any(annotation.text for annotation in tier.annotations)


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _select_source_tiers(
    tiers: Sequence[Tier],
    roles: Roles,
    declared_roles: Mapping[str, TierRole],
    options: ReadOptions,
) -> tuple[list[Tier], list[Message]]:
    """Return the tiers that supply the transcript's text, and notes for the user."""
    interval_tiers = [tier for tier in tiers if not tier.points]
    available_names = _format_names(interval_tiers) or "none"
    if options.tiers:
        for name in options.tiers:
            if _normalize_name(name) not in (_normalize_name(tier.name) for tier in interval_tiers):
                raise FormatError(
                    "There is no tier “%(name)s”. The file has %(names)s.",
                    name=name[:60],
                    names=available_names,
                )
        requested = set(map(_normalize_name, options.tiers))
        return [tier for tier in interval_tiers if _normalize_name(tier.name) in requested], []
    labeled_tiers = list(filter(_has_text, interval_tiers))
    sources = [tier for tier in labeled_tiers if roles[tier.name] is TierRole.SPEECH]
    speakers, source_names = set(map(infer_speaker, sources)), {tier.name for tier in sources}

    def is_independent(tier: Tier) -> bool:
        """Return whether `tier` annotates other speech than `sources` do."""
        if infer_speaker(tier) in speakers or tier.parent in source_names:
            return False
        if tier.parent or len(tiers) > MAX_INFERRED_TIER_COUNT:
            return True
        return not any(is_word_tier_of(tier, source) for source in sources)

    for tier in labeled_tiers:
        if roles[tier.name] is TierRole.WORDS and is_independent(tier):
            sources.append(tier)
            speakers.add(infer_speaker(tier))
            source_names.add(tier.name)
    empty_tiers = [
        tier
        for tier in interval_tiers
        if roles[tier.name] is TierRole.SPEECH and not _has_text(tier)
    ]
    # Doslova's own file may have notes, but no text yet.
    native_names = {
        tier.name
        for tier in empty_tiers
        if tier.name in declared_roles or NATIVE_NAME.fullmatch(tier.name)
    }
    if sources or native_names or not labeled_tiers:
        untranscribed_tiers = [
            tier
            for tier in empty_tiers
            if tier.annotations
            and (tier.name in native_names or (not tier.constraint and is_independent(tier)))
        ]
        return sources + untranscribed_tiers, []
    if not options.lenient:
        raise FormatError(
            "No tier seems to hold words. Name the one to read: %(names)s.", names=available_names
        )
    coarsest_tier = min(labeled_tiers, key=lambda tier: len(tier.annotations))
    note = Message(
        "No tier seems to hold words, so this is no real transcript: “%(name)s” was read as if it "
        "did.",
        name=coarsest_tier.name,
    )
    return [coarsest_tier], [note]


def _is_respelled(tier: Tier, labels: Sequence[Annotation], segments: Sequence[Segment]) -> bool:
    """Return whether the word `labels` of another tool's `tier` cannot be written from the text."""
    words = (word for segment in segments for word in segment.words if word.timed)
    return not NATIVE_NAME.fullmatch(tier.name) and [label.text for label in labels] != [
        word.occurrence.strip() for word in words
    ]


def _remove_pauses(tier: Tier | None, phones: Sequence[Annotation]) -> list[Annotation]:
    """Drop pause labels, except those that span several `phones`: "sil" is a Czech word."""
    return [
        annotation
        for annotation in (tier.annotations if tier else ())
        if annotation.text not in PAUSE_LABELS
        or (annotation.text and len(select_within(annotation, phones)) > 1)
    ]


def _convert_speech_tier(tier: Tier, words: Sequence[Annotation]) -> Iterator[Segment]:
    speaker = infer_speaker(tier)
    for annotation in tier.annotations:
        fragments = [
            TimedFragment(word.text, word.start, word.end)
            for word in select_within(annotation, words)
        ]
        yield from build_segments(
            annotation.text, annotation.start, annotation.end, fragments, speaker
        )


def _convert_word_tier(tier: Tier, words: Sequence[Annotation]) -> Iterator[Segment]:
    speaker, is_timed = infer_speaker(tier), tier.constraint not in SYMBOLIC_CONSTRAINTS
    yield from group_words_into_segments(
        (speaker, Word(word.text, word.start, word.end, timed=is_timed)) for word in words
    )


def _attach_phones(segment: Segment, phones: Sequence[Annotation]) -> Segment:
    def get_phones(word: Word) -> tuple[Phone, ...]:
        return tuple(Phone(item.text, item.start, item.end) for item in select_within(word, phones))

    words = (
        replace(word, phones=get_phones(word)) if word.timed and phones else word
        for word in segment.words
    )
    return replace(segment, words=tuple(words))


def _select_other_tiers(
    tiers: Sequence[Tier], groups: Sequence[SpeechTiers], names: set[str]
) -> tuple[Tier, ...]:
    """Return the tiers in `names`, with their ancestors below the speech tiers.

    A word tier that is the parent of glosses is included, because the words may be corrected later.
    """
    speaker_by_source = {group.segments: group.speaker for group in groups if group.segments}
    parent_by_name = {tier.name: tier.parent for tier in tiers}
    retained_names: set[str] = set()
    for name in names:
        while name in parent_by_name and not (name in retained_names or name in speaker_by_source):
            retained_names.add(name)
            name = parent_by_name[name]
    # Realigned phones would not fit the words of a retained tier.
    retained_names |= {group.phones for group in groups if group.words in retained_names}
    return tuple(
        replace(tier, parent="", speaker=speaker_by_source[tier.parent])
        if tier.parent in speaker_by_source
        else tier
        for tier in tiers
        if tier.name in retained_names
    )


def _exclude_retained_tiers(
    groups: Sequence[SpeechTiers], retained_names: set[str]
) -> list[SpeechTiers]:
    """Remove from `groups` the word and phone tiers that are retained with their annotations."""
    return [
        replace(
            group,
            words="" if group.words in retained_names else group.words,
            phones="" if group.phones in retained_names else group.phones,
        )
        for group in groups
        if group.text_tier not in retained_names
    ]
