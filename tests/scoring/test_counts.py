import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.counts import Counts, align_plain, count
from scoring.exceptions import ScoringError
from tests.scoring.command import get_word_counts

TEXT = st.lists(st.sampled_from(["a", "b", "ab", "čaj", "बैंक"]), max_size=12).map(" ".join)
CORPUS = st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "wer"),
    [
        ("kal subah das baje train hai", "kal subha das bje ki train hai", 0.5),
        ("one", "one two three four", 3.0),
        ("मुझे कल बैंक जाना है", "मुझे कल बैंक जाना", 0.2),
    ],
)
def test_wer_equals_worked_examples(score_texts, reference, hypothesis, wer):
    assert count(reference, hypothesis).rate == wer
    assert [row["wer"] for row in score_texts(reference, hypothesis)] == [wer, wer]


@given(CORPUS, st.booleans())
def test_counts_agree_with_jiwer(corpus, characters):
    references, hypotheses = map(list, zip(*corpus, strict=True))
    expected = (jiwer.process_characters if characters else jiwer.process_words)(
        references, hypotheses
    )
    actual = count(references, hypotheses, characters)
    assert actual[1:] == (expected.substitutions, expected.deletions, expected.insertions)
    assert actual.rate == pytest.approx(expected.cer if characters else expected.wer)


@given(TEXT, TEXT)
def test_alignment_reproduces_both_texts_and_the_counts(reference, hypothesis):
    alignment = align_plain(reference.split(), hypothesis.split())
    columns = list(alignment.iter_columns())
    assert " ".join(column.reference for column in columns if column.reference) == reference
    assert " ".join(column.hypothesis for column in columns if column.hypothesis) == hypothesis
    assert all(
        (column.step == "C") == (column.reference == column.hypothesis) for column in columns
    )
    assert Counts.from_steps(alignment.steps) == count(reference, hypothesis)


def test_corpus_wer_is_weighted_by_words_unlike_the_mean(score_texts):
    strict, _ = score_texts("a\nb c d e f g h i j\n", "x\nb c d e f g h i j\n")
    assert (strict["wer"], strict["mean_utterance_wer"]) == (0.1, 0.5)
    assert strict["characters"] == {
        "length": 18,
        "substitutions": 1,
        "deletions": 0,
        "insertions": 0,
    }


def test_empty_reference_adds_insertions_and_is_excluded_from_the_mean(score_texts):
    strict, _ = score_texts("a b\n\nc d\n", "a b\nthank you\nc d\n")
    assert get_word_counts(strict) == (4, 0, 0, 2)
    assert (strict["empty_references"], strict["mean_utterance_wer"]) == (1, 0)


def test_cer_counts_no_spaces_in_an_unspaced_script(score_texts):
    strict, _ = score_texts("我们去银行。", "我们 去 很行")
    assert (strict["wer"], strict["cer"]) == (0.2, 0.2)


def test_lists_of_different_lengths_are_rejected():
    with pytest.raises(ScoringError, match="2 references but 1 hyp"):
        count(["a", "b"], ["a"])
