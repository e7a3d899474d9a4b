"""The normalized form in which annotations and other short texts are searched."""

import unicodedata

import regex
from django.db.models import Q

from transcribe.core.exceptions import ServiceError

MAX_QUERY_TERM_COUNT = 20
QUERY_TERM = regex.compile(r'"([^"]+)"|([^\s"]+)')
COMBINING_MARK = regex.compile(r"\p{Mn}")


def fold_case(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def build_search_text(text: str) -> str:
    """Return `text` in lower case and, on a second line, also without diacritics.

    A query without diacritics therefore ignores them, and a query with them requires them.
    """
    folded = fold_case(text)
    stripped = fold_case(COMBINING_MARK.sub("", unicodedata.normalize("NFD", folded)))
    return folded if stripped == folded else f"{folded}\n{stripped}"


def build_search_filter(query: str) -> Q:
    """Match rows whose `search_text` contains each word and each quoted phrase of `query`.

    An empty `query` matches no row.
    """
    terms = [" ".join((phrase or word).split()) for phrase, word in QUERY_TERM.findall(query)]
    if len(terms) > MAX_QUERY_TERM_COUNT:
        raise ServiceError("Search for at most %(limit)d words.", limit=MAX_QUERY_TERM_COUNT)
    if not any(terms):
        return Q(pk__in=[])
    return Q(*(Q(search_text__contains=fold_case(term)) for term in terms))
