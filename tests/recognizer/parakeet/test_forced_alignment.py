import numpy as np

from recognizer.parakeet.forced_alignment import TargetToken, find_forced_path
from tests.recognizer.parakeet.fake_transducer import SUBWORDS, FakeTransducer, build_frame

FRAMES = np.array(
    [
        build_frame({"<blank>": 0.999, " Ha": 0.001}),
        build_frame({" Ho": 0.89, " Ha": 0.1, "<blank>": 0.01}, duration=2),
        build_frame({"<blank>": 1}),
        build_frame({"pper": 0.9, "rper": 0.1}),
    ]
)


def align_subwords(frame_bounds_by_subword):
    targets = [
        TargetToken(SUBWORDS.index(subword), *bounds)
        for subword, bounds in frame_bounds_by_subword.items()
    ]
    path = find_forced_path(FakeTransducer(), FRAMES, FakeTransducer.initial_state, targets)
    return [(step.frame_index, step.token_count, SUBWORDS[step.token_id]) for step in path]


def test_path_spells_the_targets_although_other_tokens_are_more_probable():
    expected = [(0, 0, "<blank>"), (1, 0, " Ha"), (3, 1, "rper")]
    assert align_subwords({" Ha": (0, 4), "rper": (0, 4)}) == expected


def test_token_is_emitted_only_within_its_bounds():
    expected = [(0, 0, " Ha"), (1, 1, "<blank>"), (3, 1, "rper")]
    assert align_subwords({" Ha": (-2, 1), "rper": (0, 9)}) == expected


def test_token_after_the_last_frame_has_no_path():
    assert align_subwords({" Ha": (0, 4), "rper": (5, 9)}) == []
