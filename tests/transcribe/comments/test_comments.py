import uuid

import pytest

from tests.factories import create_stored_recording, create_user
from tests.transcribe.clients import EditorClient
from tests.transcribe.tiers.helpers import apply_operation, get_segments
from transcribe.accounts.models import NO_ROLE
from transcribe.comments import services
from transcribe.comments.models import Comment
from transcribe.comments.selectors import build_quote, get_open_threads
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.members.services.account_deletion import delete_account
from transcribe.members.services.guests import transfer_guest_data
from transcribe.moderation.services.history import undo_user_changes
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction


@pytest.fixture
def published(collection):
    """A recording that everyone may hear, and only members may correct."""
    collection.visibility = Visibility.LISTEN
    collection.save()
    return create_stored_recording(collection, [], status=Recording.Status.PUBLISHED)


def post_comment(client, recording, text, start=1, end=3, **fields):
    body = {"text": text, "start": start, "end": end, **fields}
    return client.post(f"/api/recordings/{recording.pk}/comments/", body, "application/json")


def add_comment(client, recording, text, **fields):
    response = post_comment(client, recording, text, **fields)
    assert response.status_code == 201, response.content
    return response.json()["id"]


def post_action(client, comment_id, action, **body):
    return client.post(f"/api/comments/{comment_id}/{action}/", body, "application/json")


def list_threads(client, recording):
    """Return each thread as a list of (author, text) pairs."""
    threads = client.get(f"/api/recordings/{recording.pk}/comments/").json()["results"]
    return [
        [(comment["author"], comment["text"]) for comment in (thread, *thread["replies"])]
        for thread in threads
    ]


def test_public_reads_only_its_own_threads(
    published, guest_client, outsider_client, volunteer_client, reviewer_client
):
    thread_id = add_comment(guest_client, published, "Who is Ada?")
    add_comment(outsider_client, published, "A typo.", start=5, end=6)
    post_action(reviewer_client, thread_id, "replies", text="Her aunt.")

    assert list_threads(guest_client, published) == [
        [("You", "Who is Ada?"), ("The collection's team", "Her aunt.")]
    ]
    assert list_threads(outsider_client, published) == [[("You", "A typo.")]]
    assert list_threads(EditorClient(None), published) == []
    first_thread, second_thread = list_threads(volunteer_client, published)
    assert (first_thread[1], second_thread) == (
        ("reviewer", "Her aunt."),
        [("outsider", "A typo.")],
    )
    assert "Ada" not in outsider_client.get(f"/r/{published.pk}/comments/").text
    assert outsider_client.get(f"/comments/{thread_id}/").status_code == 404
    for action in ("replies", "delete"):
        assert post_action(outsider_client, thread_id, action, text="Hi").status_code == 404
    for action in ("resolve", "delete"):
        assert post_action(volunteer_client, thread_id, action).status_code == 403


def test_reply_reopens_a_resolved_thread_unless_a_reviewer_writes_it(
    published, guest_client, reviewer_client
):
    thread_id = add_comment(guest_client, published, "Who is Ada?")
    url = f"/api/collections/{published.collection.slug}/comments/"
    open_counts = [reviewer_client.get(url).json()["total"]]
    for client, action in (
        (reviewer_client, "resolve"),
        (reviewer_client, "replies"),
        (guest_client, "replies"),
    ):
        post_action(client, thread_id, action, text="Well")
        open_counts.append(reviewer_client.get(url).json()["total"])
    assert open_counts == [1, 0, 0, 1]


def test_repeated_request_adds_one_comment_and_changed_text_is_not_lost(published, outsider_client):
    key = str(uuid.uuid4())
    for text in ("First", "First", "Changed", "Changed"):
        add_comment(outsider_client, published, text, key=key)
    assert list_threads(outsider_client, published) == [[("You", "First")], [("You", "Changed")]]


