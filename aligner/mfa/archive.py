"""Extracts an untrusted MFA model archive. Only allowlisted files are written, by base name."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from aligner.exceptions import MfaError

MEGABYTE = 10**6
MAX_ARCHIVE_BYTES = 1000 * MEGABYTE
MAX_MEMBER_COUNT = 1000
# The largest published acoustic models have about 60 MB.
MAX_BYTES_BY_FILENAME = {
    "meta.json": 1 * MEGABYTE,
    "final.mdl": 300 * MEGABYTE,
    "tree": 50 * MEGABYTE,
    "final.alimdl": 300 * MEGABYTE,
    "lda.mat": 1 * MEGABYTE,
    "phones.txt": 1 * MEGABYTE,
}
REQUIRED_FILENAMES = ("meta.json", "final.mdl", "tree")


@dataclass(frozen=True, slots=True)
class PhoneSet:
    """An MFA model's phone symbols. `phones` excludes the other two."""

    phones: frozenset[str]
    silence_phone: str
    noise_phone: str


def check_archive_size(path: Path) -> None:
    if path.stat().st_size > MAX_ARCHIVE_BYTES:
        raise MfaError(
            "%(filename)s is larger than %(megabytes)s MB.",
            filename=path.name,
            megabytes=MAX_ARCHIVE_BYTES // MEGABYTE,
        )


def extract_archive(archive_path: Path, output_directory: Path) -> PhoneSet:
    check_archive_size(archive_path)
    try:
        with ZipFile(archive_path) as archive:
            for filename, member in _select_members(archive.infolist()).items():
                # ZipFile reads no more than the size that the member declares.
                with archive.open(member) as file:
                    data = file.read(MAX_BYTES_BY_FILENAME[filename])
                (output_directory / filename).write_bytes(data)
    except (BadZipFile, EOFError, RuntimeError, UnicodeError, zlib.error) as error:
        raise MfaError("The model is not a readable zip archive, as `mfa train` writes.") from error
    return _read_phone_set(output_directory / "meta.json")


def _select_members(members: list[ZipInfo]) -> dict[str, ZipInfo]:
    """Validate the archive's index, and return the members to extract by base name."""
    if len(members) > MAX_MEMBER_COUNT:
        raise MfaError("A model archive may hold %(count)s files at most.", count=MAX_MEMBER_COUNT)
    filenames = [PurePosixPath(member.filename.replace("\\", "/")).name for member in members]
    selected_members = {
        filename: member
        for filename, member in zip(filenames, members, strict=True)
        if filename in MAX_BYTES_BY_FILENAME
    }
    if "meta.json" not in filenames and "meta.yaml" in filenames:
        # MFA reads it with PyYAML's unsafe loader.
        raise MfaError(
            "The model has a meta.yaml, which could run code. Use one from MFA 2 or later."
        )
    for filename in REQUIRED_FILENAMES:
        if filename not in selected_members:
            raise MfaError(
                "The archive is not an MFA acoustic model: it has no %(filename)s.",
                filename=filename,
            )
    if sum(filename in selected_members for filename in filenames) > len(selected_members):
        raise MfaError("The archive holds more than one model.")
    for filename, member in selected_members.items():
        if member.file_size > MAX_BYTES_BY_FILENAME[filename]:
            raise MfaError(
                "The model's %(filename)s may have %(megabytes)s MB at most.",
                filename=filename,
                megabytes=MAX_BYTES_BY_FILENAME[filename] // MEGABYTE,
            )
        # ZipFile decompresses only these two methods incrementally, with bounded memory.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise MfaError(
                "The model archive must be compressed by Deflate, as zip files usually are."
            )
    return selected_members


def _read_phone_set(metadata_path: Path) -> PhoneSet:
    try:
        metadata = json.loads(metadata_path.read_bytes())
        silence_phone = metadata.get("optional_silence_phone", "sil")
        noise_phone = metadata.get("oov_phone", "spn")
        phones = frozenset(map(str, metadata["phones"])) - {silence_phone, noise_phone}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise MfaError("The model's meta.json does not list its phones.") from error
    return PhoneSet(phones, str(silence_phone), str(noise_phone))
