"""The review queue, change history, undo and locking."""

from tests.factories import run_pending_work
from tests.transcribe.corrections.scripted_edits import apply_edit, build_segment, create_recording
from tests.transcribe.seeded_site import create_flagged_edit, create_unapplied_edit
from tests.transcribe.transcripts import find_word, get_recording_text, get_trusted_wordforms
from timedtext.records import Check, Word
from transcribe.corpus.models.change import Change
from transcribe.corpus.word_rows import pack_words
from transcribe.corrections.models import Edit
from transcribe.moderation.excerpts import build_excerpt

QUEUE_URL = "/c/tapes/review/"


def post_undo(client, recording, revision):
    return client.post(f"/r/{recording.pk}/history/{revision}/undo/", follow=True)


def test_queue_shows_the_diff_and_audio_span_of_each_edit(
    recording, volunteer_client, reviewer_client
):
    edit = create_flagged_edit(recording, volunteer_client.user, "doll", "<dog>")
    create_flagged_edit(recording, volunteer_client.user, "clock,", "cloak,")
    create_unapplied_edit(
        recording, volunteer_client.user, "scary", "skerry", state="disputed", in_review=True
    )
    page = reviewer_client.get(QUEUE_URL)
    assert "a clock, and a <del>doll</del> <ins>&lt;dog&gt;</ins> that" in page.text
    disputed, flagged, _ = page.context["summaries"]
    assert (disputed.edit.text, flagged.edit) == ("skerry", edit)
    assert "every <del>scary</del> <ins>skerry</ins>" in page.text
    assert flagged.excerpt.start < edit.start < edit.end < flagged.excerpt.end


def test_approved_edit_is_trusted_until_the_approval_is_undone(
    recording, volunteer_client, reviewer_client
):
    edit = create_flagged_edit(recording, volunteer_client.user, "doll", "dog")
    reviewer_client.post(f"{QUEUE_URL}{edit.pk}/approve/")
    assert (
        get_trusted_wordforms(recording) == ["dog"]
        and not reviewer_client.get(QUEUE_URL).context["summaries"]
    )
    post_undo(reviewer_client, recording, edit.change.revision + 1)
    assert find_word(recording, "dog").check is Check.FLAGGED
    assert len(reviewer_client.get(QUEUE_URL).context["summaries"]) == 1


def test_reviewer_cannot_approve_own_edit(recording, reviewer_client):
    edit = create_flagged_edit(recording, reviewer_client.user, "doll", "dog")
    assert "It is right" not in reviewer_client.get(QUEUE_URL).text
    reviewer_client.post(f"{QUEUE_URL}{edit.pk}/approve/")
    assert Edit.objects.get().in_review and get_trusted_wordforms(recording) == []


def test_second_decision_on_an_item_reports_an_error(
    recording, volunteer_client, reviewer_client, owner_client
):
    edit = create_flagged_edit(recording, volunteer_client.user, "doll", "dog")
    reviewer_client.post(f"{QUEUE_URL}{edit.pk}/decline/")
    assert (
        "already been dealt with"
        in owner_client.post(f"{QUEUE_URL}{edit.pk}/approve/", follow=True).text
    )
    assert "a doll that" in get_recording_text(recording)


def test_approved_dispute_is_applied(recording, volunteer_client, reviewer_client):
    edit = create_unapplied_edit(
        recording, volunteer_client.user, "doll", "dog", state="disputed", in_review=True
    )
    reviewer_client.post(f"{QUEUE_URL}{edit.pk}/approve/")
    run_pending_work()
    assert "a dog that" in get_recording_text(recording)


def test_volunteer_can_undo_only_own_edit_and_only_once(
    recording, volunteer_client, teammate_client
):
    revision = volunteer_client.edit_text(recording, "a {doll} that", "dog")["revision"]
    assert post_undo(teammate_client, recording, revision).status_code == 403
    page = post_undo(volunteer_client, recording, revision).text
    assert "<del>dog</del> <ins>doll</ins>" in page and "Undone by volunteer" in page
    assert "already been undone" in post_undo(volunteer_client, recording, revision).text
    assert "a doll that" in get_recording_text(recording)


def test_history_offers_undo_to_the_author_and_to_reviewers(
    collection, volunteer_client, teammate_client, reviewer_client
):
    recording = create_recording(collection, build_segment("on the farm", 1))
    edit = apply_edit(recording, volunteer_client.user, "farm", "barn")
    history_url = f"/r/{recording.pk}/history/"
    undo_url = f"{history_url}{edit.change.revision}/undo/"
    clients = volunteer_client, teammate_client, reviewer_client
    assert [undo_url in client.get(history_url).text for client in clients] == [True, False, True]


def test_bulk_undo_preserves_later_edits_by_other_users(
    recording, volunteer_client, teammate_client, reviewer_client
):
    original_text, author = get_recording_text(recording), volunteer_client.user
    for old, new in (("clock,", "sock,"), ("sock,", "rock,"), ("doll", "duck"), ("scary", "hairy")):
        create_flagged_edit(recording, author, old, new)
    teammate_client.edit_text(recording, "a {duck} that", "dog")
    volunteer_client.post_edit(
        recording, volunteer_client.build_edit(recording, "the {real} room", "reel")
    )
    create_unapplied_edit(recording, author, "voices", "noises", state="disputed", in_review=True)

    url = f"/c/tapes/people/{author.pk}/undo/"
    preview = reviewer_client.get(url).text
    assert "4 changes in this" in preview and "2 edits that are still waiting" in preview
    assert "rock," in get_recording_text(recording)
    result_page = reviewer_client.post(url, {"block": "on"}, follow=True).text
    run_pending_work()
    assert "4 changes were undone. 1 place was left alone" in result_page
    assert get_recording_text(recording) == original_text.replace("a doll that", "a dog that")
    assert not author.edits.filter(in_review=True) and author.memberships.get().blocked
    assert reviewer_client.get("/api/search/", {"q": "hairy"}).json()["total"] == 0


def test_reviewer_cannot_bulk_undo_an_admin(recording, owner_client, reviewer_client):
    create_flagged_edit(recording, owner_client.user, "doll", "dog")
    assert reviewer_client.post(f"/c/tapes/people/{owner_client.user.pk}/undo/").status_code == 403
    assert not Change.objects.filter(kind="revert")


def test_only_reviewers_can_change_a_locked_recording(recording, volunteer_client, reviewer_client):
    revision = create_flagged_edit(
        recording, volunteer_client.user, "scary", "skerry"
    ).change.revision

    def get_submit_status(client):
        return client.post_edit(
            recording, client.build_edit(recording, "a {doll} that", "dog")
        ).status_code

    reviewer_client.post(f"/r/{recording.pk}/lock/")
    assert (get_submit_status(volunteer_client), get_submit_status(reviewer_client)) == (403, 201)
    assert post_undo(volunteer_client, recording, revision).status_code == 403
    reviewer_client.post(f"/r/{recording.pk}/unlock/")
    assert get_submit_status(volunteer_client) == 201


def test_excerpt_truncates_text_and_audio_around_the_change():
    rows = pack_words(Word(f"w{index}", index, index + 1, id=index) for index in range(100))
    excerpt = build_excerpt(rows, [*rows[:50], *rows[51:]], 0, 100)
    words = "".join(text for text, _ in excerpt.fragments).split()
    assert words == ["…", *(f"w{index}" for index in range(35, 66)), "…"]
    assert ("w50", "del") in excerpt.fragments and (excerpt.start, excerpt.end) == (35, 66)
