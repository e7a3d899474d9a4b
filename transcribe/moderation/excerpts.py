"""Word-level diffs for display, with the time span of their audio."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from scoring.diff import compute_hunks
from timedtext.tokenizer import get_separator, join_occurrences
from transcribe.corpus.word_rows import WordRow

# The unchanged words to keep before the first change and after the last.
CONTEXT_WORD_COUNT = 15
ELLIPSIS = "…"

# The HTML element that marks the text, or "" for unchanged text.
type DiffTag = Literal["del", "ins", ""]


class DiffFragment(NamedTuple):
    text: str
    tag: DiffTag


@dataclass(frozen=True)
class Excerpt:
    fragments: list[DiffFragment]
    start: float
    end: float

    @property
    def old_text(self) -> str:
        return self._join_fragments(excluded_tag="ins")

    @property
    def new_text(self) -> str:
        return self._join_fragments(excluded_tag="del")

    def _join_fragments(self, excluded_tag: DiffTag) -> str:
        text = "".join(fragment.text for fragment in self.fragments if fragment.tag != excluded_tag)
        return " ".join(text.split())


def build_excerpt(
    old_rows: Sequence[WordRow], new_rows: Sequence[WordRow], start: float, end: float
) -> Excerpt:
    """Return the diff. `start` and `end` span all rows, and shrink if the context is truncated."""
    old_words = [row.occurrence for row in old_rows]
    new_words = [row.occurrence for row in new_rows]
    hunks = compute_hunks(old_words, new_words)
    tagged_words: list[tuple[list[str], DiffTag]] = []
    index = 0
    if hunks and hunks[0].old.start > CONTEXT_WORD_COUNT:
        index = hunks[0].old.start - CONTEXT_WORD_COUNT
        start = old_rows[index].start
        tagged_words.append(([ELLIPSIS], ""))
    for hunk in hunks:
        tagged_words.append((old_words[index : hunk.old.start], ""))
        tagged_words.append((old_words[hunk.old.start : hunk.old.stop], "del"))
        tagged_words.append((new_words[hunk.new.start : hunk.new.stop], "ins"))
        index = hunk.old.stop
    trailing_words = old_words[index:]
    if hunks and len(trailing_words) > CONTEXT_WORD_COUNT:
        trailing_words = [*trailing_words[:CONTEXT_WORD_COUNT], ELLIPSIS]
        end = old_rows[index + CONTEXT_WORD_COUNT - 1].end
    tagged_words.append((trailing_words, ""))

    fragments: list[DiffFragment] = []
    for words, tag in tagged_words:
        if words:
            if fragments:
                fragments.append(DiffFragment(get_separator(fragments[-1].text, words[0]), ""))
            fragments.append(DiffFragment(join_occurrences(words), tag))
    return Excerpt(fragments, start, end)
