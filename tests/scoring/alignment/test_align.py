import random
import re
import shutil
import subprocess
from itertools import chain, combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.alignment.align import DEFAULT_CONVENTIONS, MAX_WORD_COUNT, Conventions, align_lattices
from scoring.alignment.lattice import (
    EPSILON,
    build_lattice,
    interleave_lattices,
    parse_alternatives,
)
from scoring.counts import Counts, count
from scoring.exceptions import ScoringError
from tests.scoring.command import get_word_counts

WORDS = ["a", "b", "c", "ab", "ba"]
MARKUP_WORDS = [*WORDS, "(a)", "(ab)", "a-", "-a", "(b-)", "(-b)", "@"]


def build_text_strategy(words, max_size=6):
    """Generate lists of words, in which a nested list of such lists is a block of alternatives."""
    item = st.recursive(
        st.sampled_from(words),
        lambda inner: st.lists(st.lists(inner, max_size=2), min_size=2, max_size=3),
        max_leaves=4,
    )
    return st.lists(item, max_size=max_size)


def render_markup(text):
    return " ".join(item if isinstance(item, str) else render_block(item) for item in text)


def render_block(alternatives):
    return "{ " + " / ".join(render_markup(text) or "@" for text in alternatives) + " }"


def expand_alternatives(text):
    variants = (
        [[item]]
        if isinstance(item, str)
        else list(chain.from_iterable(map(expand_alternatives, item)))
        for item in text
    )
    return [[word for part in parts for word in part] for parts in product(*variants)]


def parse_lattice(text):
    def split_tokens(part):
        return [EPSILON if token == "@" else token for token in part.split()]

    return build_lattice(parse_alternatives(text, split_tokens, strict=True))


def align_texts(reference, hypothesis, conventions=DEFAULT_CONVENTIONS):
    return align_lattices([(parse_lattice(reference), parse_lattice(hypothesis))], conventions)[0]


@settings(max_examples=60)
@given(build_text_strategy(WORDS, 3), build_text_strategy(WORDS, 3))
def test_lattice_cost_equals_the_minimum_over_its_readings(reference, hypothesis):
    alignment = align_texts(render_markup(reference), render_markup(hypothesis))
    pairs = product(expand_alternatives(reference), expand_alternatives(hypothesis))
    min_errors = min(count(*map(" ".join, pair)).errors for pair in pairs)
    assert Counts.from_steps(alignment.steps).errors == min_errors
    assert alignment.reference in expand_alternatives(reference)
    assert alignment.hypothesis in expand_alternatives(hypothesis)


@pytest.mark.parametrize("flags", ["", "-D", "-F", "-D -F"])
@settings(max_examples=8)
@given(
    st.lists(
        st.tuples(build_text_strategy(MARKUP_WORDS), build_text_strategy(MARKUP_WORDS)),
        min_size=25,
        max_size=25,
    )
)
def test_counts_equal_sclite_for_every_utterance(tmp_path_factory, flags, corpus):
    if not shutil.which("sctk"):
        pytest.skip("Debian's sctk is not installed")
    pairs = [
        (render_markup(reference), render_markup(hypothesis)) for reference, hypothesis in corpus
    ]
    paths = [tmp_path_factory.mktemp("trn") / name for name in ("ref", "hyp")]
    for side, path in enumerate(paths):
        path.write_text("".join(f"{pair[side]} (s_{index})\n" for index, pair in enumerate(pairs)))
    options = f"{flags} -i spu_id -f 0 -o pra stdout".split()
    report = subprocess.check_output(["sctk", "sclite", "-r", paths[0], "-h", paths[1], *options])
    rows = [map(int, row.split()) for row in re.findall(rb"#I\) (.*)", report)]
    conventions = Conventions(True, "-D" in flags, "-F" in flags)
    alignments = align_lattices(
        [(parse_lattice(left), parse_lattice(right)) for left, right in pairs], conventions
    )
    assert [Counts.from_steps(alignment.steps) for alignment in alignments] == [
        (correct + substituted + deleted, substituted, deleted, inserted)
        for correct, substituted, deleted, inserted in rows
    ]


def test_sclite_costs_prefer_a_shift_to_substitutions():
    texts = "a b c d e", "x y z a b"
    assert Counts.from_steps(align_texts(*texts).steps) == (5, 5, 0, 0)
    assert Counts.from_steps(align_texts(*texts, Conventions(sclite=True)).steps) == (5, 0, 3, 3)


def test_long_text_is_aligned_exactly_across_checkpoints():
    rng = random.Random(0)
    reference, hypothesis = (" ".join(rng.choices(WORDS, k=size)) for size in (1500, 1300))
    with_alternatives = reference.replace("c", "{ c / never { x / y } }")
    alignment = align_texts(with_alternatives, hypothesis)
    assert Counts.from_steps(alignment.steps).errors == count(reference, hypothesis).errors


@given(
    st.lists(st.sampled_from(WORDS), max_size=3),
    build_text_strategy(WORDS, 2),
    build_text_strategy(WORDS, 4),
)
@settings(max_examples=40)
def test_overlap_cost_equals_the_minimum_over_interleavings(first, second, hypothesis):
    def iter_interleavings(other):
        for indexes in combinations(range(len(first) + len(other)), len(first)):
            words = list(other)
            for index, word in zip(indexes, first, strict=True):
                words.insert(index, word)
            yield " ".join(words)

    hypothesis_text = " ".join(expand_alternatives(hypothesis)[0])
    merged, _ = interleave_lattices(
        [parse_lattice(render_markup(first)), parse_lattice(render_markup(second))]
    )
    [alignment] = align_lattices([(merged, parse_lattice(hypothesis_text))], DEFAULT_CONVENTIONS)
    min_errors = min(
        count(text, hypothesis_text).errors
        for reading in expand_alternatives(second)
        for text in iter_interleavings(reading)
    )
    assert Counts.from_steps(alignment.steps).errors == min_errors


def test_nist_formats_enable_optional_words_and_fragments(score_texts):
    texts = "the (uh) th- cat (you know) sat (s_1)", "the thin cat sat (um) (s_1)"
    strict, _ = score_texts(*texts, extensions="trn trn")
    assert (get_word_counts(strict), strict["cer"]) == ((7, 0, 0, 0), 0)
    strict, _ = score_texts(*texts, "--no-optional", "--no-fragments", extensions="trn trn")
    assert strict["wer"] == 5 / 7


def test_other_formats_parse_alternatives_but_not_optional_words(score_texts):
    strict, _ = score_texts("{ A / b } (c) and/or {e/@} f", "a and or f")
    assert get_word_counts(strict) == (5, 0, 1, 0)
    assert score_texts("a { b", "a b")[0]["wer"] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [("{ a / b", "braces"), ("a }", "braces"), ("{" * 51 + "}" * 51, "50 deep")],
)
def test_malformed_markup_raises_with_the_line_id(score_texts, text, message):
    with pytest.raises(ScoringError, match=f"Reference “s_1”.*{message}"):
        score_texts(f"{text} (s_1)", "a (s_1)", extensions="trn trn")


def test_units_over_the_size_limits_are_rejected():
    long_text = "a " * 10_000
    with pytest.raises(ScoringError, match="too much text"):
        align_texts(f"{{ {long_text} / b }}", long_text)
    with pytest.raises(ScoringError, match="500,000 words"):
        align_texts("a " * (MAX_WORD_COUNT + 1), "a")
