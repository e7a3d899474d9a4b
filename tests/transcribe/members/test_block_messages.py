"""A blocked user is told so."""

from tests.transcribe.clients import EditorClient
from tests.transcribe.corrections.scripted_edits import build_segment, create_recording
from transcribe.accounts.models import User
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.members.services.roles import set_blocked

MESSAGE = "You are blocked in this collection"


def test_blocked_member_is_told_on_pages_and_by_the_api(
    collection, reviewer_client, volunteer_client
):
    recording = create_recording(collection, build_segment("on the farm", 1))
    urls = ["/c/tapes/", f"/r/{recording.pk}/", f"/r/{recording.pk}/history/", "/c/tapes/todo/"]
    assert not any(MESSAGE in volunteer_client.get(url).text for url in urls)
    set_blocked(collection, volunteer_client.user, True, reviewer_client.user)
    assert [url for url in urls if MESSAGE not in volunteer_client.get(url).text] == []
    edit = volunteer_client.build_edit(recording, "farm", "hill")
    response = volunteer_client.post_edit(recording, edit)
    assert response.status_code == 403 and MESSAGE in response.json()["detail"]


def test_blocked_non_member_is_told_in_the_editor_that_they_lost(
    collection, reviewer_client, outsider_client
):
    Collection.objects.update(visibility=Visibility.ACCOUNTS)
    recording = create_recording(collection, build_segment("on the farm", 1))
    edit = outsider_client.build_edit(recording, "farm", "hill")
    set_blocked(collection, outsider_client.user, True, reviewer_client.user)
    assert MESSAGE in outsider_client.post_edit(recording, edit).json()["detail"]
    assert MESSAGE in outsider_client.get(f"/r/{recording.pk}/").text


def test_blocked_guest_and_others_at_the_address_are_told(
    collection, reviewer_client, guest_client
):
    Collection.objects.update(visibility=Visibility.ANYONE)
    recording = create_recording(collection, build_segment("on the farm", 1))
    edit = guest_client.build_edit(recording, "farm", "hill")
    guest_client.post_edit(recording, edit)
    set_blocked(collection, User.objects.get(is_guest=True), True, reviewer_client.user)
    for client, message in ((guest_client, MESSAGE), (EditorClient(None), "network address")):
        assert message in client.get("/c/tapes/").text
        assert message in client.get(f"/r/{recording.pk}/", follow=True).text
        response = client.post_edit(recording, edit)
        assert response.status_code == 401 and message in response.json()["detail"]
