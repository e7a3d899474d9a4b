from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.exceptions import PassageTooLongError
from aligner.tokenization import build_tokens
from aligner.types import Passage, Verdict
from aligner.verification.verifier import verify_passage
from lexicon.dictionary import Pronunciation
from tests.aligner.synthetic_emissions import (
    make_reference_tokens,
    make_token,
    make_tokens,
    synthesize_emissions,
)
from timedtext.records import Check

SCRIPT = "_____ marta vezla sud piva ___ do skladu _____"
EMISSIONS = synthesize_emissions(SCRIPT)
REFERENCE_TOKENS = make_reference_tokens(SCRIPT)
REFERENCE_WORDS = [token.word for token in REFERENCE_TOKENS]


def verify_sentence(text, source=EMISSIONS, **passage_fields):
    return verify_passage(source, Passage(0.2, 2.8, make_tokens(text), **passage_fields))


def verify_edit(start_index, end_index, text, draft=REFERENCE_TOKENS):
    """Verify `text` as a replacement for draft[start_index:end_index], which may be empty."""
    if end_index > start_index:
        start, end = draft[start_index].word.start, draft[end_index - 1].word.end
    else:
        start, end = draft[start_index - 1].word.end, draft[start_index].word.start
    before, after = draft[:start_index][-3:], draft[end_index:][:3]
    return verify_passage(EMISSIONS, Passage(start, end, make_tokens(text), before, after))


def get_times(words):
    return [(word.start, word.end) for word in words]


def test_correct_text_is_accepted_with_exact_times():
    result = verify_sentence("marta vezla sud piva do skladu")
    assert (result.verdict, result.problem) == (Verdict.ACCEPTED, None)
    assert get_times(result.words) == get_times(REFERENCE_WORDS)
    phones = [(phone.symbol, phone.start) for phone in result.words[2].phones]
    assert phones == [("s", 1.2), ("u", 1.28), ("d", 1.36)]


def test_matching_variant_is_chosen_with_its_spoken_form():
    variants = [Pronunciation(tuple("pet"), "pět"), Pronunciation(tuple("sud"), "sud", cost=2)]
    token = replace(make_token("5"), pronunciations=variants)
    result = verify_passage(EMISSIONS, Passage(1.2, 1.44, [token]))
    assert result.pronunciations == (variants[1],)
    assert result.words[0].spoken == "sud"


@pytest.mark.parametrize(
    ("text", "verdict", "kind", "index", "flagged_words"),
    [
        ("marta nosim sud piva do skladu", Verdict.REJECTED, "mismatch", 1, ["nosim"]),
        ("marta vezla sud lorem piva do skladu", Verdict.REJECTED, "extra", 3, ["lorem"]),
        ("marta sud piva do skladu", Verdict.FLAGGED, "missing", 1, ["marta", "sud"]),
        ("marta vezla sud piva do", Verdict.FLAGGED, "missing", 5, ["do"]),
        ("marta", Verdict.REJECTED, "missing", 1, ["marta"]),
    ],
)
def test_problem_identifies_the_word_or_gap(text, verdict, kind, index, flagged_words):
    result = verify_sentence(text)
    assert (result.verdict, result.problem.kind) == (verdict, kind)
    assert result.problem.index == index
    assert [
        word.occurrence for word in result.words if word.check is Check.FLAGGED
    ] == flagged_words


def test_problem_reports_the_decoded_phones():
    problem = verify_sentence("marta nosim sud piva do skladu").problem
    assert "".join(problem.decoded_phones) == "vezla"


def test_high_entropy_prevents_rejection():
    source = synthesize_emissions(SCRIPT, spike_logit=3.5)
    assert verify_sentence("marta nosim sud piva do skladu", source).verdict is not Verdict.REJECTED


def test_wildcard_aligns_to_any_speech():
    result = verify_sentence("marta [unclear] sud piva do skladu")
    assert result.verdict is Verdict.ACCEPTED
    assert (get_times(result.words)[1], result.words[1].phones) == ((0.8, 1.2), ())


@pytest.mark.parametrize("text", ["[unclear]", "marta [unclear] skladu"])
def test_mostly_wildcard_text_is_flagged(text):
    result = verify_sentence(text)
    assert (result.verdict, result.problem.kind) == (Verdict.FLAGGED, "mostly_wildcard")


def test_filler_may_be_omitted():
    result = verify_sentence("marta vezla piva do skladu", fillers=[Pronunciation(tuple("sud"))])
    assert result.verdict is Verdict.ACCEPTED
    assert get_times(result.words)[1:3] == [(0.8, 1.2), (1.44, 1.76)]


def test_overlap_allows_untranscribed_speech_and_only_flags_a_mismatch():
    overlaps = [(0.8, 1.2)]
    omission = verify_sentence("marta sud piva do skladu", overlaps=overlaps)
    substitution = verify_sentence("marta nosim sud piva do skladu", overlaps=overlaps)
    assert omission.verdict is Verdict.ACCEPTED
    assert substitution.verdict is Verdict.FLAGGED


def test_text_that_needs_more_frames_than_the_span_has_is_rejected():
    result = verify_passage(EMISSIONS, Passage(1.0, 1.02, make_tokens("marta vezla sud")))
    assert (result.verdict, result.problem.kind) == (Verdict.REJECTED, "no_room")


