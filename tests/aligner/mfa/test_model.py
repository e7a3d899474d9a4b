"""Loading untrusted model archives and dictionaries. These tests do not need MFA."""

import json
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from aligner.exceptions import MfaError
from aligner.mfa.model import MfaModel
from lexicon.languages import load
from tests.mfa_models import tokenize_english

ENGLISH_METADATA = json.dumps({"phones": load("en").inventory})


@pytest.fixture
def create_model(tmp_path):
    def create_from_members(members, dictionary_path=None, language="en", compression=ZIP_DEFLATED):
        archive_path = tmp_path / "model.zip"
        with ZipFile(archive_path, "w", compression) as archive:
            for name, data in ({"m/final.mdl": "", "m/tree": ""} | members).items():
                archive.writestr(name, data)
        return MfaModel.from_archive(archive_path, tmp_path / "m", load(language), dictionary_path)

    return create_from_members


def build_metadata_member(dictionary_path):
    """Return a meta.json member that lists the dictionary's phones."""
    lines = dictionary_path.read_text().splitlines()
    fields = {field for line in lines for field in line.split()[1:]}
    phones = [field for field in fields if not field[0].isdigit()]
    return {"m/meta.json": json.dumps({"phones": phones})}


def test_only_allowlisted_files_are_extracted_and_only_into_the_directory(create_model, tmp_path):
    create_model({"../meta.json": ENGLISH_METADATA, "m/meta.yaml": "", "m/run.sh": ""})
    paths = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")}
    assert paths == {"model.zip", "m/meta.json", "m/final.mdl", "m/doslova.json"}


@pytest.mark.parametrize(
    ("members", "expected_message"),
    [
        ({"m/meta.yaml": "phones: [a]"}, "meta.yaml, which could run code"),
        ({}, "it has no meta.json"),
        ({"m/meta.json": "[" * 100_000}, "does not list its phones"),
        ({"m/meta.json": '{"phones": 3}'}, "does not list its phones"),
        ({"m/meta.json": '{"phones": ["X"]}'}, "cannot be matched"),
        ({"m/meta.json": " " * 2_000_000}, "meta.json may have 1 MB at most"),
        ({"m/meta.json": ENGLISH_METADATA, "n/tree": ""}, "more than one model"),
        (dict.fromkeys(map(str, range(1000)), ""), "1000 files at most"),
    ],
)
def test_invalid_archive_is_rejected_with_its_cause(create_model, members, expected_message):
    with pytest.raises(MfaError, match=expected_message):
        create_model(members)


def test_compression_with_unbounded_memory_is_rejected(create_model):
    with pytest.raises(MfaError, match="Deflate"):
        create_model({"m/meta.json": ENGLISH_METADATA}, compression=ZIP_BZIP2)


def test_file_that_is_not_a_zip_archive_is_rejected(tmp_path):
    (tmp_path / "page.zip").write_text("<html>")
    with pytest.raises(MfaError, match="not a readable zip"):
        MfaModel.from_archive(tmp_path / "page.zip", tmp_path / "m", load("en"))


def test_settings_file_of_release_0_1_0_loads(tmp_path):
    settings = {
        "silence": "sil",
        "noise": "spn",
        "theirs": {"a": "AA"},
        "ours": {"AA": "a"},
        "entries": {"ah": ["AA"]},
        "skipped_lines": 2,
    }
    (tmp_path / "doslova.json").write_text(json.dumps(settings))
    model = MfaModel.load(tmp_path)
    assert (model.silence_phone, model.noise_phone) == ("sil", "spn")
    assert (model.to_mfa_phone, model.from_mfa_phone) == ({"a": "AA"}, {"AA": "a"})
    assert (model.entries, model.skipped_lines) == ({"ah": ["AA"]}, 2)


def test_phone_absent_from_the_model_maps_to_the_nearest_phone(create_model):
    phones = [phone for phone in load("en").inventory if phone != "ʒ"]
    model = create_model({"m/meta.json": json.dumps({"phones": phones})})
    variant = model.get_variants(tokenize_english("measure")[0])[0]
    assert (variant.pronunciation.phones[2], variant.phones[2]) == ("ʒ", "z")


def test_phone_mapping_is_learned_from_a_published_dictionary(create_model, shared_data_directory):
    path = shared_data_directory / "formats" / "dict" / "mfamodels__czech_mfa_excerpt.dict"
    model = create_model(build_metadata_member(path), path, "cs")
    phones = load("cs").pronounce_word("čeřich")[0]
    assert [model.to_mfa_phone[phone] for phone in phones] == ["tʃ", "ɛ", "r̝", "ɪ", "x"]
    assert set(model.from_mfa_phone.values()) <= set(load("cs").inventory)


def test_dictionary_that_does_not_match_the_language_or_the_model_is_rejected(
    create_model, shared_data_directory, tmp_path
):
    path = shared_data_directory / "formats" / "dict" / "mfa__english_us_mfa_reduced.dict"
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    words, pronunciations = [row[0] for row in rows], [row[-1] for row in rows]
    permuted_path = tmp_path / "permuted.dict"
    permuted_entries = zip(words, reversed(pronunciations), strict=True)
    permuted_path.write_text("".join(f"{word} {phones}\n" for word, phones in permuted_entries))
    with pytest.raises(MfaError, match="cannot be matched"):
        create_model(build_metadata_member(path), permuted_path)
    with pytest.raises(MfaError, match="not this model's"):
        create_model({"m/meta.json": '{"phones": ["AA1", "B"]}'}, path)


def test_utf16_dictionary_with_probabilities_adds_its_pronunciations(create_model, tmp_path):
    path = tmp_path / "words.dict"
    text = "CAT 1.0 0.2 1.0 1.0 k ɑ t\r\n\r\ndog\tspn\r\nbee b i\r\ncow k Q\r\n"
    path.write_bytes(text.encode("utf-16"))
    model = create_model({"m/meta.json": ENGLISH_METADATA}, path)
    cat_variants, dog_variants = map(model.get_variants, tokenize_english("Cat, dog"))
    assert ("k", "ɑ", "t") in [variant.phones for variant in cat_variants]
    assert all(variant.phones[0] == "d" for variant in dog_variants)
    assert model.skipped_lines == 1
