"""The structure of an ELAN document, which `Transcript.elan_template` carries to the writer.

A template is the source document without annotations and time slots, so it has no transcript
text. Elements and attributes whose names start with PRIVATE_PREFIX record how the document was
read, and are not written to ELAN files.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from timedtext.exceptions import FormatError
from timedtext.io.json import parse_json
from timedtext.io.xml import parse_xml
from timedtext.records import Annotation, Tier
from timedtext.tiers.roles import TierRole
from timedtext.timestamps import parse_number, to_milliseconds

ROOT_TAG = "ANNOTATION_DOCUMENT"
PRIVATE_PREFIX = "doslova-"
SPEECH_TAG = f"{PRIVATE_PREFIX}speech"
# On a tier: the parent that its annotations refer to, which PARENT_REF may misname.
PARENT_ATTRIBUTE = f"{PRIVATE_PREFIX}parent"
# On the media descriptor to which the transcript's times refer.
SELECTED_ATTRIBUTE = f"{PRIVATE_PREFIX}selected"
# A header property, which ELAN preserves: a JSON object of role names by tier name.
ROLES_PROPERTY = "doslova:roles"


@dataclass(frozen=True, slots=True)
class SpeechTiers:
    """The names of the tiers that are written from one speaker's segments. Any may be empty."""

    speaker: str
    segments: str = ""
    words: str = ""
    phones: str = ""
    # The times of the source's annotations. They identify the tiers after the speaker is renamed.
    spans: tuple[Annotation, ...] = ()
    # The speaker in the source, if `speaker` replaces that name.
    previous_speaker: str | None = None

    @property
    def text_tier(self) -> str:
        return self.segments or self.words


@dataclass(frozen=True, slots=True)
class Template:
    root: Element
    # By name, in document order, without annotations.
    tiers: dict[str, Tier] = field(default_factory=dict)
    speech_tiers: Sequence[SpeechTiers] = ()


def build_template(
    root: Element,
    tiers: Sequence[Tier],
    speech_tiers: Sequence[SpeechTiers],
    roles: Mapping[str, TierRole],
) -> str:
    """Return the template of the document `root`, whose TIER elements were read as `tiers`."""
    template = Element(ROOT_TAG, root.attrib)
    parsed_tiers = iter(tiers)
    for element in root:
        if element.tag == "TIER":
            tier = next(parsed_tiers)
            attributes = {"TIER_ID": tier.name, PARENT_ATTRIBUTE: tier.parent}
            SubElement(template, "TIER", element.attrib | attributes)
        elif element.tag not in ("TIME_ORDER", "REF_LINK_SET", SPEECH_TAG):
            template.append(element)
    write_roles(template, roles)
    for group in speech_tiers:
        times = (to_milliseconds(time) for span in group.spans for time in (span.start, span.end))
        names = {"segments": group.segments, "words": group.words, "phones": group.phones}
        element = SubElement(template, SPEECH_TAG, names, speaker=group.speaker)
        element.text = " ".join(map(str, times))
    indent(template, "")
    return tostring(template, "unicode")


def parse_template(text: str) -> Template:
    """Invert `build_template`. An empty `text` gives a template without tiers."""
    if not text:
        return Template(Element(ROOT_TAG))
    root = parse_xml(text, ROOT_TAG, "ELAN")
    constraint_by_type = get_constraints_by_type(root)
    tiers = {}
    for element in root.iterfind("TIER"):
        name, kind = element.get("TIER_ID", ""), element.get("LINGUISTIC_TYPE_REF", "")
        parent = element.get(PARENT_ATTRIBUTE, "")
        tiers[name] = Tier(
            name,
            speaker=element.get("PARTICIPANT", ""),
            constraint=constraint_by_type.get(kind, "") if parent else "",
            parent=parent,
            kind=kind,
            language=element.get("LANG_REF", ""),
        )
    groups = map(_parse_speech_tiers, root.iterfind(SPEECH_TAG))
    speech_tiers = [
        group
        for group in groups
        if group.text_tier and all(name in tiers for name in get_tier_names(group))
    ]
    return Template(root, tiers, speech_tiers)


def _parse_speech_tiers(element: Element) -> SpeechTiers:
    times = [parse_number(value) / 1000 for value in (element.text or "").split()]
    spans = (Annotation(*pair, "") for pair in zip(times[::2], times[1::2], strict=False))
    speaker, segments, words, phones = (
        element.get(name, "") for name in ("speaker", "segments", "words", "phones")
    )
    return SpeechTiers(speaker, segments, words, phones, tuple(spans))


def get_tier_names(group: SpeechTiers) -> list[str]:
    return [name for name in (group.segments, group.words, group.phones) if name]


def get_constraints_by_type(root: Element) -> dict[str, str]:
    return {
        element.get("LINGUISTIC_TYPE_ID", ""): element.get("CONSTRAINTS", "")
        for element in root.iterfind("LINGUISTIC_TYPE")
    }


def get_or_add_header(root: Element) -> Element:
    header = root.find("HEADER")
    if header is None:
        header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    return header


def set_property(root: Element, name: str, value: str) -> None:
    header = get_or_add_header(root)
    header[:] = [child for child in header if (child.tag, child.get("NAME")) != ("PROPERTY", name)]
    SubElement(header, "PROPERTY", NAME=name).text = value


def write_roles(root: Element, roles: Mapping[str, TierRole]) -> None:
    role_names = {tier_name: role.name for tier_name, role in roles.items()}
    set_property(root, ROLES_PROPERTY, json.dumps(role_names, ensure_ascii=False))


def read_roles(root: Element) -> dict[str, TierRole]:
    """Return the roles that the document declares. A damaged declaration counts as none."""
    with suppress(FormatError, AttributeError, KeyError, TypeError):
        role_names = parse_json(root.findtext(f"HEADER/PROPERTY[@NAME='{ROLES_PROPERTY}']", "{}"))
        return {tier_name: TierRole[name] for tier_name, name in role_names.items()}
    return {}
