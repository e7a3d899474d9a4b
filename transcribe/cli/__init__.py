"""The `doslova` command. Each subcommand is a lazily imported module of `commands`."""

import atexit
import gc
import os
from functools import partial
from importlib import import_module
from typing import Any

import click

from timedtext.exceptions import DoslovaError

# By subcommand name, in the order of --help: its module and its function.
COMMANDS = {
    "serve": ("serve", "serve_site"),
    "import": ("import_", "import_paths"),
    "overwrite": ("overwrite", "overwrite_transcript"),
    "train": ("train", "train_model"),
    "recognize": ("recognize", "recognize_file"),
    "diarize": ("diarize", "diarize_file"),
    "check": ("check", "check_cases"),
    "align": ("align", "align_transcripts"),
    "pronounce": ("pronounce", "print_pronunciations"),
    "search": ("search", "search_transcripts"),
    "password": ("password", "set_password"),
    "score": ("score", "score_hypotheses"),
    "combine": ("combine", "combine_hypotheses"),
    "export": ("export", "run_export"),
    "convert": ("convert", "convert_transcript"),
    "reindex": ("reindex", "run_reindex"),
    "backup": ("backup", "run_backup"),
    "restore": ("restore", "restore_site"),
    "doctor": ("doctor", "diagnose_site"),
}
# These allocate millions of acyclic rows, which the default threshold of the garbage collector has
# it traverse for up to a third of their time.
BULK_COMMANDS = ("search", "export", "reindex", "backup", "restore")
BULK_GC_THRESHOLD = 500_000


class LazyCommandGroup(click.Group):
    """Imports subcommands on demand, and prints expected errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module_name, function_name = COMMANDS[cmd_name]
        module = import_module(f"{__name__}.commands.{module_name}")
        command: click.Command = getattr(module, function_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            prefix = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{prefix}{error.strerror or error}") from error
        except DoslovaError as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            # Matched by class name, so that commands without a database do not import Django.
            if type(error).__name__ == "OperationalError":
                detail = str(error).partition("\n")[0]
                message = f"The database failed: {detail}. `doslova doctor` may tell why."
                raise click.ClickException(message) from error
            raise


@click.group(cls=LazyCommandGroup)
@click.version_option(package_name="doslova")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Volunteers correct time-aligned transcripts, and the audio checks every correction.

    Everything is stored in the folder that DOSLOVA_DATA names, or else in your user data folder.
    """
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "transcribe.settings")
    # NumPy's matrices here are small, and its idle threads busy-wait, which doubles the CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if ctx.invoked_subcommand in BULK_COMMANDS:
        ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(BULK_GC_THRESHOLD)
    # Skips the interpreter's last collection, which traverses every loaded module.
    atexit.register(gc.freeze)
