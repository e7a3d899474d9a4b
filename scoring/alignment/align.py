"""Alignment of lattices with optional words and fragments, at unit costs or at sclite's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise, starmap
from typing import NamedTuple

import numpy as np

from scoring.alignment.bands import BandSearch
from scoring.alignment.lattice import EPSILON, JUNCTIONS, OPEN, Lattice
from scoring.alignment.search import (
    EPSILON_ID,
    JUNCTION_ID,
    Array,
    NodeArrays,
    compile_search,
    find_best_paths,
    slice_nodes,
)
from scoring.counts import (
    CORRECT,
    DELETED,
    INSERTED,
    OPTIONAL_DELETION,
    OPTIONAL_INSERTION,
    SUBSTITUTED,
    Alignment,
    align_plain,
)
from scoring.exceptions import ScoringError

MAX_WORD_COUNT = 500_000
# A smaller cost table is searched whole.
MIN_BANDED_CELLS = 2 * 10**7
# Below this, the interpreted search takes less time than loading Numba.
MIN_COMPILED_CELLS = 200_000

# A reference and a hypothesis.
LatticePair = tuple[Lattice, Lattice]


@dataclass(frozen=True)
class Conventions:
    # Use sclite's costs and its treatment of optional words.
    sclite: bool = False
    # `(word)` may be omitted.
    optional: bool = False
    # `th-` matches `the`, and `-ing` matches `thing`.
    fragments: bool = False
    # NIST's markup is expected: `@` is the empty word, and an unbalanced brace is an error.
    markup: bool = False


DEFAULT_CONVENTIONS = Conventions()


class _Costs(NamedTuple):
    substitution: float
    # The costs of inserting or deleting each kind of token.
    word: float
    optional_word: float
    epsilon: float


UNIT_COSTS = _Costs(substitution=1, word=1, optional_word=0, epsilon=0)
SCLITE_COSTS = _Costs(substitution=4, word=3, optional_word=2, epsilon=0.001)


class _PackedLattices(NamedTuple):
    """Concatenated lattices, each preceded by a start junction."""

    # Shape (node_count,).
    token_ids: Array
    # Shape (2, node_count): the distances back to the two predecessors.
    links: Array
    # Shape (lattice_count + 1,).
    offsets: Array


def is_optional(token: str) -> bool:
    return len(token) > 2 and token[0] == "(" and token[-1] == ")"


def unwrap_optional(token: str) -> str:
    return token[1:-1] if is_optional(token) else token


def is_fragment(word: str) -> bool:
    return len(word) > 1 and "-" in (word[0], word[-1])


def align_lattices(pairs: Sequence[LatticePair], conventions: Conventions) -> list[Alignment]:
    """Align each pair: with RapidFuzz if it has no markup, and otherwise by lattice search."""
    if max([len(side.tokens) for pair in pairs for side in pair], default=0) > MAX_WORD_COUNT:
        raise ScoringError(
            "One piece has more than %(limit)s words. Score it in parts.",
            limit=f"{MAX_WORD_COUNT:,}",
        )
    plain_flags = [not conventions.sclite and _is_plain(pair, conventions) for pair in pairs]
    search_pairs = [pair for pair, is_plain in zip(pairs, plain_flags, strict=True) if not is_plain]
    cell_counts = [len(ref.tokens) * len(hyp.tokens) for ref, hyp in search_pairs]
    use_numba = sum(cell_counts) > MIN_COMPILED_CELLS
    search_results = _search_alignments(search_pairs, conventions, use_numba)
    return [
        align_plain(ref.tokens, hyp.tokens) if is_plain else next(search_results)
        for (ref, hyp), is_plain in zip(pairs, plain_flags, strict=True)
    ]


def _is_plain(pair: LatticePair, conventions: Conventions) -> bool:
    ref, hyp = pair
    # Substring searches in the joined text are faster than a loop. A marker starts with a space.
    text = f"_{'_'.join(ref.tokens)}_{'_'.join(hyp.tokens)}_"
    return not (
        ref.links
        or "_ " in text
        or (conventions.optional and "_(" in text)
        or (conventions.fragments and ("_-" in text or "-_" in text))
    )


def _search_alignments(
    pairs: Sequence[LatticePair], conventions: Conventions, use_numba: bool
) -> Iterator[Alignment]:
    id_by_token: defaultdict[str, int] = defaultdict(count().__next__)
    ref, hyp = (_pack_lattices(side, id_by_token) for side in zip(*pairs, strict=True))
    tokens = np.array(list(id_by_token), object)
    word_ids, optional_mask, fragment_matches = _build_vocabulary(list(id_by_token), conventions)
    costs = SCLITE_COSTS if conventions.sclite else UNIT_COSTS
    skip_costs = np.select(
        [word_ids == JUNCTION_ID, word_ids == EPSILON_ID, optional_mask],
        [0, costs.epsilon, costs.optional_word],
        costs.word,
    ).astype(np.float32)
    ref_nodes, hyp_nodes = (
        NodeArrays(word_ids[token_ids], links[0], links[1], skip_costs[token_ids])
        for token_ids, links, _ in (ref, hyp)
    )
    substitution_cost = np.float32(costs.substitution)
    ref_lengths, hyp_lengths = np.diff(ref.offsets), np.diff(hyp.offsets)
    bands = np.zeros((len(ref.token_ids), 2), np.int64)
    bands[:, 1] = np.repeat(hyp_lengths, ref_lengths)
    for pair in np.flatnonzero(ref_lengths * hyp_lengths > MIN_BANDED_CELLS):
        bands[ref.offsets[pair] : ref.offsets[pair + 1]] = BandSearch(
            slice_nodes(ref_nodes, *ref.offsets[pair : pair + 2]),
            slice_nodes(hyp_nodes, *hyp.offsets[pair : pair + 2]),
            fragment_matches,
            substitution_cost,
            costs.word,
        ).find_bands()
    search = compile_search().find_best_paths if use_numba else find_best_paths
    paths, path_offsets = search(
        ref_nodes, hyp_nodes, ref.offsets, hyp.offsets, bands, fragment_matches, substitution_cost
    )

    # These arrays have shape (step_count,).
    pair_indexes = np.repeat(np.arange(len(pairs)), np.diff(path_offsets))
    ref_ids = ref.token_ids[paths[:, 0] + ref.offsets[pair_indexes]]
    hyp_ids = hyp.token_ids[paths[:, 1] + hyp.offsets[pair_indexes]]
    has_ref, has_hyp, is_match = paths.T > 0
    condition_by_step = {
        CORRECT: is_match,
        SUBSTITUTED: has_ref & has_hyp,
        OPTIONAL_DELETION: optional_mask[ref_ids],
        DELETED: has_ref,
        OPTIONAL_INSERTION: optional_mask[hyp_ids],
    }
    step_codes = np.select(
        list(condition_by_step.values()), list(map(ord, condition_by_step)), ord(INSERTED)
    )
    # Only sclite counts an optional word of the hypothesis, as a correct word of the reference.
    is_counted = (step_codes != ord(OPTIONAL_INSERTION)) | conventions.sclite
    has_hyp &= is_counted

    steps = step_codes[is_counted].astype(np.uint8).tobytes().decode()
    ref_words, hyp_words = tokens[ref_ids[has_ref]].tolist(), tokens[hyp_ids[has_hyp]].tolist()
    ref_indexes = (paths[has_ref, 0] - 1).tolist()
    slices = (_slice_by_pair(mask, path_offsets) for mask in (has_ref, has_hyp, is_counted))
    for ref_slice, hyp_slice, step_slice in zip(*slices, strict=True):
        yield Alignment(
            ref_words[ref_slice], hyp_words[hyp_slice], steps[step_slice], ref_indexes[ref_slice]
        )


def _slice_by_pair(mask: Array, path_offsets: Array) -> Iterator[slice]:
    """Return each pair's slice of the steps that `mask`, of shape (step_count,), selects."""
    return starmap(slice, pairwise(np.append(0, np.cumsum(mask))[path_offsets].tolist()))


