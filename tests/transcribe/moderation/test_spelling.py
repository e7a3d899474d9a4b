from dataclasses import replace

import pytest

from tests.factories import create_stored_recording, create_test_collection
from tests.transcribe.seeded_site import create_flagged_edit
from tests.transcribe.transcripts import get_recording_text, get_trusted_wordforms
from timedtext.records import Check, Origin, Phone, Segment, Word
from transcribe.core.exceptions import ServiceError
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.moderation.selectors import spelling
from transcribe.moderation.selectors.spelling import plan_spelling_change, respell_occurrence
from transcribe.moderation.services.spelling import apply_spelling_change

SPELLING_URL = "/c/tapes/spelling/"
MANUAL_FIELDS = {"origin": Origin.IMPORTED, "check": Check.ACCEPTED}


def create_aligned_recording(collection, sentence, phone_overrides=(), **fields):
    """Create a recording whose words have their default phones, or those in `phone_overrides`."""
    words = []
    for index, occurrence in enumerate(sentence.split()):
        default_phones = get_shared_lexicon(collection).pronounce([occurrence])[0][0].phones
        symbols = dict(phone_overrides).get(occurrence, default_phones)
        phones = tuple(
            Phone(symbol, index + offset / 16, index + (offset + 1) / 16)
            for offset, symbol in enumerate(symbols)
        )
        words.append(Word(occurrence, index, index + 1, phones=phones, **fields))
    return create_stored_recording(
        collection, [Segment(0, len(words), tuple(words))], aligner=False
    )


def change_spelling(client, old, new):
    url = f"{SPELLING_URL}?old={old}&new={new}"
    digest = client.get(url).context["plan"].digest
    return client.post(url, {"digest": digest}, follow=True).text


@pytest.mark.parametrize(
    ("occurrence", "old", "new", "expected"),
    [
        ("“Grey,”", "grey", "gray", "“Gray,”"),
        ("GREY!", "grey", "gray", "GRAY!"),
        ("(grey)", "Grey", "Gray", "(gray)"),
        ("prague.", "prague", "Prague", "Prague."),
        ("Mcdonald", "mcdonald", "McDonald", "McDonald"),
        ("OK,", "OK", "okay", "Okay,"),
        ("Čaj –", "čaj", "šaj", "Šaj –"),
        ("हिंदी।", "हिंदी", "हिन्दी", "हिन्दी।"),
    ],
)
def test_occurrence_keeps_its_capitalization_and_punctuation(occurrence, old, new, expected):
    assert respell_occurrence(occurrence, old, new) == expected


def test_only_the_spelling_changes_and_one_action_undoes_it(collection, reviewer_client):
    manual_recording = create_aligned_recording(collection, "Grey, grey greyhound", **MANUAL_FIELDS)
    automatic_recording, other_recording = (
        create_aligned_recording(collection, "so GREY."),
        create_aligned_recording(create_test_collection(), "grey"),
    )
    original_words = [
        recording.segments.get().words for recording in (manual_recording, automatic_recording)
    ]
    assert "3 words were changed" in change_spelling(reviewer_client, "grey", "gray")
    assert list(
        map(get_recording_text, (manual_recording, automatic_recording, other_recording))
    ) == [
        "Gray, gray greyhound",
        "so GRAY.",
        "grey",
    ]
    for recording, words in zip(
        (manual_recording, automatic_recording), original_words, strict=True
    ):
        for old, new in zip(words, recording.segments.get().words, strict=True):
            assert replace(new, id=old.id, occurrence=old.occurrence) == old
            assert (new.id == old.id) == (new.occurrence == old.occurrence)
    assert (
        len(get_trusted_wordforms(manual_recording)),
        get_trusted_wordforms(automatic_recording),
    ) == (3, [])
    assert reviewer_client.get("/api/search/", {"q": "gray"}).json()["total"] == 3

    reviewer_client.post(f"{SPELLING_URL}{collection.spelling_changes.get().pk}/undo/")
    assert [
        recording.segments.get().words for recording in (manual_recording, automatic_recording)
    ] == original_words


def test_undo_skips_a_word_that_was_edited_later(collection, volunteer_client, reviewer_client):
    recording = create_aligned_recording(collection, "grey grey.")
    change_spelling(reviewer_client, "grey", "gray")
    create_flagged_edit(recording, volunteer_client.user, "gray.", "day.")
    reviewer_client.post(f"{SPELLING_URL}{collection.spelling_changes.get().pk}/undo/")
    assert get_recording_text(recording) == "grey day."


def test_word_with_different_phones_is_unchanged(collection, reviewer_client):
    past_tense_phones = get_shared_lexicon(collection).pronounce(["red"])[0][0].phones
    present_tense_phones = get_shared_lexicon(collection).pronounce(["reed"])[0][0].phones
    recording = create_aligned_recording(
        collection,
        "read, Read",
        {"read,": past_tense_phones, "Read": present_tense_phones},
        **MANUAL_FIELDS,
    )
    assert "1 place stays as it is" in reviewer_client.get(f"{SPELLING_URL}?old=read&new=red").text
    change_spelling(reviewer_client, "read", "red")
    change_spelling(reviewer_client, "red", "elephant")
    assert get_recording_text(recording) == "red, Read"


def test_unaligned_word_changes_only_to_a_homophone(collection, reviewer_client):
    recording = create_aligned_recording(collection, "grey", {"grey": ()})
    change_spelling(reviewer_client, "grey", "green")
    change_spelling(reviewer_client, "grey", "gray")
    assert get_recording_text(recording) == "gray"


def test_flagged_word_stays_flagged(collection, volunteer_client, reviewer_client):
    recording = create_aligned_recording(collection, "gray")
    edit = create_flagged_edit(recording, volunteer_client.user, "gray", "grey")
    change_spelling(reviewer_client, "grey", "gray")
    (word,) = recording.segments.get().words
    assert (word.occurrence, word.check, word.edit) == ("gray", Check.FLAGGED, edit.pk)


def test_stale_preview_digest_is_rejected(collection, reviewer_client):
    recording, url = (
        create_aligned_recording(collection, "grey"),
        f"{SPELLING_URL}?old=grey&new=gray",
    )
    digest = reviewer_client.get(url).context["plan"].digest
    create_aligned_recording(collection, "grey sky")
    assert "changed since your preview" in reviewer_client.post(url, {"digest": digest}).text
    assert get_recording_text(recording) == "grey"


def test_word_edited_after_planning_is_not_overwritten(
    collection, volunteer_client, reviewer_client
):
    recording = create_aligned_recording(collection, "grey grey.")
    plan = plan_spelling_change(collection, "grey", "gray")
    create_flagged_edit(recording, volunteer_client.user, "grey.", "day.")
    assert apply_spelling_change(plan, reviewer_client.user).words == 1
    assert get_recording_text(recording) == "gray day."


@pytest.mark.parametrize("new", ["two words", "[unclear]", "..."])
def test_spelling_must_be_a_single_word(collection, new):
    with pytest.raises(ServiceError, match="one whole word"):
        plan_spelling_change(collection, "grey", new)


def test_change_above_the_segment_limit_is_rejected(collection, monkeypatch):
    monkeypatch.setattr(spelling, "MAX_SEGMENT_COUNT", 1)
    create_aligned_recording(collection, "grey")
    create_aligned_recording(collection, "grey")
    with pytest.raises(ServiceError, match="too many"):
        plan_spelling_change(collection, "grey", "gray")
