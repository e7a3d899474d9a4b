"""Builds the output transcript from the winners.

Each attribute comes from the first system that has it. The layout system, which is the first with
formatted text, provides the segments and the punctuation.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from recognizer.voting.decisions import Decision
from recognizer.voting.formatting import format_words
from recognizer.voting.output_words import OutputWord
from recognizer.voting.systems import System
from recognizer.voting.timing import assign_times
from timedtext.records import Segment, Transcript
from timedtext.segmentation.sentences import split_into_sentences
from timedtext.segmentation.words import sort_segments
from timedtext.spans import get_midpoint, select_within


def assemble_transcript(
    systems: Sequence[System], decisions: Sequence[Decision], language: str
) -> Transcript:
    ranking = sorted(range(len(systems)), key=lambda index: not systems[index].is_formatted)
    layout_index = ranking[0]
    layout = systems[layout_index]
    words = [
        word for decision in decisions for word in _select_spelling(decision, ranking, layout_index)
    ]
    _assign_segments(words)
    _assign_speakers(words, systems, ranking)
    is_timed = any(system.time_resolution for system in systems)
    if is_timed:
        assign_times(words, systems, ranking)
    words_by_segment: dict[tuple[int, int] | None, list[OutputWord]] = {}
    for word in words:
        words_by_segment.setdefault(word.segment_key, []).append(word)
    format_words(list(words_by_segment.values()), systems, layout_index, language)
    segments = [
        segment
        for segment_words in words_by_segment.values()
        for segment in _build_segments(segment_words, systems, is_timed)
    ]
    if is_timed:
        segments = sort_segments([*segments, *_select_untranscribed(layout, words)])
    transcript = replace(layout.transcript, segments=tuple(segments), language=language, notes=())
    if is_timed and not layout.time_resolution:
        # The segments of plain text are paragraphs.
        return split_into_sentences(replace(transcript, timed=True))
    return transcript


def _select_spelling(
    decision: Decision, ranking: Sequence[int], layout_index: int
) -> Iterator[OutputWord]:
    """Yield the winner's words in their most common written form, such as digits or letters."""
    slot, winner, confidences = decision
    if not winner.keys:
        return
    spellings = {
        index: tuple(source.word.wordform for source in slot.words[index])
        for index in ranking
        if index in winner.system_indexes
    }
    counts = Counter(spellings.values())
    system_index = max(spellings, key=lambda index: counts[spellings[index]])
    sources, layout_sources = slot.words[system_index], slot.words[layout_index]
    if len(sources) != len(confidences):
        confidences = [min(confidences)] * len(sources)
    for offset, (source, confidence) in enumerate(zip(sources, confidences, strict=True)):
        word = replace(source.word, confidence=round(confidence, 3))
        if system_index != layout_index:
            # Ids are unique only within one transcript.
            word = replace(word, id=0, edit=0)
        output = OutputWord(
            word, system_index, source, slot, offset, len(sources), not layout_sources
        )
        if layout_sources:
            output.segment_key = layout_index, output.get_counterpart(layout_index).segment_index
        yield output


def _assign_segments(words: Sequence[OutputWord]) -> None:
    """Put each inserted word into an adjacent segment, or else into its own system's segment."""
    for has_key, group in groupby(range(len(words)), lambda index: bool(words[index].segment_key)):
        indexes = [] if has_key else list(group)
        if indexes and indexes[0] > 0 and indexes[-1] + 1 < len(words):
            segment_key = words[indexes[0] - 1].segment_key
            if segment_key == words[indexes[-1] + 1].segment_key:
                for index in indexes:
                    words[index].segment_key = segment_key
    for sequence in (words, words[::-1]):
        for neighbor, word in pairwise(sequence):
            if not word.segment_key and any(
                source.segment_index == word.source.segment_index
                for source in neighbor.slot.words[word.system_index]
            ):
                word.segment_key = neighbor.segment_key
    for word in words:
        word.segment_key = word.segment_key or (word.system_index, word.source.segment_index)


def _assign_speakers(
    words: Sequence[OutputWord], systems: Sequence[System], ranking: Sequence[int]
) -> None:
    """Use one system's labels, because labels of different systems are not comparable."""
    system_index = next((index for index in ranking if systems[index].has_speakers), None)
    if system_index is None:
        return
    segments = systems[system_index].transcript.segments
    speakers = [
        segments[word.get_counterpart(system_index).segment_index].speaker
        if word.slot.words[system_index]
        else None
        for word in words
    ]
    # A word that the system lacks takes the nearest preceding speaker in its segment, or the first.
    speaker_by_segment = {
        word.segment_key: speaker
        for word, speaker in zip(words[::-1], speakers[::-1], strict=True)
        if speaker is not None
    }
    for word, speaker in zip(words, speakers, strict=True):
        if speaker is not None:
            speaker_by_segment[word.segment_key] = speaker
        word.speaker = speaker_by_segment.get(word.segment_key, "")


def _build_segments(
    output_words: Sequence[OutputWord], systems: Sequence[System], is_timed: bool
) -> Iterator[Segment]:
    """Yield one segment per speaker turn. A boundary stays if its word has kept its time."""
    assert output_words[0].segment_key
    system_index, segment_index = output_words[0].segment_key
    original = systems[system_index].transcript.segments[segment_index]
    for speaker, group in groupby(output_words, lambda output: output.speaker):
        words = tuple(output.word for output in group)
        start, end = words[0].start, max(word.end for word in words)
        if not is_timed:
            start, end = original.start, original.end
        elif systems[system_index].time_resolution:
            start = original.start if start == original.words[0].start else start
            end = original.end if end == max(word.end for word in original.words) else end
        yield Segment(start, end, words, speaker)


def _select_untranscribed(layout: System, words: Sequence[OutputWord]) -> list[Segment]:
    """Return the layout's segments without words, except those that another system has filled."""
    inserted_words = sorted(
        (output.word for output in words if output.is_inserted), key=get_midpoint
    )
    return [
        segment
        for segment in (layout.transcript.segments if layout.time_resolution else ())
        if not segment.words and not select_within(segment, inserted_words)
    ]
