from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.collection import Collection, Guide, Membership, Visibility
from transcribe.corpus.models.recording import Bookmark, Overlap, Recording, Split, Stretch
from transcribe.corpus.models.segment import Segment, Speaker

__all__ = [
    "Bookmark",
    "Change",
    "Collection",
    "Guide",
    "Membership",
    "Overlap",
    "Patch",
    "Recording",
    "Segment",
    "Speaker",
    "Split",
    "Stretch",
    "Visibility",
]
