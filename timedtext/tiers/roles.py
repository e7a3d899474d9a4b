"""Inference of the role and the speaker of each tier in a Praat or ELAN file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum, auto

import regex

from timedtext.exceptions import FormatError
from timedtext.records import Annotation, Tier
from timedtext.spans import select_within
from timedtext.tiers.hierarchy import ASSOCIATION
from timedtext.tokenizer import to_wordform, tokenize


class TierRole(Enum):
    """In order of precedence for a name with several keywords: "word gloss" is OTHER."""

    OTHER = auto()
    PHONES = auto()
    WORDS = auto()
    SPEECH = auto()


KEYWORDS_BY_ROLE = {
    TierRole.OTHER: """
        translation translations transl translate ft fte ftn fn tf gloss glosses gl gls ge gn
        mb morph morphs morpheme morphemes morphology lemma lemmas pos ps msa ref segnum id
        comment comments note notes nt com noise noises event events gesture gestures gaze
        style topic topics title paragraph tone tones tobi pitch break breaks stress misc
        syllable syllables syll syl mas kan ipa phonetic silences překlad poznámky slabiky
        traduction traducción tradução übersetzung kommentar перевод""",
    TierRole.PHONES: "phone phones phoneme phonemes phon phn fonémy hlásky",
    TierRole.WORDS: "word words wd wrd ort token tokens slova slovo mot mots wort wörter palabras",
    TierRole.SPEECH: """
        segments segment utterance utterances utt phrase phrases sentence sentences text tx txt
        transcript transcription transcriptions trs trn ortho orthography orthographic speech
        default tier ipu ipus turn turns přepis věta věty transcripción transkription""",
}
ROLE_BY_KEYWORD = {
    keyword: role for role, keywords in KEYWORDS_BY_ROLE.items() for keyword in keywords.split()
}
NAME_PART = regex.compile(r"[\p{L}\p{M}]+")
# The names that Doslova writes. A number marks a tier for a speaker's self-overlapping speech.
NATIVE_NAME = regex.compile(r"(?:(.*) - )?(segments|words|phones)(?: \(\d+\))?", regex.DOTALL)
NAME_SUFFIX = regex.compile(r" \(\d+\)$|-?MAU$")
NAME_SEPARATORS = " -_@.:/()[]"
# The keywords and the labels of a tier that numbers the utterances: "ref", "walk.001".
REFERENCE_KEYWORDS = {"ref", "reference", "segnum", "id"}
IDENTIFIER = regex.compile(r"(?:\S+ ){0,2}\S*\d\p{L}?")
# Inference compares tiers pairwise.
MAX_INFERRED_TIER_COUNT = 500
MIN_MATCH_FRACTION = 0.8
BOUNDARY_TOLERANCE_SECONDS = 0.02


def infer_speaker(tier: Tier) -> str:
    """Return ELAN's participant, or else the tier's name without its role keywords."""
    if tier.speaker:
        return tier.speaker
    if match := NATIVE_NAME.fullmatch(tier.name):
        return (match[1] or "").strip()
    if "@" in tier.name:
        return tier.name.rpartition("@")[2].strip()
    name = NAME_SUFFIX.sub("", tier.name)
    remainder = NAME_PART.sub(
        lambda part: "" if part[0].casefold() in ROLE_BY_KEYWORD else part[0], name
    )
    if remainder != name and not NAME_PART.search(remainder):
        return ""
    return remainder.strip(NAME_SEPARATORS)


def get_tier_label(tier: Tier) -> str:
    """Return the tier's name without its speaker: "ft@Ann", "Ann - ft" and "ft@Ben" give "ft"."""
    label, speaker = tier.name.partition("@")[0], regex.escape(tier.speaker)
    if tier.speaker and label == tier.name:
        label = regex.sub(rf"^{speaker}[ _.:-]+|[ _.:-]+{speaker}$", "", label)
    return label.strip() or tier.name


def infer_roles(
    tiers: Sequence[Tier], declared_roles: Mapping[str, TierRole]
) -> dict[str, TierRole]:
    """Return roles by tier name. `declared_roles` are those that Doslova wrote into the file."""
    native_roles = {
        tier.name: ROLE_BY_KEYWORD[match[2]]
        for tier in tiers
        if (match := NATIVE_NAME.fullmatch(tier.name))
    }
    if not declared_roles and len(set(native_roles.values())) == len(TierRole) - 1:
        # Doslova wrote the file, so every other tier is a non-speech tier that it preserved.
        return {tier.name: native_roles.get(tier.name, TierRole.OTHER) for tier in tiers}
    undeclared_tiers = [tier for tier in tiers if tier.name not in declared_roles]
    if len(undeclared_tiers) > MAX_INFERRED_TIER_COUNT:
        raise FormatError("The file has more than %(limit)s tiers.", limit=MAX_INFERRED_TIER_COUNT)
    roles = {tier.name: role for tier in undeclared_tiers if (role := _infer_role_from_name(tier))}
    roles |= declared_roles
    _resolve_associations(tiers, roles)
    roles |= declared_roles
    speech_tiers = [tier for tier in tiers if roles.get(tier.name) is TierRole.SPEECH]
    # Coarse tiers come first, because finer tiers are classified by how they fit into them.
    for tier in sorted(undeclared_tiers, key=lambda tier: len(tier.annotations)):
        if tier.name not in roles:
            roles[tier.name] = _infer_role_from_content(tier, speech_tiers)
            if roles[tier.name] is TierRole.SPEECH:
                speech_tiers.append(tier)
    return {tier.name: roles[tier.name] for tier in tiers}


