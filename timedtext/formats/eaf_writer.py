"""Writing of ELAN's annotation format (EAF), in the structure of the transcript's template."""

import mimetypes
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent

from timedtext.formats.eaf import get_media_name, get_time_origin
from timedtext.io.xml import serialize_xml
from timedtext.records import Tier, Transcript
from timedtext.tiers.arrangement import arrange_tiers
from timedtext.tiers.constraints import apply_constraints
from timedtext.tiers.hierarchy import CONSTRAINTS, SYMBOLIC_CONSTRAINTS, TIME_SUBDIVISION
from timedtext.tiers.reading import reserve_unique_name
from timedtext.tiers.template import (
    PRIVATE_PREFIX,
    SELECTED_ATTRIBUTE,
    Template,
    get_constraints_by_type,
    get_or_add_header,
    parse_template,
    set_property,
    write_roles,
)
from timedtext.timestamps import to_milliseconds

SCHEMA_ATTRIBUTE = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
VERSION_ATTRIBUTES = {
    "FORMAT": "3.0",
    "VERSION": "3.0",
    SCHEMA_ATTRIBUTE: "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
# The children of the document, in the schema's order.
ELEMENT_ORDER = (
    *("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE"),
    *("CONSTRAINT", "CONTROLLED_VOCABULARY", "LEXICON_REF", "EXTERNAL_REF"),
)
DEFAULT_TYPE = "default-lt"


def render_eaf(transcript: Transcript) -> str:
    template = parse_template(transcript.elan_template)
    arrangement = arrange_tiers(transcript, template)
    root = template.root
    _set_document_attributes(root)
    builder = _DocumentBuilder(template)
    for tier in arrangement.tiers.values():
        builder.declare_tier(tier)
    for tier, parent_indexes in apply_constraints(arrangement.tiers, arrangement.speech_names):
        builder.add_annotations(tier, parent_indexes)
    origin_milliseconds = _link_media(root, transcript.media, builder.get_start_milliseconds())
    builder.finish_document(origin_milliseconds)
    write_roles(root, arrangement.roles)
    root[:] = [child for tag in ELEMENT_ORDER for child in root.findall(tag)]
    for element in (*root.iterfind("TIER"), *root.iterfind("HEADER/*")):
        for name in [name for name in element.attrib if name.startswith(PRIVATE_PREFIX)]:
            del element.attrib[name]
    indent(root, "")
    return serialize_xml(root)


def _set_document_attributes(root: Element) -> None:
    root.attrib.setdefault("AUTHOR", "")
    root.attrib.setdefault("DATE", datetime.now(UTC).isoformat(timespec="seconds"))
    # ELAN selects the syntax of controlled vocabularies by the version. It changed in 2.8.
    if root.find("CONTROLLED_VOCABULARY/CV_ENTRY") is None:
        root.attrib |= VERSION_ATTRIBUTES


def _link_media(root: Element, media_name: str, start_milliseconds: float) -> int:
    """Link the document to `media_name`, and return that file's time origin in milliseconds."""
    header = get_or_add_header(root)
    descriptor = header.find(f"MEDIA_DESCRIPTOR[@{SELECTED_ATTRIBUTE}]")
    if descriptor is None:
        descriptor = Element("MEDIA_DESCRIPTOR")
        if media_name:
            header.insert(0, descriptor)
    if media_name and media_name != get_media_name(descriptor):
        url, mime_type = f"./{quote(media_name)}", mimetypes.guess_type(media_name)[0] or "audio/*"
        descriptor.attrib |= {"MEDIA_URL": url, "MIME_TYPE": mime_type, "RELATIVE_MEDIA_URL": url}
    # Annotation times cannot be negative, so speech before the origin moves every file's origin.
    if (shift := get_time_origin(descriptor) - start_milliseconds) > 0:
        for linked_media in header.iterfind("MEDIA_DESCRIPTOR"):
            linked_media.set("TIME_ORIGIN", str(round(get_time_origin(linked_media) - shift)))
    return round(get_time_origin(descriptor))


@dataclass(slots=True)
class _TimeSlot:
    milliseconds: int
    # The annotations that refer to the slot, each with the name of the referring attribute.
    references: list[tuple[Element, str]] = field(default_factory=list)


class _DocumentBuilder:
    def __init__(self, template: Template) -> None:
        self._template, self._root = template, template.root
        self._annotation_count = 0
        self._slots: list[_TimeSlot] = []
        constraint_by_type = get_constraints_by_type(self._root)
        self._used_type_ids = set(constraint_by_type)
        # Linguistic type ids by kind and constraint.
        self._type_ids = {pair: pair[0] for pair in constraint_by_type.items()}
        self._entry_ids_by_type = _index_vocabulary_entries(self._root)
        # All by tier name.
        self._elements = {tier.get("TIER_ID", ""): tier for tier in self._root.iterfind("TIER")}
        self._annotation_ids: defaultdict[str, list[str]] = defaultdict(list)
        self._slot_pairs: defaultdict[str, list[tuple[_TimeSlot, _TimeSlot]]] = defaultdict(list)

    def declare_tier(self, tier: Tier) -> None:
        """Write the attributes in which `tier` differs from the template's tier of that name."""
        original = self._template.tiers.get(tier.name)
        if original is None:
            self._elements[tier.name] = SubElement(self._root, "TIER", TIER_ID=tier.name)
        element = self._elements[tier.name]
        if original is None or original.constraint != tier.constraint:
            element.set("LINGUISTIC_TYPE_REF", self._get_or_add_type(tier))
        original = original or Tier(tier.name)
        for attribute, value, original_value in (
            ("PARTICIPANT", tier.speaker, original.speaker),
            ("PARENT_REF", tier.parent, original.parent),
            ("LANG_REF", tier.language, original.language),
        ):
            if value != original_value:
                element.attrib.pop(attribute, None)
                element.attrib |= {attribute: value} if value else {}

    def _get_or_add_type(self, tier: Tier) -> str:
        key = (tier.kind or DEFAULT_TYPE, tier.constraint)
        if key not in self._type_ids:
            type_id = self._type_ids[key] = reserve_unique_name(key[0], self._used_type_ids)
            is_alignable = tier.constraint not in SYMBOLIC_CONSTRAINTS
            element = SubElement(self._root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=type_id)
            element.set("TIME_ALIGNABLE", str(is_alignable).lower())
            element.attrib |= {"CONSTRAINTS": tier.constraint} if tier.constraint else {}
        return self._type_ids[key]

    def add_annotations(self, tier: Tier, parent_indexes: Sequence[int]) -> None:
        """Write the annotations of `tier`. Those of its parent must have been written."""
        tier_element, ids = self._elements[tier.name], self._annotation_ids[tier.name]
        entry_ids = self._entry_ids_by_type.get(tier_element.get("LINGUISTIC_TYPE_REF", ""), {})
        is_symbolic = tier.constraint in SYMBOLIC_CONSTRAINTS
        tag = "REF_ANNOTATION" if is_symbolic else "ALIGNABLE_ANNOTATION"
        for index, annotation in enumerate(tier.annotations):
            self._annotation_count += 1
            ids.append(f"a{self._annotation_count}")
            element = SubElement(SubElement(tier_element, "ANNOTATION"), tag, ANNOTATION_ID=ids[-1])
            SubElement(element, "ANNOTATION_VALUE").text = annotation.text
            if entry_id := entry_ids.get(annotation.text):
                element.set("CVE_REF", entry_id)
            if is_symbolic:
                parent_id = self._annotation_ids[tier.parent][parent_indexes[index]]
                element.set("ANNOTATION_REF", parent_id)
                if _has_sibling(parent_indexes, index, -1):
                    element.set("PREVIOUS_ANNOTATION", ids[index - 1])
            else:
                start_slot, end_slot = self._get_slots(tier, parent_indexes, index)
                start_slot.references.append((element, "TIME_SLOT_REF1"))
                end_slot.references.append((element, "TIME_SLOT_REF2"))
                self._slot_pairs[tier.name].append((start_slot, end_slot))

    def _get_slots(
        self, tier: Tier, parent_indexes: Sequence[int], index: int
    ) -> tuple[_TimeSlot, _TimeSlot]:
        """Return new slots, except that a time subdivision shares its parent's and siblings'."""
        annotation = tier.annotations[index]
        if tier.constraint != TIME_SUBDIVISION:
            return self._add_slot(annotation.start), self._add_slot(annotation.end)
        start_slot, end_slot = self._slot_pairs[tier.parent][parent_indexes[index]]
        if _has_sibling(parent_indexes, index, -1):
            start_slot = self._slot_pairs[tier.name][-1][1]
        if _has_sibling(parent_indexes, index, +1):
            end_slot = self._add_slot(annotation.end)
        return start_slot, end_slot

    def _add_slot(self, seconds: float) -> _TimeSlot:
        self._slots.append(_TimeSlot(to_milliseconds(seconds)))
        return self._slots[-1]

    def get_start_milliseconds(self) -> float:
        return min((slot.milliseconds for slot in self._slots), default=float("inf"))

    def finish_document(self, origin_milliseconds: int) -> None:
        """Write the time slots, and the declarations that the template lacks."""
        root = self._root
        time_order = SubElement(root, "TIME_ORDER")
        for number, slot in enumerate(sorted(self._slots, key=lambda slot: slot.milliseconds), 1):
            slot_id, value = f"ts{number}", str(slot.milliseconds - origin_milliseconds)
            SubElement(time_order, "TIME_SLOT", TIME_SLOT_ID=slot_id, TIME_VALUE=value)
            for annotation, attribute in slot.references:
                annotation.set(attribute, slot_id)
        languages = {element.get("LANG_REF", "") for element in self._elements.values()}
        languages -= {"", *(element.get("LANG_ID") for element in root.iterfind("LANGUAGE"))}
        for language in sorted(languages):
            SubElement(root, "LANGUAGE", LANG_ID=language)
        stereotypes = {element.get("STEREOTYPE") for element in root.iterfind("CONSTRAINT")}
        for constraint in CONSTRAINTS:
            if constraint not in stereotypes:
                SubElement(root, "CONSTRAINT", STEREOTYPE=constraint, DESCRIPTION=constraint)
        set_property(root, "lastUsedAnnotationId", str(self._annotation_count))


def _has_sibling(parent_indexes: Sequence[int], index: int, offset: int) -> bool:
    """Return whether the annotation at `index + offset` has the parent of that at `index`."""
    neighbor = index + offset
    return 0 <= neighbor < len(parent_indexes) and parent_indexes[neighbor] == parent_indexes[index]


def _index_vocabulary_entries(root: Element) -> dict[str, dict[str, str]]:
    """Return the entry ids of the controlled vocabularies, by linguistic type and value."""
    entry_ids_by_vocabulary = {
        vocabulary.get("CV_ID"): {
            value.text or "": entry.get("CVE_ID", "")
            for entry in vocabulary.iterfind("CV_ENTRY_ML")
            for value in entry
        }
        for vocabulary in root.iterfind("CONTROLLED_VOCABULARY")
    }
    return {
        element.get("LINGUISTIC_TYPE_ID", ""): entry_ids_by_vocabulary.get(
            element.get("CONTROLLED_VOCABULARY_REF", ""), {}
        )
        for element in root.iterfind("LINGUISTIC_TYPE")
    }
