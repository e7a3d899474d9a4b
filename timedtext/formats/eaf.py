"""Reading of ELAN's annotation format (EAF)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from timedtext.exceptions import Message
from timedtext.io.xml import parse_xml
from timedtext.options import ReadOptions
from timedtext.records import Annotation, Omission, Tier, Transcript
from timedtext.tiers.hierarchy import find_roots
from timedtext.tiers.reading import read_tiers, reserve_unique_name
from timedtext.tiers.template import (
    ROOT_TAG,
    SELECTED_ATTRIBUTE,
    build_template,
    get_constraints_by_type,
    read_roles,
)
from timedtext.timestamps import parse_number, parse_seconds

# Start and end seconds by annotation id.
TimeRanges = dict[str, tuple[float, float]]
PLACEHOLDER_SPEAKERS = ("[none]", "none", "unknown", "unspecified", "***")


def parse_eaf(text: str, options: ReadOptions) -> Transcript:
    root = parse_xml(text, ROOT_TAG, "ELAN")
    media = _select_media(root.findall("HEADER/MEDIA_DESCRIPTOR"), options)
    media.set(SELECTED_ATTRIBUTE, "true")
    origin_milliseconds = get_time_origin(media)
    slot_times = {
        slot.get("TIME_SLOT_ID", ""): parse_seconds(
            (parse_number(value) + origin_milliseconds) / 1000
        )
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    used_names: set[str] = set()
    elements = {
        reserve_unique_name(element.get("TIER_ID", ""), used_names): element
        for element in root.iterfind("TIER")
    }
    parent_by_name = _resolve_parents(elements)
    constraint_by_type = get_constraints_by_type(root)
    time_ranges: TimeRanges = {}
    tiers_by_name: dict[str, Tier] = {}
    for name in find_roots(parent_by_name):
        element, parent = elements[name], tiers_by_name.get(parent_by_name[name])
        time_ranges |= _resolve_alignable_times(element, slot_times)
        time_ranges |= _resolve_reference_times(element, time_ranges)
        tiers_by_name[name] = _parse_tier(name, element, parent, time_ranges, constraint_by_type)
    tiers = [tiers_by_name[name] for name in elements]
    reading = read_tiers(tiers, options, read_roles(root), retain_word_labels=True)
    return replace(
        reading.transcript,
        media=get_media_name(media),
        elan_template=build_template(root, tiers, reading.speech_tiers, reading.roles),
        omissions=(*reading.transcript.omissions, *_list_omissions(root, time_ranges)),
    )


def get_media_name(descriptor: Element) -> str:
    return unquote(descriptor.get("MEDIA_URL", "")).replace("\\", "/").rpartition("/")[2]


def get_time_origin(descriptor: Element) -> float:
    """Return the time in the media file, in milliseconds, at which annotation time is 0."""
    return parse_number(descriptor.get("TIME_ORIGIN") or 0)


def _select_media(descriptors: Sequence[Element], options: ReadOptions) -> Element:
    """Return the descriptor that `options` names, or else the first audio, or else the first."""

    def rank_descriptor(descriptor: Element) -> tuple[bool, bool, bool]:
        name = get_media_name(descriptor).casefold()
        return (
            name == options.media.casefold(),
            PurePosixPath(name).stem == options.recording.casefold(),
            descriptor.get("MIME_TYPE", "").startswith("audio"),
        )

    return max(descriptors, key=rank_descriptor, default=Element("MEDIA_DESCRIPTOR"))


def _resolve_parents(elements: dict[str, Element]) -> dict[str, str]:
    """Return parents by tier name. If PARENT_REF names no tier, the annotations' links decide."""
    tier_by_annotation = {
        annotation.get("ANNOTATION_ID"): name
        for name, element in elements.items()
        for annotation in element.iterfind("ANNOTATION/*")
    }
    parent_by_name = {}
    for name, element in elements.items():
        references = element.iterfind("ANNOTATION/REF_ANNOTATION")
        linked_names = (tier_by_annotation.get(item.get("ANNOTATION_REF")) for item in references)
        parent = element.get("PARENT_REF", "")
        parent_by_name[name] = parent if parent in elements else next(linked_names, "") or ""
    return parent_by_name


