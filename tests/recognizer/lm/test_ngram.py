import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recognizer.lm.ngram import compute_ngram_log_prob, estimate_ngram_tables


@given(st.lists(st.lists(st.integers(3, 7), max_size=6), min_size=1, max_size=8))
def test_probabilities_sum_to_one_in_every_context(sentences):
    tables = estimate_ngram_tables(sentences, np.r_[0.01, 0, np.full(6, 0.01)])
    for context in ([], [1], [4], [1, 3], [3, 4], [7, 7]):
        log_probs = [compute_ngram_log_prob(tables, [*context, word_id]) for word_id in range(8)]
        assert sum(10**log_prob for log_prob in log_probs) == pytest.approx(1)