def _pack_lattices(lattices: Sequence[Lattice], id_by_token: dict[str, int]) -> _PackedLattices:
    tokens: list[str] = []
    offsets = [0]
    linked_nodes: list[int] = []
    distances: list[int] = []
    for lattice in lattices:
        tokens.append(OPEN)
        if lattice.links:
            linked_nodes += map(len(tokens).__add__, lattice.links)
            distances += chain.from_iterable(lattice.links.values())
        tokens += lattice.tokens
        offsets.append(len(tokens))
    links = np.ones((2, len(tokens)), np.int32)
    links[:, linked_nodes] = np.array(distances, np.int32).reshape(-1, 2).T
    token_ids = np.fromiter(map(id_by_token.__getitem__, tokens), np.int32, len(tokens))
    return _PackedLattices(token_ids, links, np.array(offsets))


def _build_vocabulary(tokens: list[str], conventions: Conventions) -> tuple[Array, Array, Array]:
    """Return word ids and an optional-word mask, each of shape (token_count,), and the fragment
    matches, of shape (fragment_count, word_count).
    """
    words = list(map(unwrap_optional, tokens)) if conventions.optional else tokens
    if conventions.sclite:
        # sclite treats `(th-)` as a fragment, but not `(-ing)`.
        words = [
            f"({word}" if token[:2] == "(-" != word[:2] else word
            for token, word in zip(tokens, words, strict=True)
        ]
    fragments = list(dict.fromkeys(filter(is_fragment, words) if conventions.fragments else ()))
    vocabulary = list(dict.fromkeys(fragments + words))
    fragment_matches = np.zeros((len(fragments), len(vocabulary)), bool)
    strings = np.array(vocabulary if fragments else [], np.dtypes.StringDType())
    for row, fragment in zip(fragment_matches, fragments, strict=True):
        if fragment[0] == "-":
            row[:] = np.strings.endswith(strings, fragment[1:])
        else:
            row[:] = np.strings.startswith(strings, fragment[:-1])
    id_by_word = dict(zip(vocabulary, count()))
    id_by_word |= {EPSILON: EPSILON_ID} | dict.fromkeys(JUNCTIONS, JUNCTION_ID)
    word_ids = np.array(list(map(id_by_word.__getitem__, words)), np.int32)
    optional_mask = np.array(
        [conventions.optional and is_optional(token) for token in tokens], bool
    )
    return word_ids, optional_mask, fragment_matches
