"""Loading what a reader of a recording may see. The result is the same for every role."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property

import regex

from transcribe.catalog.selectors.values import FieldValue, list_field_values
from transcribe.chapters.selectors import list_chapters
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_collection_access
from transcribe.corpus.selectors.visibility import is_recording_visible
from transcribe.reader.blocks import (
    Authorship,
    Block,
    Gap,
    Heading,
    Paragraph,
    Sentence,
    Translation,
    build_blocks,
    classify_authorship,
)
from transcribe.tiers.selectors.annotations import get_editable_labels, get_readable_annotations

# An ELAN file may name a tier's language in any way.
LANGUAGE_TAG = regex.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]{2,8})*")


@dataclass
class ReadingDocument:
    recording: Recording
    blocks: list[Block]
    field_values: list[FieldValue]

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return [block for block in self.blocks if isinstance(block, Paragraph)]

    @cached_property
    def headings(self) -> list[Heading]:
        return [block for block in self.blocks if isinstance(block, Heading)]

    @property
    def gaps(self) -> list[Gap]:
        return [block for block in self.blocks if isinstance(block, Gap)]

    @cached_property
    def tier_labels(self) -> list[tuple[int, str]]:
        """The index and the label of each tier that has text in some paragraph."""
        return sorted(
            {
                (translation.tier_index, translation.label)
                for paragraph in self.paragraphs
                for translation in paragraph.translations
            }
        )

    @property
    def direction(self) -> str:
        rtl_count = sum(paragraph.direction == "rtl" for paragraph in self.paragraphs)
        return "rtl" if 2 * rtl_count > len(self.paragraphs) else "ltr"

    @cached_property
    def word_count(self) -> int:
        return sum(len(paragraph.rows) for paragraph in self.paragraphs)

    @cached_property
    def automatic_count(self) -> int:
        return sum(paragraph.automatic_count for paragraph in self.paragraphs)

    @property
    def authorship(self) -> Authorship:
        return classify_authorship(self.automatic_count, self.word_count)

    def get_element_texts(self, element: str) -> list[str]:
        """Return the texts of the public fields that map to the Dublin Core `element`."""
        values = (value for value in self.field_values if value.element == element)
        return [text for value in values for text in value.texts]


def is_recording_public(recording: Recording) -> bool:
    """Return whether a visitor without an account may see `recording`."""
    return is_recording_visible(recording, get_collection_access(recording.collection, None))


def load_reading_document(recording: Recording) -> ReadingDocument:
    translations = _load_translations(recording)
    segment_values = (
        recording.segments.filter(removed=False)
        .order_by("start", "pk")
        .values_list("pk", "start", "end", "speaker__name", "starts_paragraph", "rows")
    )
    segments = [
        Sentence(start, end, speaker or "", starts_paragraph, rows, translations[segment_id])
        for segment_id, start, end, speaker, starts_paragraph, rows in segment_values
    ]
    headings = [Heading(**asdict(chapter)) for chapter in list_chapters(recording)]
    restrictions = [Gap(start, end, is_restricted=True) for start, end in recording.restricted]
    blocks = build_blocks(segments, headings, restrictions)
    return ReadingDocument(recording, blocks, list_field_values(recording))


def _load_translations(recording: Recording) -> defaultdict[int, list[Translation]]:
    """Return the annotations of the sentence-level tiers, by segment id."""
    labels = get_editable_labels(recording)
    annotations = get_readable_annotations().filter(
        tier__recording=recording, tier__is_editable=True, tier__label__in=labels
    )
    translations = defaultdict(list)
    for segment_id, label, language, text in (
        annotations.exclude(text="")
        .order_by("start", "pk")
        .values_list("segment", "tier__label", "tier__language", "text")
    ):
        language_tag = language if LANGUAGE_TAG.fullmatch(language) else ""
        translations[segment_id].append(Translation(labels.index(label), label, language_tag, text))
    return translations
