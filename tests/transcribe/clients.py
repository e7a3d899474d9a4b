"""A test client that calls the API the way the editor does."""

import uuid

from django.test import Client

from tests.factories import run_pending_work
from timedtext.tokenizer import to_wordform, tokenize
from transcribe.accounts.current_user import GUEST_SESSION_KEY


def build_edit_request(transcript, old, new, **extra_fields):
    """Return the body of a request that replaces the text `old` with `new`.

    Braces select part of `old`, and the rest is context: "a {doll} that".
    """
    left, _, remainder = old.partition("{") if "{" in old else ("", "", old)
    selected, _, right = remainder.partition("}")
    left, selected, right = (
        [to_wordform(token) for token in tokenize(text)] for text in (left, selected, right)
    )
    target_wordforms = [*left, *selected, *right]
    for segment in transcript["segments"]:
        wordforms = [to_wordform(word[1]) for word in segment["words"]]
        word_ids = [None, *(word[0] for word in segment["words"]), None]
        for offset in range(len(wordforms)):
            if wordforms[offset : offset + len(target_wordforms)] == target_wordforms:
                start_index, end_index = offset + len(left), offset + len(left) + len(selected)
                return {
                    "key": str(uuid.uuid4()),
                    "base_revision": transcript["revision"],
                    "segment": segment["id"],
                    "word_ids": word_ids[start_index + 1 : end_index + 1],
                    "left_id": word_ids[start_index],
                    "right_id": word_ids[end_index + 1],
                    "text": new,
                    **extra_fields,
                }
    raise AssertionError(f"{old!r} is not in the transcript")


class EditorClient(Client):
    def __init__(self, user):
        super().__init__()
        self.user = user
        if user and user.is_guest:
            session = self.session
            session[GUEST_SESSION_KEY] = user.pk
            session.save()
        elif user:
            self.force_login(user)

    def get_transcript(self, recording, **query):
        return self.get(f"/api/recordings/{recording.pk}/transcript/", query).json()

    def build_edit(self, recording, old, new, **extra_fields):
        return build_edit_request(self.get_transcript(recording), old, new, **extra_fields)

    def post_edit(self, recording, request):
        return self.post(f"/api/recordings/{recording.pk}/edits/", request, "application/json")

    def fetch_verdict(self, request):
        """Run the pending work, and return the state of the edit."""
        run_pending_work()
        return self.get(f"/api/edits/{request['key']}/").json()

    def submit_edit(self, recording, request):
        response = self.post_edit(recording, request)
        assert response.status_code == 201, response.content
        return self.fetch_verdict(request)

    def edit_text(self, recording, old, new, **extra_fields):
        return self.submit_edit(recording, self.build_edit(recording, old, new, **extra_fields))
