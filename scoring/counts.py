"""Error counts, and the alignment of two texts that have no alternatives."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from scoring.edit_operations import compute_edit_operations
from scoring.exceptions import ScoringError

CORRECT, SUBSTITUTED, DELETED, INSERTED = "CSDI"
# An optional word that only the reference has, and one that only the hypothesis has.
OPTIONAL_DELETION, OPTIONAL_INSERTION = "di"
STEP_BY_OPERATION = {"replace": SUBSTITUTED, "delete": DELETED, "insert": INSERTED}


class Counts(NamedTuple):
    """Error counts. `length` is the length of the reference, in words or in characters."""

    length: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        """`errors / length`. An empty reference counts as length 1."""
        return self.errors / max(self.length, 1)

    @classmethod
    def from_steps(cls, steps: str) -> Counts:
        insertions = steps.count(INSERTED)
        length = len(steps) - insertions
        return cls(length, steps.count(SUBSTITUTED), steps.count(DELETED), insertions)


def sum_counts(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


class AlignmentColumn(NamedTuple):
    step: str
    reference: str
    hypothesis: str


class Alignment(NamedTuple):
    """The words on the best path of each side, and one step letter per column."""

    reference: Sequence[str]
    hypothesis: Sequence[str]
    steps: str
    # The index of each reference word among the tokens of its lattice.
    reference_indexes: Sequence[int] = ()

    def iter_columns(self) -> Iterator[AlignmentColumn]:
        reference, hypothesis = iter(self.reference), iter(self.hypothesis)
        for step in self.steps:
            yield AlignmentColumn(
                step,
                "" if step in (INSERTED, OPTIONAL_INSERTION) else next(reference),
                "" if step in (DELETED, OPTIONAL_DELETION) else next(hypothesis),
            )


def count_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> Counts:
    operations = compute_edit_operations(reference, hypothesis)
    substitutions = [name for name, _, _ in operations].count("replace")
    indel_count = len(operations) - substitutions
    deletions = (indel_count + len(reference) - len(hypothesis)) // 2
    return Counts(len(reference), substitutions, deletions, indel_count - deletions)


def align_plain(reference: Sequence[str], hypothesis: Sequence[str]) -> Alignment:
    steps = []
    next_index = 0
    for name, index, _ in compute_edit_operations(reference, hypothesis):
        steps.append(CORRECT * (index - next_index) + STEP_BY_OPERATION[name])
        next_index = index + (name != "insert")
    steps.append(CORRECT * (len(reference) - next_index))
    return Alignment(reference, hypothesis, "".join(steps), range(len(reference)))


def count(
    references: str | Sequence[str], hypotheses: str | Sequence[str], characters: bool = False
) -> Counts:
    """Count the errors in one text or a list of texts, split at whitespace and not normalized."""
    references = [references] if isinstance(references, str) else references
    hypotheses = [hypotheses] if isinstance(hypotheses, str) else hypotheses
    if len(references) != len(hypotheses):
        raise ScoringError(
            "There are %(reference_count)s references but %(hypothesis_count)s hypotheses.",
            reference_count=len(references),
            hypothesis_count=len(hypotheses),
        )
    to_sequence = str.strip if characters else str.split
    sequences = map(to_sequence, references), map(to_sequence, hypotheses)
    return sum_counts(map(count_edits, *sequences, strict=True))
