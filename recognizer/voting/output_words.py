"""A winning word while the output transcript is assembled."""

from dataclasses import dataclass

from recognizer.voting.slots import Slot
from recognizer.voting.systems import SourceWord
from timedtext.records import Word


@dataclass(slots=True)
class OutputWord:
    word: Word
    # The system whose spelling it has, and its original there.
    system_index: int
    source: SourceWord
    slot: Slot
    # Its index among the slot's output words, and their number.
    offset: int
    slot_word_count: int
    # Whether the layout system has no word in the slot.
    is_inserted: bool
    # A system index and a segment index, which identify its output segment.
    segment_key: tuple[int, int] | None = None
    speaker: str = ""

    def get_counterpart(self, system_index: int) -> SourceWord:
        """Return the word at the same relative position in the slot. The system must have one."""
        sources = self.slot.words[system_index]
        return sources[self.offset * len(sources) // self.slot_word_count]
