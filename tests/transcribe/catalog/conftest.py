import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from transcribe.corpus.models import Recording

SHEET = (
    "File,Title,Date,Narrator,Place,Abstract,Accession number,Subjects,Phone\n"
    'a.mp3,The mill,1984,"Nováková, Žofie",Třebíč,"She worked in mills.\nThen she left.",OH-12,'
    "war; child labour,555 0100\n"
    "b.mp3,School days,1985-03,Jan Král,Warsaw,A teacher near the mill.,OH-123,Warsaw; school,\n"
)


@pytest.fixture
def recordings(collection):
    """Two published recordings in a public collection."""
    collection.visibility = "listen"
    collection.save()
    for name in ("a.mp3", "b.mp3"):
        create_recording_with_segments(collection, build_segment(0, "hello"), filename=name)
    Recording.objects.update(status=Recording.Status.PUBLISHED)
    return list(Recording.objects.order_by("pk"))


@pytest.fixture
def upload_sheet(recordings, owner_client):
    def post_sheet(content=SHEET, name="list.csv"):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        response = owner_client.post("/api/collections/tapes/recordings/", {"files": [file]})
        [result] = response.json()["results"]
        return result["outcome"], result["detail"]

    return post_sheet


@pytest.fixture
def described_recordings(recordings, upload_sheet):
    assert upload_sheet()[0] == "applied"
    return list(Recording.objects.order_by("pk"))
