"""API calls and exports that the tests of annotation tiers share."""

import uuid

from tests.factories import run_pending_work
from tests.timedtext.elan_samples import load_eaf


def get_annotations(client, recording, **query):
    return client.get(f"/api/recordings/{recording.pk}/annotations/", query).json()


def get_segments(recording):
    return list(recording.segments.filter(removed=False).order_by("start", "pk"))


def list_translations(client, recording):
    """Return each current segment's text with the texts that the editor shows under it."""
    annotations = sorted(
        get_annotations(client, recording)["annotations"], key=lambda a: a["start"]
    )
    return [
        (str(segment), [item["text"] for item in annotations if item["segment"] == segment.pk])
        for segment in get_segments(recording)
    ]


def post_json(client, recording, path, **body):
    return client.post(f"/api/recordings/{recording.pk}/{path}/", body, "application/json")


def save_text(client, segment, text, base_text="", tier="ft"):
    body = {"segment": segment.pk, "tier": tier, "text": text, "base_text": base_text}
    return post_json(client, segment.recording, "annotations", **body)


def apply_operation(client, kind, segment, **fields):
    recording = segment.recording
    recording.refresh_from_db()
    body = {"key": str(uuid.uuid4()), "base_revision": recording.revision, "segment": segment.pk}
    response = post_json(client, recording, "operations", kind=kind, **body, **fields)
    assert response.status_code == 201, response.content
    run_pending_work()


def undo_last_change(client, recording, kind):
    revision = recording.changes.filter(kind=kind).latest("revision").revision
    response = post_json(client, recording, f"history/{revision}/undo")
    assert response.status_code == 200, response.content


def export_eaf(client, recording, path):
    path.write_bytes(client.get(f"/r/{recording.pk}/export/?as=eaf").content)
    return load_eaf(path)
