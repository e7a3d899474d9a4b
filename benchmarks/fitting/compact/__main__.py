from aligner.compact.emissions import NETWORK_PATH
from benchmarks.fitting.compact.corpus import build_clip_sets
from benchmarks.fitting.compact.export import export_network
from benchmarks.fitting.compact.training import STEP_COUNT, train_network


def print_progress(fraction: float) -> None:
    print(f"\r{fraction:.0%}", end="", flush=True)


export_network(train_network(list(build_clip_sets()), STEP_COUNT, print_progress), NETWORK_PATH)
print(f"\rWrote {NETWORK_PATH}")