def test_passage_over_the_duration_limit_raises():
    with pytest.raises(PassageTooLongError, match="5 minutes"):
        verify_passage(EMISSIONS, Passage(0, 301, []))


def test_correct_edit_is_accepted_between_incorrect_neighbors():
    draft = [
        REFERENCE_TOKENS[0],
        make_token("nosim", 0.8, 1.1),
        make_token("s", 1.1, 1.5),
        make_token("rok", 1.5, 1.76),
    ]
    result = verify_edit(2, 3, "sud", draft)
    assert result.verdict is Verdict.ACCEPTED
    assert get_times(result.words) == [(1.2, 1.44)]


def test_insertion_without_a_gap_shortens_the_neighbors():
    draft = [REFERENCE_TOKENS[0], make_token("vezla", 0.8, 1.3), make_token("piva", 1.3, 1.76)]
    result = verify_edit(2, 2, "sud", draft)
    assert result.verdict is Verdict.ACCEPTED
    times = get_times((*result.before, *result.words, *result.after))
    assert times == [(0.4, 0.8), (0.8, 1.2), (1.2, 1.44), (1.44, 1.76)]


def test_edit_may_extend_into_adjacent_speech_that_the_draft_omitted():
    script = "do _____ marta ____________________ vezla sud piva _____"
    source = synthesize_emissions(script)
    first_token, _omitted_token, edited_token, *next_tokens = make_reference_tokens(script)

    def verify_text(text, allow_extension=True):
        passage = Passage(
            edited_token.word.start,
            edited_token.word.end,
            make_tokens(text),
            before=[first_token],
            after=next_tokens,
            allow_extension=allow_extension,
        )
        return verify_passage(source, passage)

    assert verify_text("marta vezla", allow_extension=False).verdict is Verdict.REJECTED
    assert verify_text("marta vezla").verdict is Verdict.ACCEPTED
    assert get_times(verify_text("marta vezla").words)[0] == (0.56, 0.96)
    assert verify_text("nosim vezla").verdict is not Verdict.ACCEPTED
    assert verify_text("marta").verdict is not Verdict.ACCEPTED


def test_partial_passage_need_not_cover_all_speech_in_its_gap():
    def verify_insertion(text):
        before, after = REFERENCE_TOKENS[:1], REFERENCE_TOKENS[5:]
        passage = Passage(0.8, 2.16, make_tokens(text), before, after, is_partial=True)
        return verify_passage(EMISSIONS, passage)

    assert verify_insertion("sud").verdict is Verdict.ACCEPTED
    assert get_times(verify_insertion("sud").words) == [(1.2, 1.44)]
    assert verify_insertion("vezla piva").verdict is not Verdict.ACCEPTED
    assert verify_insertion("nosim").verdict is not Verdict.ACCEPTED


@pytest.mark.parametrize(
    ("start_index", "end_index", "text"),
    [(2, 3, "vezla sud"), (2, 3, "sud piva"), (2, 2, "vezla"), (1, 3, "sud"), (1, 2, "")],
)
def test_word_duplicated_or_dropped_at_the_edit_boundary_is_detected(start_index, end_index, text):
    assert verify_edit(start_index, end_index, text).verdict is not Verdict.ACCEPTED


def test_hallucinated_word_can_be_deleted():
    draft = [*REFERENCE_TOKENS[:4], make_token("amen", 1.78, 1.98), *REFERENCE_TOKENS[4:]]
    result = verify_edit(4, 5, "", draft)
    assert (result.verdict, result.words) == (Verdict.ACCEPTED, ())
    assert get_times(result.before + result.after) == get_times(REFERENCE_WORDS[1:])


@given(
    st.integers(1, 5),
    st.integers(0, 2),
    st.lists(st.sampled_from(["marta", "vezla", "sud", "piva", "do", "a", "[x]"]), max_size=4),
)
def test_words_never_overlap_and_phones_partition_each_word(
    start_index, replaced_count, occurrences
):
    result = verify_edit(start_index, min(start_index + replaced_count, 6), " ".join(occurrences))
    if result.problem and result.problem.kind == "no_room":
        return
    all_words = result.before + result.words + result.after
    boundaries = [time for word in all_words for time in (word.start, word.end)]
    assert boundaries == sorted(boundaries)
    for word in result.words:
        assert word.start < word.end
        assert all(left.end == right.start for left, right in pairwise(word.phones))
        if word.phones:
            assert (word.phones[0].start, word.phones[-1].end) == (word.start, word.end)


def test_trained_model_accepts_the_reference_and_rejects_another_sentence(
    demo_emissions, reference_transcript, english_lexicon
):
    segments = reference_transcript.segments

    def collect_verdicts(text_segments):
        passages = (
            Passage(segment.start, segment.end, build_tokens(text_segment.words, english_lexicon))
            for segment, text_segment in zip(segments, text_segments, strict=True)
        )
        return [verify_passage(demo_emissions, passage).verdict for passage in passages]

    correct_verdicts = collect_verdicts(segments)
    incorrect_verdicts = collect_verdicts(segments[1:] + segments[:1])
    assert Verdict.REJECTED not in correct_verdicts
    assert correct_verdicts.count(Verdict.ACCEPTED) >= 0.85 * len(segments)
    assert Verdict.ACCEPTED not in incorrect_verdicts
    assert incorrect_verdicts.count(Verdict.REJECTED) >= 0.9 * len(segments)
