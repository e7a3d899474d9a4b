"""Real MFA models, trained on the demo recording and cached on disk."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest

from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.training import train_mfa_model
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.types import Passage
from benchmarks.harness.models import get_or_create_artifact
from lexicon.dictionary import Lexicon
from lexicon.languages import load
from tests.demo_recording import REFERENCE_PATH, load_demo_audio
from timedtext.formats.registry import read_transcript
from timedtext.records import Word
from timedtext.tokenizer import tokenize

requires_mfa = pytest.mark.skipif(
    not MfaEnvironment.from_environ().is_installed, reason="MFA is not installed: run `make mfa`"
)
DEMO_SEGMENTS = read_transcript(REFERENCE_PATH).segments

_temp_directory = TemporaryDirectory(prefix="doslova-mfa-tests-")


def tokenize_english(text):
    words = [Word(occurrence, 0, 0, timed=False) for occurrence in tokenize(text)]
    return build_tokens(words, Lexicon(load("en")))


def build_demo_utterances():
    return [
        (load_demo_audio(), Passage(segment.start, segment.end, tokenize_english(segment.text)))
        for segment in DEMO_SEGMENTS
    ]


def get_trained_archive():
    def write_archive(path):
        environment = MfaEnvironment.from_environ()
        train_mfa_model(environment, build_demo_utterances(), path, ignore_progress, effort=0)

    return get_or_create_artifact("talk-mfa.zip", write_archive)


@cache
def build_pretrained_model():
    """Return the paths of an archive and a dictionary that imitate a published model.

    It is the trained model with renamed phones. The dictionary lacks the word "voices".
    """
    archive_path = Path(_temp_directory.name) / "english.zip"
    dictionary_path = Path(_temp_directory.name) / "english.dict"
    new_symbols = {phone: f"PH{index}" for index, phone in enumerate(load("en").inventory)}

    def rename_phones(symbols):
        return [new_symbols.get(symbol, symbol) for symbol in symbols]

    with ZipFile(get_trained_archive()) as source, ZipFile(archive_path, "w") as target:
        for member in source.namelist():
            data = source.read(member)
            if member.endswith("meta.json"):
                metadata = json.loads(data)
                labels = metadata["phone_mapping"]
                metadata["phones"] = rename_phones(metadata["phones"])
                # Phones are tagged with their position in the word, as in MFA 2's models.
                metadata["dictionaries"]["position_dependent_phones"] = True
                metadata["phone_mapping"] = {"<eps>": 0, "sil": labels["sil"]} | {
                    f"{new_symbols.get(symbol, symbol)}_{position}": label
                    for symbol, label in labels.items()
                    for position in "BIES"
                    if symbol not in ("<eps>", "sil")
                }
                data = json.dumps(metadata)
            if not member.endswith("phones.txt"):
                target.writestr(member, data)
    lines = [
        f"{token.word.wordform}\t0.99\t{' '.join(rename_phones(token.pronunciations[0].phones))}\n"
        for segment in DEMO_SEGMENTS
        for token in tokenize_english(segment.text)
        if token.word.wordform.isalpha() and token.word.wordform != "voices"
    ]
    dictionary_path.write_text("<unk>\tspn\n" + "".join(lines), encoding="utf-8")
    return archive_path, dictionary_path
