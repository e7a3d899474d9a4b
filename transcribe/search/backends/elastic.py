"""The Elasticsearch and OpenSearch backend: one document per segment, with nested entries.

It uses only the REST calls that both servers have, since the client of each rejects the other.
"""

import ssl
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from http import HTTPStatus
from typing import Any

from elastic_transport import TlsError, Transport, TransportError
from elastic_transport.client_utils import url_to_node_config

from timedtext.exceptions import Message
from transcribe.search.analysis.documents import IndexDocument, SegmentKey
from transcribe.search.backends.base import RecordingSpeaker
from transcribe.search.backends.elastic_query import JsonObject, build_query
from transcribe.search.backends.lucene_regex import translate_key_pattern
from transcribe.search.exceptions import (
    IndexMissingError,
    IndexRateLimitError,
    IndexUnavailableError,
)
from transcribe.search.query.plans import QueryPlan

type RequestBody = JsonObject | list[JsonObject] | None

PING_TIMEOUT_SECONDS = 2.0
SEARCH_TIMEOUT_SECONDS = 10.0
WRITE_TIMEOUT_SECONDS = 30.0
COMPACT_TIMEOUT_SECONDS = 3600.0
FIRST_RETRY_DELAY_SECONDS = 0.25
MAX_RETRY_DELAY_SECONDS = 10.0
SPEAKER_BITS = 32
# Just below the servers' default `search.max_buckets`.
MAX_BUCKET_COUNT = 65_000
# Of `index.max_regex_length`. A translated expression is much longer than its source.
DEFAULT_MAX_REGEX_LENGTH, MAX_REGEX_LENGTH = 1000, 100_000

# These field names are stored in existing indexes. The first is a packed `SegmentKey`, and the
# second a packed `RecordingSpeaker`.
SEGMENT_KEY_FIELD = "address"
RECORDING_SPEAKER_FIELD = "voice"
KEYS_MAPPING = {"type": "text", "analyzer": "whitespace", "index_options": "docs", "norms": False}
INDEX_DEFINITION = {
    "settings": {
        "number_of_shards": 1,
        "auto_expand_replicas": "0-1",
        "refresh_interval": "30s",
        "max_terms_count": 1_000_000,
    },
    "mappings": {
        "dynamic": "strict",
        "_source": {"enabled": False},
        "properties": {
            SEGMENT_KEY_FIELD: {"type": "long"},
            "recording": {"type": "integer"},
            RECORDING_SPEAKER_FIELD: {"type": "long", "index": False},
            "entries": {"type": "nested", "properties": {"keys": KEYS_MAPPING}},
        },
    },
}
# A segment's score is its number of hits: see `build_query`.
HIT_COUNT_AGGREGATION = {"hits": {"sum": {"script": "_score"}}}


