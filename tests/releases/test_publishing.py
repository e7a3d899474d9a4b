"""The recordings of a public collection of release 0.1.0 are published by the upgrade."""

import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from tests.releases.archives import extract_site, run_command


def make_collection_public(directory):
    """Open the first collection, in the database and in the backup. All three are private."""
    with closing(sqlite3.connect(directory / "data" / "doslova.sqlite3")) as database, database:
        database.execute("UPDATE corpus_collection SET visibility = 'listen' WHERE id = 1")
    with ZipFile(directory / "backup.zip") as source, ZipFile(directory / "public", "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "tables/corpus.collection.jsonl":
                content = content.replace(b'"private"', b'"listen"', 1)
            target.writestr(name, content)


@pytest.mark.parametrize("source", [pytest.param("data", marks=pytest.mark.verify), "backup"])
def test_only_public_collections_recordings_are_published(source, tmp_path):
    variables = extract_site(tmp_path) | {"DOSLOVA_DATA": str(tmp_path / source)}
    make_collection_public(tmp_path)

    run_command(variables, *(["reindex"] if source == "data" else ["restore", tmp_path / "public"]))

    with closing(sqlite3.connect(tmp_path / source / "doslova.sqlite3")) as database:
        rows = database.execute(
            "SELECT status, allows_public_originals OR allows_public_bulk_downloads"
            " FROM corpus_recording JOIN corpus_collection ON corpus_collection.id = collection_id"
            " ORDER BY collection_id"
        ).fetchall()
    assert rows == [("published", 0), ("in_progress", 0), ("in_progress", 0)]
