from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
# The public evaluation data, which is not part of the repository.
SHARED_DATA_DIRECTORY = REPOSITORY_ROOT.parent / "shared" / "data"
# A word and its count in speech on each line, the most frequent first.
CZECH_WORD_FREQUENCIES = SHARED_DATA_DIRECTORY / "czech" / "words" / "frequencies.txt"
