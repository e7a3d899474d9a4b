from tests.factories import DEMO_AUDIO_PATH, DEMO_REFERENCE_PATH, import_test_recording
from tests.transcribe.transcripts import get_trusted_wordforms


def test_failed_imported_words_are_untrusted_until_an_admin_trusts_them(
    collection, owner_client, tmp_path
):
    transcript_path = tmp_path / "talk.vtt"
    transcript_path.write_text(
        DEMO_REFERENCE_PATH.read_text().replace("whose voices", "whose strawberries")
    )
    recording = import_test_recording(collection, DEMO_AUDIO_PATH, transcript_path, manual=True)
    assert "strawberries" not in get_trusted_wordforms(recording)
    assert "Trust the imported text" in owner_client.get(f"/r/{recording.pk}/details/").text

    page_text = owner_client.post(f"/r/{recording.pk}/trust/", follow=True).text
    assert "strawberries" in get_trusted_wordforms(recording)
    assert "Trust the imported text" not in page_text

    owner_client.post(f"/r/{recording.pk}/history/{recording.changes.count()}/undo/")
    assert "strawberries" not in get_trusted_wordforms(recording)
