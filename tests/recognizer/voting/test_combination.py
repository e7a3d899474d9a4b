import numpy as np
import pytest

from aligner.acoustic.emissions import Emissions, PrecomputedEmissions
from aligner.checkpoint import AlignerModel
from aligner.frames import FRAMES_PER_SECOND
from aligner.training.calibration import BOOTSTRAP_THRESHOLDS
from recognizer.exceptions import VotingError
from recognizer.voting.combination import Acoustics, combine_transcripts
from tests.recognizer.synthetic_emissions import synthesize_log_probs
from timedtext.formats.plain import parse_plain_text
from timedtext.records import Segment, Transcript, Word


def build_segment(text, start=0.0, speaker="", confidences=None, word_seconds=0.5):
    """Return consecutive words. `confidences` maps an occurrence to a value other than 0.9."""
    words = tuple(
        Word(
            occurrence,
            start + index * word_seconds,
            start + (index + 1) * word_seconds,
            confidence=None if confidences is None else confidences.get(occurrence, 0.9),
        )
        for index, occurrence in enumerate(text.split())
    )
    return Segment(start, words[-1].end, words, speaker)


def combine_texts(*texts, language=""):
    combined = combine_transcripts(list(map(parse_plain_text, texts)), language)
    return "\n".join(segment.text for segment in combined.segments)


def get_confidences(transcript):
    return {word.wordform: word.confidence for word in transcript.iter_words()}


def test_the_vote_can_be_better_than_every_system():
    texts = ["the cap sat on the mat", "the cat sat in the mat", "the cat sat on mat today"]
    assert combine_texts(*texts) == "the cat sat on the mat"


@pytest.mark.parametrize(
    ("language", "wrong", "written", "spoken"),
    [
        ("en", "1946", "1945", "nineteen forty-five"),
        ("en", "15%", "50%", "fifty percent"),
        ("en", "15%", "50%", "50 %"),
        ("en", "1.5", "15", "fifteen"),
        ("en", "100", "1,000", "1000"),
        ("en", "male", "e-mail", "email"),
        ("cs", "1946", "1945", "tisíc devět set čtyřicet pět"),
        ("cs", "1946", "1945", "devatenáct set čtyřicet pět"),
        ("de", "22", "21", "einundzwanzig"),
    ],
)
def test_a_written_form_and_its_reading_vote_together(language, wrong, written, spoken):
    for second, third in (written, spoken), (spoken, written):
        texts = (f"so {text} then" for text in (wrong, second, third))
        assert combine_texts(*texts, language=language) == f"so {second} then"


def test_a_reading_counts_as_agreement_and_gives_the_numeral_its_times():
    spoken = Transcript((build_segment("in nineteen forty five it ended"),))
    combined = combine_transcripts([parse_plain_text("In 1945, it ended."), spoken], "en")
    numeral = combined.segments[0].words[1]
    assert (numeral.occurrence, numeral.start, numeral.end, numeral.spoken) == ("1945,", 0.5, 2, "")
    other = combine_transcripts([parse_plain_text("In 1946, it ended.")] * 2 + [spoken], "en")
    assert numeral.confidence > get_confidences(other)["1946"]


@pytest.mark.parametrize(
    "texts",
    [
        ("je to tentokrát dobré", "je to tento krát dobré"),
        ("je to tento krát dobré", "je to tentokrát dobré"),
        ("je to tentokrát dobré", "je to tento krát dobré", "je to ten krát dobré"),
    ],
)
def test_a_split_word_is_selected_whole(texts):
    assert combine_texts(*texts, language="cs") in texts


@pytest.mark.parametrize(
    ("first", "majority", "expected"),
    [
        ("„Bell, come here.“", "bill come here", "„Bill, come here.“"),
        ("Well, we went home now.", "we went home", "We went home."),
        ("We went.", "then we went home", "Then we went home."),
        ("I left. We sang.", "and i left we sang", "And I left.\nWe sang."),
        ("We saw a cap.", "WE SAW A CAT", "We saw a cat."),
        ("We saw a cap here.", "We saw a. Cat here.", "We saw a cat here."),
        ("We met Pall.", "We met Paul.", "We met Paul."),
        ("we saw a cap", "We saw a cat.", "We saw a cat."),
    ],
)
def test_case_and_punctuation_follow_the_first_formatted_system(first, majority, expected):
    assert combine_texts(first, majority, majority, language="en") == expected


def test_times_and_speakers_come_from_the_systems_that_have_them():
    text = parse_plain_text("Hello there. Good morning.")
    timed = Transcript(
        (build_segment("hello there", 1, "A"), build_segment("good morning", 4, "B"))
    )
    combined = combine_transcripts([text, timed])
    assert combined.timed
    assert [(item.speaker, item.start, item.end, item.text) for item in combined.segments] == [
        ("A", 1, 2, "Hello there."),
        ("B", 4, 5, "Good morning."),
    ]


