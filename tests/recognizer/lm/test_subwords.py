from recognizer.lm.subwords import segment_into_subwords


def test_subwords_concatenate_to_the_word_and_its_phones(czech_lexicon):
    words = ("chata", "děti", "taxi", "chodí", "mě")
    pronunciations = {word: czech_lexicon.get_phone_variants(word)[0] for word in words}
    segmentations = segment_into_subwords(pronunciations)
    assert segmentations.keys() == pronunciations.keys()
    for word, subwords in segmentations.items():
        assert "".join(letters for letters, _ in subwords) == word
        assert sum((phones for _, phones in subwords), ()) == pronunciations[word]
