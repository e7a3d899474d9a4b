from hypothesis import given
from hypothesis import strategies as st

from aligner.mfa.model import MfaVariant
from aligner.mfa.word_segmentation import segment_into_words
from timedtext.records import Phone

PRONUNCIATIONS = st.lists(st.sampled_from("ab"), min_size=1, max_size=3).map(tuple)
# A word's pronunciations, and whether a pause follows it.
WORDS = st.tuples(st.lists(PRONUNCIATIONS, min_size=1, max_size=3), st.booleans())


@given(st.lists(WORDS, max_size=8))
def test_any_valid_path_is_segmented_into_variants_of_its_words(words):
    word_variants = [[MfaVariant(None, phones) for phones in variants] for variants, _ in words]
    symbols = [
        symbol for variants, has_pause in words for symbol in (*variants[-1], *["sil"] * has_pause)
    ]
    path = [Phone(symbol, index, index + 1) for index, symbol in enumerate(symbols)]

    segmentation = segment_into_words(path, word_variants, "sil")

    segmented_phones = [phone for _, phones in segmentation for phone in phones]
    assert segmented_phones == [phone for phone in path if phone.symbol != "sil"]
    for (variant, phones), variants in zip(segmentation, word_variants, strict=True):
        assert variant in variants
        assert variant.phones == tuple(phone.symbol for phone in phones)
