"""The input of a replay."""

from dataclasses import dataclass

from transcribe.corpus.selectors.history import SegmentTransition
from transcribe.corrections.models import Edit


@dataclass(frozen=True)
class LogStep(SegmentTransition):
    """One change of one segment."""

    # The edit that made the change, if it wrote to this segment, and did not only retime it.
    edit: Edit | None
    is_reverted: bool
