"""Trains the aligner of `doslova check --language` on the table's audio, never on its text."""

from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from aligner.frames import BLOCK_SECONDS, get_block_indices, round_to_frame
from aligner.training.config import MAX_DRAFT_SECONDS
from audio.exceptions import AudioError
from timedtext.exceptions import FormatError
from transcribe.cli.check_table import CheckTable, parse_time_cell, resolve_audio_path
from transcribe.cli.engines import DoslovaEngine
from transcribe.cli.progress import ProgressBar
from transcribe.core.exceptions import ServiceError
from transcribe.corrections.limits import MAX_EDIT_DURATION_SECONDS
from transcribe.model_registry.inference.encoders import (
    get_drafting_transducer,
    get_verifying_transducer,
    require_model_files,
)
from transcribe.model_registry.services.bootstrap import build_training_config

# With less audio than this in the rows' blocks, the bootstrap model is used as it is.
MIN_BLOCK_SECONDS = 2 * 60
# Blocks also hold pauses and unusable words, so they last longer than the speech they yield.
MAX_BLOCK_COUNT = 2 * MAX_DRAFT_SECONDS // BLOCK_SECONDS


def prepare_language_engine(
    engine: DoslovaEngine, table: CheckTable, base_directory: Path, bar: ProgressBar
) -> DoslovaEngine:
    """Add the transducer to a bootstrap `engine`, and fit it to the audio of the rows."""
    language, config = engine.lexicon.language, build_training_config(engine.model.encoder)
    model = replace(engine.model, transducer=get_verifying_transducer(language.code))
    drafting_model = replace(model, transducer=get_drafting_transducer(language))
    indices_by_path = _find_blocks(table, base_directory)
    block_seconds = BLOCK_SECONDS * sum(map(len, indices_by_path.values()))
    if not drafting_model.transducer or block_seconds < MIN_BLOCK_SECONDS:
        require_model_files(model)
        return replace(engine, model=model)
    from aligner.training.self_training import self_train_model  # Imports torch.

    require_model_files(drafting_model)
    engine = replace(engine, model=drafting_model)
    with ExitStack() as stack:
        selections, remaining_count = [], MAX_BLOCK_COUNT
        for path, indices in indices_by_path.items():
            # Verification reports an unreadable file in its rows.
            with suppress(AudioError, OSError):
                emissions = stack.enter_context(engine.open_emissions(path))
                selections.append((emissions, sorted(indices)[:remaining_count]))
                remaining_count -= len(indices)
            if remaining_count <= 0:
                break
        progress = bar.start_step("Training on this audio")
        model = self_train_model(model, selections, engine.lexicon, config, progress)
    return replace(engine, model=model)


def _find_blocks(table: CheckTable, base_directory: Path) -> dict[Path, set[int]]:
    indices_by_path: dict[Path, set[int]] = defaultdict(set)
    for _line_number, cells in table.rows:
        with suppress(ServiceError, FormatError):
            fields = table.get_fields(cells)
            start, end = parse_time_cell(fields["start"]), parse_time_cell(fields["end"])
            frames = map(round_to_frame, (start, min(end, start + MAX_EDIT_DURATION_SECONDS)))
            path = resolve_audio_path(base_directory, fields["audio"])
            indices_by_path[path].update(get_block_indices(*frames))
    return indices_by_path
