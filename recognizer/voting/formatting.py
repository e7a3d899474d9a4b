"""Adapts the case and punctuation of the winning words to the layout system's sentences."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from recognizer.voting.output_words import OutputWord
from recognizer.voting.systems import SourceWord, System
from timedtext.segmentation.sentences import SENTENCE_END
from timedtext.tokenizer import split_punctuation

# By language: the function words that keep their capital inside a sentence.
CAPITALIZED_WORDFORMS = {"en": {"i", "i'd", "i'll", "i'm", "i've"}}


def format_words(
    segments: Sequence[Sequence[OutputWord]],
    systems: Sequence[System],
    layout_index: int,
    language: str,
) -> None:
    """Update the words of `segments` in place. Text that only the layout provides is unchanged."""
    layout = systems[layout_index]
    is_upper_case = [_is_upper_case(system) for system in systems]
    names = _collect_names(systems) | CAPITALIZED_WORDFORMS.get(language.partition("-")[0], set())
    for words in segments:
        for output in words:
            if is_upper_case[output.system_index] != is_upper_case[layout_index]:
                convert_case = str.upper if is_upper_case[layout_index] else str.lower
                _set_occurrence(output, convert_case(output.word.occurrence))
        assert words[0].segment_key
        if layout.is_formatted and words[0].segment_key[0] == layout_index:
            _transfer_punctuation(words, layout, layout_index)
            if not is_upper_case[layout_index]:
                _adjust_capitals(words, systems, layout_index, names)


def _is_upper_case(system: System) -> bool:
    return (
        len(system.tokens) > 1
        and "".join(word.occurrence for word in system.transcript.iter_words()).isupper()
    )


def _collect_names(systems: Sequence[System]) -> set[str]:
    """Return the wordforms that some system capitalizes inside a sentence."""
    return {
        word.wordform
        for system in systems
        if system.is_formatted
        for segment in system.transcript.segments
        for previous, word in pairwise(segment.words)
        if _is_capitalized(word.occurrence) and not SENTENCE_END.search(previous.occurrence)
    }


def _transfer_punctuation(words: Sequence[OutputWord], layout: System, layout_index: int) -> None:
    """Give replacements the layout's punctuation, and keep the segment's last mark at its end."""
    assert words[0].segment_key
    original_words = layout.transcript.segments[words[0].segment_key[1]].words
    final_suffix = split_punctuation(original_words[-1].occurrence)[2]
    for output in words:
        prefix, letters, suffix = split_punctuation(output.word.occurrence)
        replaced = output.slot.words[layout_index]
        ends_slot = output.offset == output.slot_word_count - 1
        if replaced and output.system_index != layout_index:
            if output.offset == 0:
                prefix = split_punctuation(replaced[0].word.occurrence)[0]
            if ends_slot:
                suffix = split_punctuation(replaced[-1].word.occurrence)[2]
        was_last = replaced and ends_slot and replaced[-1].word is original_words[-1]
        if output is words[-1]:
            suffix = suffix if was_last else final_suffix or suffix
        elif was_last and SENTENCE_END.search(suffix):
            suffix = ""
        if letters:
            _set_occurrence(output, prefix + letters + suffix)


def _adjust_capitals(
    words: Sequence[OutputWord], systems: Sequence[System], layout_index: int, names: set[str]
) -> None:
    """Change the initial of each word that has become, or has ceased to be, a sentence's first."""
    assert words[0].segment_key
    original = systems[layout_index].transcript.segments[words[0].segment_key[1]]
    previous: OutputWord | None = None
    for output in words:
        source, system = output.source, systems[output.system_index]
        previous_index = previous.source.word_index if previous else -1
        is_unchanged = (
            output.system_index == layout_index
            and (previous is None or previous.system_index == layout_index)
            and source.word_index == previous_index + 1
        )
        if previous:
            starts_sentence = bool(SENTENCE_END.search(previous.word.occurrence))
        else:
            starts_sentence = _is_capitalized(original.words[0].occurrence)
        previous = output
        prefix, letters, suffix = split_punctuation(output.word.occurrence)
        was_first = _is_sentence_start(source, system)
        if is_unchanged or (
            starts_sentence
            and was_first
            and output.system_index == layout_index
            and source.word_index
        ):
            continue
        if starts_sentence:
            letters = letters[:1].title() + letters[1:]
        elif was_first and output.word.wordform not in names and letters[1:] == letters[1:].lower():
            letters = letters.lower()
        _set_occurrence(output, prefix + letters + suffix)


def _is_sentence_start(source: SourceWord, system: System) -> bool:
    words = system.transcript.segments[source.segment_index].words
    return not source.word_index or bool(
        SENTENCE_END.search(words[source.word_index - 1].occurrence)
    )


def _is_capitalized(occurrence: str) -> bool:
    return split_punctuation(occurrence)[1][:1].isupper()


def _set_occurrence(output: OutputWord, occurrence: str) -> None:
    if occurrence != output.word.occurrence:
        output.word = replace(output.word, occurrence=occurrence)