def _list_omissions(root: Element, time_ranges: TimeRanges) -> list[Omission]:
    omissions = []
    untimed_texts = tuple(
        annotation.findtext("ANNOTATION_VALUE", "")
        for annotation in root.iterfind("TIER/ANNOTATION/*")
        if annotation.get("ANNOTATION_ID", "") not in time_ranges
    )
    if untimed_texts:
        reason = Message("Annotations left out because nothing gives them a time")
        omissions.append(Omission(reason, untimed_texts))
    if root.find("REF_LINK_SET") is not None:
        omissions.append(Omission(Message("Reference links between annotations are not kept")))
    return omissions


def _resolve_alignable_times(tier: Element, slot_times: dict[str, float]) -> TimeRanges:
    """Return the times of the tier's alignable annotations.

    Slots without a time are interpolated evenly, as ELAN displays them, and added to `slot_times`.
    """
    slots_by_id = {
        annotation.get("ANNOTATION_ID", ""): (
            annotation.get("TIME_SLOT_REF1", ""),
            annotation.get("TIME_SLOT_REF2", ""),
        )
        for annotation in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
    }
    next_slots = dict(slots_by_id.values())
    for first_slot in [slot for slot in next_slots if slot in slot_times]:
        chain = [next_slots.pop(first_slot)]
        while chain[-1] not in slot_times and chain[-1] in next_slots:
            chain.append(next_slots.pop(chain[-1]))
        if chain[-1] in slot_times:
            start = slot_times[first_slot]
            step = (slot_times[chain[-1]] - start) / len(chain)
            slot_times |= {slot: start + step * index for index, slot in enumerate(chain[:-1], 1)}
    return {
        annotation_id: (slot_times[first], max(slot_times[first], slot_times[last]))
        for annotation_id, (first, last) in slots_by_id.items()
        if first in slot_times and last in slot_times
    }


def _resolve_reference_times(tier: Element, parent_ranges: TimeRanges) -> TimeRanges:
    """Return the times of the tier's reference annotations, which divide their parent equally."""
    children_by_parent = defaultdict(list)
    for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
        children_by_parent[annotation.get("ANNOTATION_REF", "")].append(annotation)
    time_ranges = {}
    for parent_id, siblings in children_by_parent.items():
        if parent_id in parent_ranges:
            start, end = parent_ranges[parent_id]
            step = (end - start) / len(siblings)
            for index, annotation_id in enumerate(_order_sibling_ids(siblings)):
                time_ranges[annotation_id] = (start + index * step, start + (index + 1) * step)
    return time_ranges


def _order_sibling_ids(siblings: list[Element]) -> list[str]:
    """Follow the PREVIOUS_ANNOTATION links, or keep the file's order if they are incomplete."""
    ids = [sibling.get("ANNOTATION_ID", "") for sibling in siblings]
    previous_ids = (sibling.get("PREVIOUS_ANNOTATION") for sibling in siblings)
    next_ids = dict(zip(previous_ids, ids, strict=True))
    chain: list[str] = []
    while next_id := next_ids.pop(chain[-1] if chain else None, None):
        chain.append(next_id)
    return chain if len(chain) == len(ids) else ids


def _parse_tier(
    name: str,
    element: Element,
    parent: Tier | None,
    time_ranges: TimeRanges,
    constraint_by_type: dict[str, str],
) -> Tier:
    annotations = [
        Annotation(*time_range, " ".join(child.findtext("ANNOTATION_VALUE", "").split()))
        for child in element.iterfind("ANNOTATION/*")
        if (time_range := time_ranges.get(child.get("ANNOTATION_ID", "")))
    ]
    linguistic_type = element.get("LINGUISTIC_TYPE_REF", "")
    speaker = " ".join(element.get("PARTICIPANT", "").split())
    if parent and not speaker and "@" not in name:
        speaker = parent.speaker
    return Tier(
        name=name,
        annotations=tuple(sorted(annotations, key=lambda annotation: annotation.start)),
        speaker="" if speaker.lower() in PLACEHOLDER_SPEAKERS else speaker,
        constraint=constraint_by_type.get(linguistic_type, "") if parent else "",
        parent=parent.name if parent else "",
        kind=linguistic_type,
        language=element.get("LANG_REF", ""),
    )