class ElasticBackend:
    """The index `NAME-index`, accessed through the alias `NAME`.

    Writes require the alias, since the server would otherwise recreate a lost index implicitly.
    """

    def __init__(self, url: str, name: str, ca_file: str = "", retry_timeout: float = 0) -> None:
        """A request that gets status 429 is retried for up to `retry_timeout` seconds."""
        self._retry_timeout = retry_timeout
        self._transport = _get_transport(url, ca_file)
        self._alias = name
        self._index_name = f"{name}-index"

    def ping(self) -> None:
        path = f"/{self._index_name}?ignore_unavailable=true"
        self._send_with_retries("GET", path, timeout=PING_TIMEOUT_SECONDS)

    def create_index(self) -> None:
        body = {**INDEX_DEFINITION, "aliases": {self._alias: {}}}
        self._send_with_retries("PUT", f"/{self._index_name}", body)

    def drop_index(self) -> None:
        self._send_with_retries("DELETE", f"/{self._index_name}?ignore_unavailable=true")

    def store_documents(self, documents: Sequence[IndexDocument], revision: int) -> None:
        lines: list[JsonObject] = []
        for document in documents:
            key = document.segment_key
            action = {"_id": str(key.packed), "version": revision, "version_type": "external_gte"}
            fields = {
                SEGMENT_KEY_FIELD: key.packed,
                "recording": key.recording_id,
                RECORDING_SPEAKER_FIELD: key.recording_id << SPEAKER_BITS | document.speaker_id,
                "entries": [{"keys": entry.decode()} for entry in document.entries],
            }
            lines += {"index": action}, fields
        path = f"/{self._alias}/_bulk?require_alias=true&filter_path=items.*.error,items.*.status"
        self._send_with_retries("POST", path, lines)

    def delete_recording(self, recording_id: int) -> None:
        self.refresh_index()
        body = {"query": {"term": {"recording": recording_id}}}
        self._send_with_retries("POST", f"/{self._alias}/_delete_by_query?refresh=true", body)

    def refresh_index(self) -> None:
        self._send_with_retries("POST", f"/{self._alias}/_refresh")

    def share_connection(self) -> AbstractContextManager[object]:
        """Do nothing, since the transport has a pool of connections."""
        return nullcontext()

    @contextmanager
    def open_bulk_load(self) -> Iterator[None]:
        yield
        self.refresh_index()
        path = f"/{self._alias}/_forcemerge?max_num_segments=1"
        self._send_with_retries("POST", path, timeout=COMPACT_TIMEOUT_SECONDS)

    def find_segments(self, plan: QueryPlan, after: SegmentKey, limit: int) -> list[SegmentKey]:
        response = self._send_search(
            query={"bool": {"filter": self._prepare_query(plan)}},
            size=limit,
            sort=[SEGMENT_KEY_FIELD],
            search_after=[after.packed],
            stored_fields="_none_",
        )
        return [SegmentKey.from_packed(hit["sort"][0]) for hit in response["hits"]["hits"]]

    def count_hits(self, plan: QueryPlan, limit: int) -> int:
        response = self._send_search(
            query=self._prepare_query(plan),
            size=0,
            terminate_after=limit + 1,
            aggs=HIT_COUNT_AGGREGATION,
        )
        return int(response["aggregations"]["hits"]["value"])

    def count_hits_by_speaker(self, plan: QueryPlan) -> Counter[RecordingSpeaker]:
        aggregation = {
            "terms": {"field": RECORDING_SPEAKER_FIELD, "size": MAX_BUCKET_COUNT},
            "aggs": HIT_COUNT_AGGREGATION,
        }
        response = self._send_search(
            query=self._prepare_query(plan), size=0, aggs={"groups": aggregation}
        )
        groups = response["aggregations"]["groups"]
        hit_counts: Counter[RecordingSpeaker] = Counter()
        if groups["sum_other_doc_count"]:
            # There are more than MAX_BUCKET_COUNT groups, so count each half of the recordings.
            middle_index = len(plan.recording_ids) // 2
            for half in plan.recording_ids[:middle_index], plan.recording_ids[middle_index:]:
                hit_counts += self.count_hits_by_speaker(replace(plan, recording_ids=half))
            return hit_counts
        for bucket in groups["buckets"]:
            group = RecordingSpeaker(*divmod(bucket["key"], 1 << SPEAKER_BITS))
            hit_counts[group] = round(bucket["hits"]["value"])
        return hit_counts

    def _prepare_query(self, plan: QueryPlan) -> JsonObject:
        """Return the query of `plan`, after raising the index's limit if its patterns need that."""
        lengths = (len(translate_key_pattern(pattern)) for pattern in plan.key_patterns)
        if max(lengths, default=0) >= DEFAULT_MAX_REGEX_LENGTH:
            body = {"max_regex_length": MAX_REGEX_LENGTH}
            self._send_with_retries("PUT", f"/{self._index_name}/_settings", body)
        return build_query(plan)

    def _send_search(self, **parameters: Any) -> JsonObject:
        path = f"/{self._alias}/_search?allow_partial_search_results=false"
        body = {"track_total_hits": False, **parameters}
        return self._send_with_retries("POST", path, body, SEARCH_TIMEOUT_SECONDS)

    def _send_with_retries(
        self,
        method: str,
        path: str,
        body: RequestBody = None,
        timeout: float = WRITE_TIMEOUT_SECONDS,
    ) -> JsonObject:
        """Retry on status 429. Requests are idempotent, so a bulk request is resent in full."""
        deadline, delay = time.monotonic() + self._retry_timeout, FIRST_RETRY_DELAY_SECONDS
        while True:
            try:
                return self._send_request(method, path, body, timeout)
            except IndexRateLimitError:
                if time.monotonic() + delay > deadline:
                    raise
            time.sleep(delay)
            delay = min(2 * delay, MAX_RETRY_DELAY_SECONDS)

    def _send_request(
        self, method: str, path: str, body: RequestBody, timeout: float
    ) -> JsonObject:
        content_type = "application/x-ndjson" if isinstance(body, list) else "application/json"
        headers = {"content-type": content_type}
        try:
            meta, response = self._transport.perform_request(
                method, path, body=body, headers=headers, request_timeout=timeout
            )
        except TlsError as error:
            raise IndexUnavailableError(
                "The TLS connection to the search server failed: %(cause)s.", cause=error.message
            ) from error
        except TransportError as error:
            raise IndexUnavailableError(
                "The search server does not answer. Try again soon."
            ) from error
        if meta.status >= HTTPStatus.MULTIPLE_CHOICES or not isinstance(response, dict):
            details = response.get("error") if isinstance(response, dict) else None
            error_type = details["type"] if isinstance(details, dict) else f"HTTP {meta.status}"
            raise _build_error(error_type, meta.status)
        for item in response.get("items", []):
            result = item["index"]
            # A version conflict means that the index already has a later revision.
            if "error" in result and result["error"]["type"] != "version_conflict_engine_exception":
                raise _build_error(result["error"]["type"], result["status"])
        return response


@cache
def _get_transport(url: str, ca_file: str) -> Transport:
    try:
        node = url_to_node_config(url, use_default_ports_for_scheme=True)
    except ValueError as error:
        raise IndexUnavailableError(
            "DOSLOVA_SEARCH_URL must look like http://localhost:9200."
        ) from error
    if node.scheme == "https":
        node = node.replace(ssl_context=_create_ssl_context(ca_file))
    # One retry, in case the server has closed a pooled connection.
    return Transport([node], max_retries=1, retry_on_status=())


def _create_ssl_context(ca_file: str) -> ssl.SSLContext:
    if not ca_file:
        return ssl.create_default_context()
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise IndexUnavailableError(
            "DOSLOVA_SEARCH_CA_FILE is not a readable PEM certificate: %(cause)s.",
            cause=error.strerror,
        ) from error
    # The CA that Elasticsearch generates lacks the keyUsage extension, which strict mode requires.
    # The chain, validity period and host name are still verified.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _build_error(error_type: str, status: int) -> IndexUnavailableError:
    message = Message("The search server refused: %(cause)s.", cause=error_type)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return IndexRateLimitError(message)
    if error_type == "index_not_found_exception":
        return IndexMissingError(message)
    return IndexUnavailableError(message)
