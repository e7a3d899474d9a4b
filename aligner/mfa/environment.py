"""Locates MFA's conda environment, and builds the commands that run in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from aligner.exceptions import MfaError

# Where `make mfa` creates the environment.
DEFAULT_PREFIX = Path(__file__).resolve().parents[2] / ".cache" / "mfa"


@dataclass(frozen=True, slots=True)
class MfaEnvironment:
    # The root directory of the conda environment.
    prefix: Path

    @classmethod
    def from_environ(cls) -> MfaEnvironment:
        return cls(Path(os.environ.get("DOSLOVA_MFA") or DEFAULT_PREFIX).expanduser().absolute())

    @property
    def is_installed(self) -> bool:
        return (self.prefix / "bin" / "mfa").is_file()

    def require_installed(self) -> None:
        if not self.is_installed:
            raise MfaError(
                "MFA is not installed in %(directory)s. Run `make mfa`, or set DOSLOVA_MFA to a "
                "conda environment made from deploy/mfa.yml.",
                directory=str(self.prefix),
            )

    def build_python_command(self, *arguments: str | Path) -> list[str | Path]:
        """Return a command line for MFA's Python in isolated mode, which cannot import Doslova."""
        self.require_installed()
        return [self.prefix / "bin" / "python", "-I", "-X", "utf8", *arguments]

    def build_process_environ(self, work_directory: Path | None = None) -> dict[str, str]:
        """Return environment variables for a single-threaded process, without the server's secrets.

        MFA writes its temporary files to `work_directory`.
        """
        environ = {
            "PATH": f"{self.prefix / 'bin'}:{os.defpath}",
            # MFA wraps its log lines to the terminal's width.
            "COLUMNS": "500",
            "LC_ALL": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
        }
        if work_directory:
            environ |= dict.fromkeys(("MFA_ROOT_DIR", "HOME", "TMPDIR"), str(work_directory))
        return environ