def _resolve_associations(tiers: Sequence[Tier], roles: dict[str, TierRole]) -> None:
    """Update `roles` so that, of a tier and its associated children, at most one is speech."""
    children_by_parent = defaultdict(list)
    for tier in tiers:
        if tier.constraint == ASSOCIATION and get_labeled_annotations(tier):
            children_by_parent[tier.parent].append(tier.name)
    for parent in tiers:
        children = children_by_parent[parent.name]
        candidates = [name for name in children if roles.get(name) is TierRole.SPEECH]
        if children and is_reference_tier(parent):
            candidates += (name for name in children if name not in roles)
        elif roles.get(parent.name) is TierRole.SPEECH and get_labeled_annotations(parent):
            candidates.insert(0, parent.name)
        if candidates:
            roles |= dict.fromkeys([parent.name, *candidates], TierRole.OTHER)
            roles[candidates[0]] = TierRole.SPEECH


def is_reference_tier(tier: Tier) -> bool:
    """Return whether the tier's annotations number the utterances."""
    name_parts = NAME_PART.findall(get_tier_label(tier).casefold())
    if REFERENCE_KEYWORDS.intersection(name_parts):
        return True
    if tier.constraint == ASSOCIATION or TierRole.OTHER in map(ROLE_BY_KEYWORD.get, name_parts):
        return False
    texts = [label.text for label in get_labeled_annotations(tier)]
    identifiers = set(filter(IDENTIFIER.fullmatch, texts))
    return len(identifiers) > MIN_MATCH_FRACTION * len(texts)


def _infer_role_from_name(tier: Tier) -> TierRole | None:
    if tier.points:
        return TierRole.OTHER
    # WebMAUS's phone tier. Its other tiers have this name as a suffix.
    if tier.name == "MAU":
        return TierRole.PHONES
    if match := NATIVE_NAME.fullmatch(tier.name):
        return ROLE_BY_KEYWORD[match[2]]
    # The speaker's name and the default tier names carry no information about the content.
    ignored_parts = {"default", "tier", *NAME_PART.findall(tier.speaker.casefold())}
    for name, is_type in ((tier.name.partition("@")[0], False), (tier.kind, True)):
        parts = set(NAME_PART.findall(name.casefold())) - ignored_parts
        matched_roles = set(map(ROLE_BY_KEYWORD.get, parts))
        role = next((role for role in TierRole if role in matched_roles), None)
        # A translation often has the linguistic type of the text that it translates.
        if role and not (role is TierRole.SPEECH and is_type):
            return role
    return None


def _infer_role_from_content(tier: Tier, speech_tiers: Sequence[Tier]) -> TierRole:
    related_tiers = [
        other
        for other in speech_tiers
        if other.speaker == tier.speaker or not (other.speaker and tier.speaker)
    ]
    if any(is_word_tier_of(tier, other) for other in related_tiers):
        return TierRole.WORDS
    if tier.constraint or any(_has_same_boundaries(tier, other) for other in related_tiers):
        return TierRole.OTHER
    labels = get_labeled_annotations(tier)
    short_count = sum(len(label.text) <= 3 and label.end - label.start < 0.2 for label in labels)
    return TierRole.OTHER if short_count > MIN_MATCH_FRACTION * len(labels) else TierRole.SPEECH


def get_labeled_annotations(tier: Tier) -> list[Annotation]:
    return [annotation for annotation in tier.annotations if annotation.text]


def is_word_tier_of(tier: Tier, speech_tier: Tier) -> bool:
    """Return whether the annotations of `tier` are the individual words of `speech_tier`."""
    labels = get_labeled_annotations(tier)
    if sum(" " not in label.text for label in labels) < MIN_MATCH_FRACTION * len(labels):
        return False
    utterances = get_labeled_annotations(speech_tier)
    match_count = 0
    for utterance in utterances:
        wordforms = set(map(to_wordform, tokenize(utterance.text)))
        words = select_within(utterance, labels)
        match_count += sum(to_wordform(word.text) in wordforms for word in words)
    return match_count >= MIN_MATCH_FRACTION * len(labels) and match_count > len(utterances)


def _has_same_boundaries(tier: Tier, speech_tier: Tier) -> bool:
    """Return whether `tier` repeats the boundaries of `speech_tier`, as a translation does."""
    labels, utterances = get_labeled_annotations(tier), get_labeled_annotations(speech_tier)
    match_count = sum(
        any(
            abs(utterance.start - label.start) < BOUNDARY_TOLERANCE_SECONDS
            and abs(utterance.end - label.end) < BOUNDARY_TOLERANCE_SECONDS
            for utterance in select_within(label, utterances)[:2]
        )
        for label in labels
    )
    # A single match is not enough evidence if the file names a participant for the tier.
    return match_count > MIN_MATCH_FRACTION * len(labels) and (match_count > 1 or not tier.speaker)
