"""A text with alternatives, as a directed acyclic graph with one node per token."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count, product
from typing import NamedTuple

from scoring.exceptions import ScoringError

# No word starts with a space, so these markers cannot collide with text.
OPEN, OR, CLOSE, EPSILON = " {", " /", " }", " @"
JUNCTIONS = frozenset((OPEN, OR, CLOSE))
MARKERS = JUNCTIONS | {EPSILON}
MAX_NESTING_DEPTH = 50
MARKER_AND_DEPTH_CHANGE = {"{": (OPEN, 1), "/": (OR, 0), "}": (CLOSE, -1)}


class Lattice(NamedTuple):
    """Tokens in topological order.

    A token's predecessor is the previous token, unless `links` maps its index to the distances
    back to its first and second predecessor. Only a junction, which emits no word, has two
    different ones. On a tie in cost, the first is chosen.
    """

    tokens: list[str]
    links: dict[int, tuple[int, int]]

    def extend(self, other: Lattice) -> None:
        self.links.update((len(self.tokens) + index, link) for index, link in other.links.items())
        self.tokens.extend(other.tokens)


def parse_alternatives(
    text: str, tokenize: Callable[[str], Iterable[str]], strict: bool
) -> list[str]:
    """Tokenize text that may contain `{ a / b }`. Unbalanced braces are text unless `strict`."""
    if "{" not in text and "}" not in text:
        return list(tokenize(text))
    tokens: list[str] = []
    depth = 0
    # The parts alternate between text and a delimiter.
    parts = (
        text.replace("\n", " ")
        .replace("{", "\n{\n")
        .replace("}", "\n}\n")
        .replace("/", "\n/\n")
        .split("\n")
    )
    pending_text = parts[0]
    for delimiter, next_text in zip(parts[1::2], parts[2::2], strict=True):
        if delimiter == "/" and not depth:
            pending_text += delimiter + next_text
            continue
        if pending_text := pending_text.strip():
            tokens += (EPSILON,) if depth and pending_text == "@" else tokenize(pending_text)
        marker, depth_change = MARKER_AND_DEPTH_CHANGE[delimiter]
        tokens.append(marker)
        pending_text = next_text
        depth += depth_change
        if depth > MAX_NESTING_DEPTH:
            raise ScoringError(
                "Alternatives are nested more than %(limit)s deep.", limit=MAX_NESTING_DEPTH
            )
        if depth < 0:
            break
    if depth and strict:
        raise ScoringError("Its braces { } do not pair up.")
    return list(tokenize(text)) if depth else [*tokens, *tokenize(pending_text)]


def join_alternatives(alternatives: Iterable[Sequence[str]]) -> list[str]:
    """Return the tokens of a block that matches any one of `alternatives`."""
    distinct = list(dict.fromkeys(map(tuple, alternatives)))
    if len(distinct) == 1:
        return list(distinct[0])
    return [OPEN, *[token for tokens in distinct for token in (*tokens, OR)][:-1], CLOSE]


def build_lattice(tokens: list[str]) -> Lattice:
    links: dict[int, tuple[int, int]] = {}
    if not JUNCTIONS.isdisjoint(tokens):
        # For each open block: the index of OPEN, and of the junction that merges its paths so far.
        stack: list[list[int]] = []
        for index in compress(count(), map(JUNCTIONS.__contains__, tokens)):
            if tokens[index] == OPEN:
                stack.append([index, index])
                continue
            open_index, merge_index = stack[-1]
            if merge_index != open_index:
                links[index] = (index - merge_index, links.get(index, (1, 1))[0])
            if tokens[index] == OR:
                stack[-1][1] = index
                links[index + 1] = (index + 1 - open_index,) * 2
            else:
                stack.pop()
    return Lattice(tokens, links)


def compute_interleaved_size(streams: Sequence[Lattice]) -> int:
    """Return an upper bound on the node count of `interleave_lattices(streams)`."""
    return 2 * len(streams) * math.prod(len(stream.tokens) + 1 for stream in streams)


def interleave_lattices(streams: Sequence[Lattice]) -> tuple[Lattice, list[tuple[int, int]]]:
    """Return the lattice of all interleavings, and each node's stream index and token index."""
    merged = Lattice([], {})
    origins: list[tuple[int, int]] = []

    def add_node(token: str, first: int, second: int, origin: tuple[int, int]) -> int:
        node = len(merged.tokens)
        merged.tokens.append(token)
        merged.links[node] = (node - first, node - second)
        origins.append(origin)
        return node

    # A state has the index of the last token consumed from each stream, or -1.
    states = product(*(range(-1, len(stream.tokens)) for stream in streams))
    node_by_state = {next(states): -1}
    for state in states:
        started = [(stream, index) for stream, index in enumerate(state) if index >= 0]
        junctions = [
            (stream, index)
            for stream, index in started
            if streams[stream].tokens[index] in JUNCTIONS
        ]
        for stream, index in junctions[:1] or started:
            first, second = (
                node_by_state[(*state[:stream], index - distance, *state[stream + 1 :])]
                for distance in streams[stream].links.get(index, (1, 1))
            )
            node = add_node(streams[stream].tokens[index], first, second, (stream, index))
            if state in node_by_state:
                node = add_node(OR, node_by_state[state], node, (stream, index))
            node_by_state[state] = node
    return merged, origins
