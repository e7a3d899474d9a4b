"""Runs the `mfa` command-line tool."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aligner.exceptions import MfaError
from aligner.mfa.environment import MfaEnvironment

SINGLE_CORE_OPTIONS = ("--num_jobs", "1", "--no_use_mp", "--no_use_postgres")
# MFA draws a box around its error messages.
BOX_CHARACTERS = " \n─│╭╮╰╯"


def run_mfa(
    environment: MfaEnvironment,
    temp_directory: Path,
    *arguments: str | Path,
    on_log_line: Callable[[str], object] | None = None,
) -> None:
    """Run `mfa` with `arguments`. If `on_log_line` raises, MFA and its children are killed."""
    last_lines: deque[str] = deque(maxlen=2)
    # MFA refuses input files that are inside its root directory.
    work_directory = temp_directory / "mfa"
    work_directory.mkdir(exist_ok=True)
    with subprocess.Popen(
        environment.build_python_command(
            "-m", "montreal_forced_aligner", *arguments, *SINGLE_CORE_OPTIONS
        ),
        env=environment.build_process_environ(work_directory),
        cwd=work_directory,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                if on_log_line:
                    on_log_line(line)
                if text := line.strip(BOX_CHARACTERS):
                    last_lines.append(text)
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode:
        raise MfaError(
            "`mfa %(command)s` failed (%(exit_code)s): %(output)s",
            command=str(arguments[0]),
            exit_code=process.returncode,
            output=" ".join(last_lines)[-300:],
        )
