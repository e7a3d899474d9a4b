"""Articulatory features. A phone's logit is the weighted sum of its features' logits.

The network therefore scores phones, and languages, that it was never trained on.
"""

import math
from functools import lru_cache

import numpy as np

from aligner.array_types import Float32Array
from lexicon.ipa import CONSONANTS, MANNERS, MODIFIERS, SEGMENT, VOWELS, normalize_ipa

# Each vowel activates the nearby points of this grid of height and backness.
VOWEL_GRID = tuple((height, backness) for height in (0, 2, 4, 6) for backness in (0, 2, 4))
PLACE_COUNT = 10
# The order of the network's outputs. network.onnx depends on it.
FEATURE_NAMES = (
    *("silence", "vowel", "rounded", "diphthong", "voiced", "voiceless", "affricate"),
    *(f"vowel {point}" for point in VOWEL_GRID),
    *(f"offglide {point}" for point in VOWEL_GRID),
    *MANNERS,
    *(f"place {place}" for place in range(PLACE_COUNT)),
    *MODIFIERS,
    # What the other features leave out, for the symbols that many languages use.
    *"aeiouəɛɪɔʊʌæɑɚpbtdkɡʔfvszʃʒxhɦθðmnɲŋrɾɹlwj",
)


@lru_cache(32)
def build_feature_matrix(inventory: tuple[str, ...]) -> Float32Array:
    """Return shape (len(FEATURE_NAMES), class_count). Column 0 is silence, or the CTC blank."""
    columns = [{"silence": 1.0}, *map(_compute_phone_features, inventory)]
    return np.array(
        [[column.get(name, 0) for column in columns] for name in FEATURE_NAMES], np.float32
    )


def _compute_phone_features(phone: str) -> dict[str, float]:
    segments = SEGMENT.findall(normalize_ipa(phone))
    if not segments:
        return {}
    (base, modifiers), (last_base, _) = segments[0], segments[-1]
    features = dict.fromkeys([base[-1], *modifiers], 1.0)
    if base in VOWELS:
        features |= {"vowel": 1, "rounded": VOWELS[base][2], **_weigh_grid("vowel", base)}
        if len(segments) > 1:
            offglide = last_base if last_base in VOWELS else "ɚ"
            features |= {"diphthong": 1, **_weigh_grid("offglide", offglide)}
        return features
    manner, place, is_voiced = CONSONANTS[base[-1]]
    return features | {
        manner: 1,
        "voiced" if is_voiced else "voiceless": 1,
        "affricate": len(base) > 1,
        **{f"place {index}": math.exp(-((index - place) ** 2)) for index in range(PLACE_COUNT)},
    }


def _weigh_grid(prefix: str, vowel: str) -> dict[str, float]:
    position = VOWELS[vowel][:2]
    return {f"{prefix} {p}": math.exp(-(math.dist(p, position) ** 2) / 2) for p in VOWEL_GRID}
