"""Progress on stderr: a bar on a terminal, and periodic log lines otherwise."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from shutil import get_terminal_size
from typing import TYPE_CHECKING

import click

from timedtext.exceptions import Message

if TYPE_CHECKING:
    from transcribe.jobs.models import JobStep

LOG_INTERVAL_SECONDS = 30
BAR_WIDTH_CHARACTERS = 20
CLEAR_LINE = "\r\033[K"


class ProgressBar:
    """The `start_*` methods return a callback that takes the completed fraction, from 0 to 1."""

    def __init__(self) -> None:
        self._logged_label = ""
        self._last_log_time = 0.0
        self._is_drawn = False

    def update(self, label: str, fraction: float) -> None:
        if sys.stderr.isatty():
            bar = ("█" * round(fraction * BAR_WIDTH_CHARACTERS)).ljust(BAR_WIDTH_CHARACTERS, "·")
            line = f"{bar} {fraction:4.0%} {label}"[: get_terminal_size().columns - 1]
            click.echo(CLEAR_LINE + line, nl=False, err=True)
            self._is_drawn = True
            return
        now = time.monotonic()
        if label != self._logged_label or now - self._last_log_time > LOG_INTERVAL_SECONDS:
            click.echo(f"{label}: {fraction:.0%}", err=True)
            self._logged_label, self._last_log_time = label, now

    def start_step(self, label: str) -> Callable[[float], None]:
        return self.start_part(label, part_index=0, part_count=1)

    def start_job_step(self, step: JobStep) -> Callable[[float], None]:
        return self.start_step(str(step.label))

    def start_part(self, label: str, part_index: int, part_count: int) -> Callable[[float], None]:
        """Start one of `part_count` equal parts of a step."""
        self.update(label, part_index / part_count)
        return lambda fraction: self.update(label, (part_index + fraction) / part_count)

    def clear(self) -> None:
        if self._is_drawn:
            click.echo(CLEAR_LINE, nl=False, err=True)
            self._is_drawn = False

    def print_line(self, line: str, err: bool = False) -> None:
        """Clear the bar and print `line` to stdout or, with `err`, to stderr."""
        self.clear()
        click.echo(line, err=err)

    def print_messages(self, path: Path, messages: Sequence[Message]) -> None:
        if messages:
            self.print_line(f"{path}: {Message.join(messages)}", err=True)
