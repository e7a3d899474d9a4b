from transcribe.core.exceptions import ServiceError


class IndexUnavailableError(ServiceError):
    """A request to the search index failed."""


class IndexMissingError(IndexUnavailableError):
    """The index does not exist, for example because its server was reinstalled."""


class IndexRateLimitError(IndexUnavailableError):
    """The search server returned status 429 for a request, or for an item of a bulk request."""
