"""A simulated volunteer, which uses the API as the editor does and retries every failed request."""

import json
import time
import uuid
from collections.abc import Iterable
from http.client import HTTPConnection, HTTPException
from random import Random
from select import select
from typing import Any
from urllib.parse import urlsplit

RETRY_DELAY_SECONDS = 0.5
TIMEOUT_SECONDS = 300
MAX_EDIT_WORD_COUNT = 3
CSRF_TOKEN = "t" * 32
# Only the start of each recording is played and edited.
ACTIVE_RANGE_SECONDS = 60

# A session key, and the id of the recording that its user edits.
Session = tuple[str, int]


def create_homophone(occurrence: str) -> str:
    """Return another spelling with the same pronunciation.

    It toggles the doubling of a final consonant, or else the initial case or an opening quote.
    """
    stem = occurrence.rstrip(".,?!")
    if not stem[:1].isalpha():
        return occurrence[1:] if stem.startswith("“") else f"“{occurrence}"
    if stem[-1:] not in set("bdgklmnprt"):
        return occurrence.swapcase()[0] + occurrence[1:]
    return (stem[:-1] if stem[-2:-1] == stem[-1] else stem + stem[-1]) + occurrence[len(stem) :]


class VolunteerClient:
    def __init__(self, url: str, session_key: str, recording_id: int, seed: int) -> None:
        self.rng = Random(seed)
        self.failed_request_count = 0
        # The text and the last observed state of each acknowledged edit, by its key.
        self.acknowledged_edits: dict[str, tuple[str, str]] = {}
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
        self._headers = {
            "Cookie": f"sessionid={session_key}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
            "Content-Type": "application/json",
        }
        self._recording_url = f"/api/recordings/{recording_id}/"
        self._revision = 0
        self._playback_seconds = ACTIVE_RANGE_SECONDS * self.rng.random()
        self._word_rows_by_segment: dict[int, list[Any]] = {}

    def poll_transcript(self) -> None:
        url = f"{self._recording_url}transcript/?{self._build_query()}"
        self._apply_delta(self._send_request("GET", url))

    def advance_playback(self, seconds: float) -> None:
        self._playback_seconds = (self._playback_seconds + seconds) % ACTIVE_RANGE_SECONDS

    def _build_query(self) -> str:
        return f"since={self._revision}&position={self._playback_seconds:.1f}"

    def _apply_delta(self, delta: dict[str, Any]) -> None:
        self._revision = delta["revision"]
        self._word_rows_by_segment |= {
            segment["id"]: segment["words"]
            for segment in delta["segments"]
            if segment["end"] < ACTIVE_RANGE_SECONDS
        }

    def submit_edit(self, wait_for_verdict: bool = True) -> bool:
        """Submit a random edit. Return whether the response included a transcript delta."""
        key, body = str(uuid.uuid4()), self._generate_edit()
        wait_seconds = 0.3 if wait_for_verdict else 0.0
        url = f"{self._recording_url}edits/?wait={wait_seconds}&{self._build_query()}"
        edit = self._send_request("POST", url, {"key": key, **body})
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while wait_for_verdict and edit["state"] == "pending" and time.monotonic() < deadline:
            edit = self._send_request("GET", f"/api/edits/{key}/?wait=2&{self._build_query()}")
        self.acknowledged_edits[key] = body["text"], edit["state"]
        if delta := edit["news"]:
            self._apply_delta(delta)
        return bool(delta)

    def _generate_edit(self) -> dict[str, Any]:
        """Select a few consecutive words, and replace the first with a homophone."""
        segment_id, word_rows = self.rng.choice(list(self._word_rows_by_segment.items()))
        start_index = self.rng.randrange(len(word_rows))
        end_index = start_index + self.rng.randint(1, MAX_EDIT_WORD_COUNT)
        selected_rows = word_rows[start_index:end_index]
        first_word, *other_words = (occurrence for _word_id, occurrence, *_ in selected_rows)
        return {
            "base_revision": self._revision,
            "segment": segment_id,
            "text": " ".join([create_homophone(first_word), *other_words]),
            "word_ids": [word_id for word_id, *_ in selected_rows],
        }

    def _send_request(self, method: str, url: str, body: object = None) -> Any:
        """Return the JSON response. Retry after a connection error or a 5xx status."""
        encoded_body = None if body is None else json.dumps(body).encode()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            # An idle socket is readable only if the server has closed it.
            if self._connection.sock and select([self._connection.sock], [], [], 0)[0]:
                self._connection.close()
            try:
                self._connection.request(method, url, encoded_body, self._headers)
                response = self._connection.getresponse()
                content = response.read()
                if response.status < 500:
                    assert response.status < 300, (response.status, content)
                    return json.loads(content)
            except OSError, HTTPException:
                self._connection.close()
            self.failed_request_count += 1
            time.sleep(RETRY_DELAY_SECONDS)
        raise TimeoutError(f"{method} {url} did not succeed within {TIMEOUT_SECONDS} s")


def create_clients(url: str, sessions: Iterable[Session]) -> list[VolunteerClient]:
    return [VolunteerClient(url, *session, seed) for seed, session in enumerate(sessions)]
