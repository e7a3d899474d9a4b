"""Maps a term to its roots: its lemma if the lemma dictionary has one, and otherwise its stems."""

import sqlite3
from contextlib import closing
from functools import cache
from importlib.metadata import version
from threading import Lock
from typing import Any

from django.utils.text import slugify
from Stemmer import Stemmer

from lexicon.vocabulary import load_lemma_dictionary
from transcribe.core.data_directory import get_data_directory, get_file_lock
from transcribe.search.analysis.terms import TERM_PATTERN, strip_diacritics

# Distinguishes a stem from a lemma with the same spelling.
STEM_PREFIX = "_"
# In letters. A shorter stem is a prefix of too many unrelated words.
MIN_STEM_LENGTH = 4
STEMMER_LANGUAGE_ALIASES = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr"}
MAX_CODE_POINT = "\U0010ffff"

_query_lock = Lock()


def get_index_roots(term: str, language_code: str) -> set[str]:
    """Return the roots under which a transcript's `term` is indexed."""
    sql = "SELECT lemma FROM forms WHERE plain = ? AND form = ?"
    for (lemma,) in _query_lemma_database(language_code, sql, strip_diacritics(term), term):
        if lemma:
            return {lemma}
    return {STEM_PREFIX + stem for stem in _compute_stems(term, language_code)}


def get_query_roots(term: str, language_code: str) -> set[str]:
    """Return the roots under which any inflected form of a query's `term` may be indexed."""
    lemmas_by_form = _get_lemmas_by_form(term, language_code)
    if term in lemmas_by_form and term != strip_diacritics(term):
        lemmas_by_form = {term: lemmas_by_form[term]}
    stems = _compute_stems(term, language_code)
    # The forms are included because a form of one word may be the lemma of another: "saw".
    roots = {*lemmas_by_form, *lemmas_by_form.values(), *(STEM_PREFIX + stem for stem in stems)}
    if not lemmas_by_form:
        # The dictionary may have a name's lemma but not its inflected forms.
        for stem in stems:
            roots.update(_find_lemmas_with_stem(stem, language_code))
    return roots


def has_lemma(term: str, language_code: str) -> bool:
    return bool(_get_lemmas_by_form(term, language_code))


def _get_lemmas_by_form(term: str, language_code: str) -> dict[str, str]:
    """Return the lemma of each form that equals `term` when diacritics are ignored."""
    sql = "SELECT form, lemma FROM forms WHERE plain = ?"
    return dict(_query_lemma_database(language_code, sql, strip_diacritics(term)))


def _find_lemmas_with_stem(stem: str, language_code: str) -> list[str]:
    if len(stem) < MIN_STEM_LENGTH:
        return []
    sql = "SELECT lemma FROM forms WHERE plain BETWEEN ? AND ? AND form = lemma"
    rows = _query_lemma_database(language_code, sql, stem, stem + MAX_CODE_POINT)
    return [lemma for (lemma,) in rows if stem in _compute_stems(lemma, language_code)]


def _compute_stems(term: str, language_code: str) -> set[str]:
    """Return the stems of `term` without diacritics, stripping them after and before stemming."""
    primary_code = language_code.partition("-")[0]
    try:
        stemmer = Stemmer(STEMMER_LANGUAGE_ALIASES.get(primary_code, primary_code), 0)
    except KeyError, UnicodeError:
        return {strip_diacritics(term)}
    return {strip_diacritics(stemmer.stemWord(term)), stemmer.stemWord(strip_diacritics(term))}


def _query_lemma_database(language_code: str, sql: str, *parameters: str) -> list[Any]:
    # Threads share a connection, and with it its prepared statements.
    database = _open_lemma_database(language_code)
    with _query_lock:
        return database.execute(sql, parameters).fetchall()


@cache
def _open_lemma_database(language_code: str) -> sqlite3.Connection:
    """Open the language's lemma dictionary as an SQLite file, which is built on first use.

    simplemma's dictionary takes seconds to load, and has no lookup that ignores diacritics.
    """
    filename = f"lemmas-{version('simplemma')}-{slugify(language_code)}.sqlite3"
    path = get_data_directory() / "search" / filename
    with get_file_lock(filename):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            temp_path = path.with_suffix(".part")
            temp_path.unlink(missing_ok=True)
            with closing(sqlite3.connect(temp_path)) as database, database:
                _create_forms_table(database, language_code)
            temp_path.replace(path)
    uri = f"{path.as_uri()}?immutable=1"
    database = sqlite3.connect(uri, uri=True, check_same_thread=False)
    database.execute(f"PRAGMA mmap_size = {path.stat().st_size}")
    return database


def _create_forms_table(database: sqlite3.Connection, language_code: str) -> None:
    # The column `plain` is the form without diacritics.
    database.execute(
        "CREATE TABLE forms (plain, form, lemma, PRIMARY KEY (plain, form)) WITHOUT ROWID"
    )
    for form, lemma in load_lemma_dictionary(language_code).items():
        term = form.lower()
        if TERM_PATTERN.fullmatch(term):
            # A lowercase word takes precedence over a name with the same spelling.
            conflict_action = "REPLACE" if term == form else "IGNORE"
            row = strip_diacritics(term), term, "".join(TERM_PATTERN.findall(lemma.lower()))
            database.execute(f"INSERT OR {conflict_action} INTO forms VALUES (?, ?, ?)", row)
