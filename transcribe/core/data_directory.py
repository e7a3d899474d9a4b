"""The data directory (DOSLOVA_DATA), and the lock files and secret key in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def get_data_directory() -> Path:
    directory = Path(os.environ.get("DOSLOVA_DATA") or user_data_path("doslova")).expanduser()
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory.resolve()


def get_file_lock(name: str) -> FileLock:
    """Return a lock shared by this data directory's processes. It is released on process exit."""
    return FileLock(get_data_directory() / "locks" / name)


def load_secret_key() -> str:
    """Return the stored secret key, generating it on first use."""
    path = get_data_directory() / "secret-key"
    with get_file_lock("secret-key"):
        if not path.exists() or not path.stat().st_size:
            save_secret_key(secrets.token_urlsafe(50))
        return path.read_text().strip()


def save_secret_key(key: str) -> None:
    path = get_data_directory() / "secret-key"
    path.touch(mode=0o600)
    path.write_text(key)
