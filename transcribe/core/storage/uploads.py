"""Uploaded files, between their arrival in FILE_UPLOAD_TEMP_DIR and the file storage."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from transcribe.core.storage.local import remove_stale_entries


def get_upload_directory() -> Path:
    return Path(str(settings.FILE_UPLOAD_TEMP_DIR))


def link_or_copy_file(source: Path, target: Path) -> None:
    """Hard-link an upload. Any other `source` is copied, since its owner may modify it later."""
    if source.is_relative_to(get_upload_directory()):
        # Linking fails across file systems, and on those without hard links.
        with suppress(OSError):
            source.chmod(settings.FILE_UPLOAD_PERMISSIONS)
            target.hardlink_to(source)
            return
    shutil.copyfile(source, target)


def remove_stale_uploads() -> None:
    remove_stale_entries(get_upload_directory())