def test_blocked_user_and_blocked_address_cannot_write(published, guest_client, outsider_client):
    thread_ids = [
        add_comment(client, published, "Hi") for client in (guest_client, outsider_client)
    ]
    for comment in Comment.objects.all():
        published.collection.memberships.create(user=comment.author, role=NO_ROLE, blocked=True)

    for response in (
        post_comment(outsider_client, published, "Spam"),
        post_comment(EditorClient(None), published, "Spam"),
        post_action(guest_client, thread_ids[0], "replies", text="Spam"),
        outsider_client.post(f"/comments/{thread_ids[1]}/", {"text": "Spam"}),
        guest_client.post(f"/r/{published.pk}/comments/", {"text": "Spam", "time": "0:01"}),
    ):
        assert response.status_code == 403
        assert "blocked" in response.text
    assert Comment.objects.count() == 2


def test_limits_refuse_a_comment_and_the_form_retains_its_text(
    published, volunteer_client, monkeypatch
):
    for fields in ({"text": "x" * 2001}, {"text": " "}, {"start": 3}, {"start": 600, "end": 601}):
        response = post_comment(volunteer_client, published, **{"text": "Hi", **fields})
        assert response.status_code == 400
    monkeypatch.setattr(services, "MAX_PUBLIC_COMMENTS_PER_HOUR", 1)
    add_comment(EditorClient(None), published, "First")
    # A new session at the same address shares the limit.
    form = {"text": "My long question", "time": "0:01"}
    page = EditorClient(None).post(f"/r/{published.pk}/comments/", form).text
    assert "1 comments an hour" in page
    assert "My long question</textarea>" in page
    for text in ("One", "Two"):
        add_comment(volunteer_client, published, text)


def test_comments_follow_a_guest_and_are_erased_with_the_account(
    published, guest_client, reviewer_client
):
    add_comment(guest_client, published, "Unanswered")
    thread_id = add_comment(guest_client, published, "Answered")
    post_action(reviewer_client, thread_id, "replies", text="Yes.")
    user = create_user("anna")
    transfer_guest_data(Comment.objects.first().author, user)
    assert b"Unanswered" in EditorClient(user).get("/api/me/export/").getvalue()

    delete_account(user)
    assert list(Comment.objects.values_list("text", flat=True)) == ["", "Yes."]
    post_action(reviewer_client, Comment.objects.last().pk, "delete")
    assert not Comment.objects.exists()


def test_undoing_all_work_deletes_comments(published, guest_client, reviewer_client):
    add_comment(guest_client, published, "Spam")
    guest = Comment.objects.get().author
    url = f"/c/{published.collection.slug}/people/{guest.pk}/undo/"
    assert "1 comment will be deleted." in reviewer_client.get(url).text
    undo_user_changes(guest, published.collection, reviewer_client.user, False)
    assert not Comment.objects.exists()


def test_comment_keeps_its_words_through_a_join_and_follows_a_restriction(recording, owner_client):
    first_segment, segment, *_ = get_segments(recording)
    time_range = {"start": segment.start, "end": segment.end}
    thread_id = add_comment(owner_client, recording, "Secret", **time_range)
    post_action(owner_client, thread_id, "replies", text="Secret reply")
    add_comment(owner_client, recording, "Elsewhere", start=50, end=51)
    apply_operation(owner_client, "join", first_segment, next_segments=[segment.pk])
    assert get_segments(recording)[0].end == segment.end
    assert build_quote(recording, **time_range) == str(segment)

    word = segment.words[1]
    restriction = create_restriction(recording, (word.start, word.end), "", None)
    slug = recording.collection.slug
    for url in (
        f"/r/{recording.pk}/comments/",
        f"/c/{slug}/comments/",
        f"/api/recordings/{recording.pk}/comments/",
        f"/api/collections/{slug}/comments/",
        "/api/me/export/",
    ):
        content = owner_client.get(url).getvalue()
        assert b"Elsewhere" in content
        assert b"Secret" not in content
    assert owner_client.get(f"/comments/{thread_id}/").status_code == 404
    assert "restricted" in post_comment(owner_client, recording, "Again", **time_range).text

    lift_restriction(restriction, None)
    assert list_threads(owner_client, recording)[0] == [("You", "Secret"), ("You", "Secret reply")]
    assert get_open_threads(recording.collection).count() == 2
