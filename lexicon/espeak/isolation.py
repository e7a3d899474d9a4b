"""Runs eSpeak NG in a child process, to phonemize untrusted text.

eSpeak overflows its buffers on some strings of rare letters. Such a crash must leave the word
without a pronunciation, and not terminate the worker.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from lexicon.espeak.library import phonemize_text
from lexicon.exceptions import LexiconError

# The directory that contains the `lexicon` package.
IMPORT_ROOT = Path(__file__).parents[2]

_lock = threading.Lock()
# A forked worker must not share its parent's pipes, so each process starts its own child.
_children_by_parent_pid: dict[int, subprocess.Popen[str]] = {}


def phonemize_in_subprocess(
    text: str, voice: str, allow_language_switch: bool = True
) -> list[list[str]]:
    """Call `phonemize_text` in the child process. Return no words if `text` crashes eSpeak."""
    with _lock:
        child = _children_by_parent_pid.get(os.getpid())
        if child is None or child.poll() is not None:
            child = _start_child()
        assert child.stdin and child.stdout
        print(json.dumps([text, voice, allow_language_switch]), file=child.stdin, flush=True)
        if not (response := child.stdout.readline()):
            _stop_child()
    words: list[list[str]] = json.loads(response or "[]")
    return words


def _start_child() -> subprocess.Popen[str]:
    _stop_child()
    child = _children_by_parent_pid[os.getpid()] = subprocess.Popen(
        [sys.executable, "-m", __name__],
        cwd=IMPORT_ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        # Ctrl-C must not reach the child. It exits when the parent closes the pipe.
        start_new_session=True,
    )
    assert child.stdout
    if not child.stdout.readline():
        raise LexiconError("eSpeak NG does not start. Reinstall the package espeakng-loader.")
    return child


@atexit.register
def _stop_child() -> None:
    if child := _children_by_parent_pid.pop(os.getpid(), None):
        with suppress(BrokenPipeError), child:
            child.kill()


def _serve_requests() -> None:
    # eSpeak prints some warnings to standard output, so responses use a duplicate descriptor.
    responses = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    phonemize_text("", "en")
    print("ready", file=responses, flush=True)
    for request in sys.stdin:
        print(json.dumps(phonemize_text(*json.loads(request))), file=responses, flush=True)


if __name__ == "__main__":
    _serve_requests()