def test_an_omitted_sentence_replaces_the_untranscribed_segment():
    first, omitted, last = build_segment("One two."), build_segment("Red sky.", 3), Segment(9, 10)
    partial = Transcript((first, Segment(3, 4), build_segment("Three four.", 6), last))
    complete = Transcript((first, omitted, build_segment("Three four.", 6)))
    segments = combine_transcripts([partial, complete, complete]).segments
    expected = [(0, "One two."), (3, "Red sky."), (6, "Three four."), (9, "")]
    assert [(segment.start, segment.text) for segment in segments] == expected


def test_overlapping_speakers_keep_their_segments():
    speakers = Transcript(
        (build_segment("One two tree four.", 0, "A"), build_segment("Yes sure.", 0.75, "B"))
    )
    mixed = Transcript((build_segment("one two yes three sure four", word_seconds=1 / 3),))
    segments = combine_transcripts([speakers, mixed, mixed]).segments
    expected = [("A", "One two three four."), ("B", "Yes sure.")]
    assert [(segment.speaker, segment.text) for segment in segments] == expected


def test_the_first_system_wins_a_tie_without_evidence():
    assert combine_texts("a cap sat", "a cat sat down") == "a cap sat"
    assert combine_texts("a cat sat down", "a cap sat") == "a cat sat down"


@pytest.mark.parametrize("language", ["", "en"])
@pytest.mark.parametrize("confidences", [None, {}])
@pytest.mark.parametrize("word_count", [3, 17])
def test_a_phrase_that_one_of_two_systems_omits_is_kept(language, confidences, word_count):
    phrase = "the old man walked down to the river and sat there for an hour in the sun"
    texts = {0: "good morning", 2: " ".join(phrase.split()[:word_count]), 20: "thank you"}
    segments = tuple(build_segment(text, start, "", confidences) for start, text in texts.items())
    transcripts = [Transcript(segments), Transcript(segments[::2])]
    for ordered in transcripts, transcripts[::-1]:
        combined = combine_transcripts(ordered, language)
        assert [segment.text for segment in combined.segments] == list(texts.values())


def test_confidences_break_a_tie():
    unsure = Transcript((build_segment("a cap sat", confidences={"cap": 0.1}),))
    sure = Transcript((build_segment("a cat sat", confidences={"cat": 0.99}),))
    for transcripts in [unsure, sure], [sure, unsure]:
        assert combine_transcripts(transcripts).segments[0].text == "a cat sat"


def test_word_frequencies_break_a_tie():
    texts = ["ta fodda teče", "ta voda teče"]
    assert combine_texts(*texts, language="cs") == "ta voda teče"
    assert combine_texts(*texts[::-1], language="cs") == "ta voda teče"


@pytest.mark.parametrize("spoken", ["ta voda teče", "ta ryba teče", "ta teče"])
def test_phone_scores_break_a_tie(czech_lexicon, spoken):
    log_probs = synthesize_log_probs(czech_lexicon, spoken)
    model = AlignerModel("none", czech_lexicon.language.inventory, {}, BOOTSTRAP_THRESHOLDS)
    emissions = Emissions(log_probs, np.zeros((2 * len(log_probs), 1), np.float32))
    acoustics = Acoustics(PrecomputedEmissions(model, emissions), czech_lexicon)
    duration = len(log_probs) / FRAMES_PER_SECOND
    transcripts = [
        Transcript((build_segment(text, word_seconds=duration / len(text.split())),))
        for text in ("ta muž teče", spoken)
    ]
    assert combine_transcripts(transcripts, "cs", acoustics).segments[0].text == spoken
    with pytest.raises(VotingError, match="no transcript has times"):
        combine_transcripts([parse_plain_text(spoken)] * 2, "cs", acoustics)


@pytest.mark.parametrize("language", ["", "en"])
@pytest.mark.parametrize("confidences", [None, {}])
def test_each_dissenting_system_lowers_the_confidence(language, confidences):
    values = []
    for words in ("cat cat cat cat", "cat cat cat dog", "cat cat dog fox", "cat cow dog fox"):
        transcripts = [
            Transcript((build_segment(f"the {word} sat", confidences=confidences),))
            for word in words.split()
        ]
        values.append(combine_transcripts(transcripts, language).segments[0].words[1].confidence)
    assert values[0] > values[1] > values[2] > values[3]
    assert values[0] > 0.5 > values[3]


def test_a_system_without_words_abstains_unless_most_have_none():
    assert combine_texts("", "a cat") == "a cat"
    assert combine_texts("a cat", "", "") == ""


def test_one_transcript_is_rejected():
    with pytest.raises(VotingError, match="at least two transcripts, not 1"):
        combine_texts("a cat")
