"""The fast searches of one long piece give the same alignment as the exhaustive ones."""

import random
from itertools import accumulate

import pytest
from rapidfuzz.distance import Levenshtein

from scoring import edit_operations
from scoring.alignment import align, bands
from scoring.alignment.align import Conventions
from scoring.counts import Counts
from scoring.edit_operations import compute_edit_operations
from scoring.exceptions import ScoringError
from tests.scoring.alignment.test_align import align_texts

VOCABULARY = [f"w{rank:x}" for rank in range(5_000)]
ZIPF_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def generate_words(rng, word_count):
    return rng.choices(VOCABULARY, cum_weights=ZIPF_WEIGHTS, k=word_count)


def add_errors(rng, words, error_rate):
    weights = [1 - error_rate, 0.6 * error_rate, 0.2 * error_rate, 0.2 * error_rate]
    return [
        output
        for word, other in zip(words, generate_words(rng, len(words)), strict=True)
        for output in rng.choices([[word], [other], [], [word, other]], weights)[0]
    ]


def generate_pair(rng, scenario, word_count):
    reference = generate_words(rng, word_count)
    if scenario == "repetitive":
        reference = reference[:7] * (word_count // 7)
    elif scenario == "repeated half":
        reference = reference[: word_count // 2] * 2
    start = rng.randrange(word_count // 4, word_count // 2)
    end = start + word_count // 4
    head, passage, tail = reference[:start], reference[start:end], reference[end:]
    spoken_by_scenario = {
        "long deletion": head + tail,
        "long insertion": head + generate_words(rng, len(passage)) + passage + tail,
        "missing start": tail,
        "extra start": generate_words(rng, start) + reference,
        "looping": head + head[-3:] * (len(passage) // 3) + tail,
        "unrelated": generate_words(rng, word_count),
        # The anchors at the middle belong to a short passage that no best path matches.
        "moved": reference[400 : word_count // 2 + 200]
        + reference[:400]
        + reference[word_count // 2 + 200 :],
        "swapped": tail + passage + head,
    }
    error_rate = 0.6 if scenario == "noisy" else rng.uniform(0.05, 0.25)
    return reference, add_errors(rng, spoken_by_scenario.get(scenario, reference), error_rate)


def add_markup(rng, words):
    templates = ["{0}", "{{ {0} / {1} {1} / @ }}", "{{ {1} / {{ {0} / w1 }} }}", "({0})", "{0:.3}-"]
    return " ".join(
        rng.choices(templates, [92, 2, 2, 2, 2])[0].format(word, rng.choice(words))
        for word in words
    )


SCENARIOS = [
    *("usual", "noisy", "repetitive", "repeated half", "long deletion", "long insertion"),
    *("missing start", "extra start", "looping", "unrelated", "moved", "swapped"),
]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_bisection_gives_the_operations_of_the_exhaustive_search(scenario):
    rng = random.Random(scenario)
    word_pair = generate_pair(rng, scenario, 24_000)
    text_pair = tuple(map(" ".join, generate_pair(rng, scenario, 10_000)))
    for reference, hypothesis in (word_pair, text_pair):
        expected = Levenshtein.editops(reference, hypothesis).as_list()
        assert compute_edit_operations(reference, hypothesis) == expected


def test_exhaustive_search_sees_only_short_parts_at_a_usual_error_rate(monkeypatch):
    lengths, search_operations = [], edit_operations._search_operations

    def record_length(reference, *arguments):
        lengths.append(len(reference))
        return search_operations(reference, *arguments)

    monkeypatch.setattr(edit_operations, "_search_operations", record_length)
    compute_edit_operations(*map(" ".join, generate_pair(random.Random(0), "usual", 25_000)))
    assert max(lengths) < edit_operations.MIN_BISECTED_LENGTH < sum(lengths) / 4


@pytest.mark.parametrize("is_sclite", [False, True])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_banded_search_gives_the_alignment_of_the_whole_table(monkeypatch, scenario, is_sclite):
    rng = random.Random(f"{scenario} {is_sclite}")
    reference, hypothesis = generate_pair(rng, scenario, 2_500)
    texts = (
        add_markup(rng, reference),
        rng.choice([add_markup(rng, hypothesis), " ".join(hypothesis)]),
    )
    conventions = Conventions(sclite=is_sclite, optional=True, fragments=True)
    expected = align_texts(*texts, conventions)

    monkeypatch.setattr(align, "MIN_BANDED_CELLS", 0)
    # The narrowest bands expose any bound that is too high.
    monkeypatch.setattr(bands, "INITIAL_SLACK_WORDS", 1)
    monkeypatch.setattr(bands, "SLACK_GROWTH_FACTOR", 1.5)
    assert align_texts(*texts, conventions) == expected


def test_cell_limit_applies_to_the_bands_instead_of_the_whole_table(monkeypatch):
    monkeypatch.setattr(bands, "MAX_TABLE_CELLS", 20_000 * 2_000)
    conventions = Conventions(sclite=True)
    texts = map(" ".join, generate_pair(random.Random(0), "usual", 20_000))
    assert Counts.from_steps(align_texts(*texts, conventions).steps).length == 20_000

    texts = map(" ".join, generate_pair(random.Random(0), "unrelated", 20_000))
    with pytest.raises(ScoringError, match="too long to be scored"):
        align_texts(*texts, conventions)
