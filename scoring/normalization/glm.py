"""NIST's global mapping (GLM) files: `A => B / C __ D` rewrites A as B between C and D."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scoring.exceptions import ScoringError
from timedtext.formats.nist import ALT, ALT_BEGIN, ALT_END
from timedtext.io.text import split_lines
from timedtext.timestamps import parse_number

TO_ASCII_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
SETTING = re.compile(r"""\b(copy_no_hit|case_sensitive|name)\b.*?['"](.*)['"]""", re.IGNORECASE)
SECTION_HEADER = re.compile(r'INPUT_DEPENDENT_APPLICATION\s*=\s*"(.*)"')
INNER_HYPHEN = re.compile(r"(?<=[^\s(])-(?=[^\s)])")
PARENTHESIZED_PHRASE = re.compile(r"(?<!\S)\(([^()]* [^()]*)\)(?!\S)")
TRN_ID = re.compile(r"\([^()]*\)$")
CTM_CONFIDENCE = re.compile(r"[-+.\deE]*\d|NA")
ALT_TOKEN_BY_DELIMITER = {"{": ALT_BEGIN, "/": ALT, "}": ALT_END}


class GlmRule(NamedTuple):
    source: str
    target: str
    left_context: str
    right_context: str
    # A regular expression for the formats and sides to which the rule applies.
    section: str


@dataclass(frozen=True)
class Glm:
    name: str
    rules: Sequence[GlmRule]
    copy_no_hit: bool = True
    case_sensitive: bool = False


def parse_glm(text: str, name: str) -> Glm:
    lines = split_lines(text.strip())
    tokens = lines[0].split()
    # The first token defines the comment marker, but some files start directly with a rule.
    comment_marker = tokens[0] if tokens and "=>" not in tokens[1:] and tokens[0] != "*" else ";;"
    settings: dict[str, str] = {}
    rules = []
    section = ""
    for line_number, line in enumerate(lines, 1):
        if match := SECTION_HEADER.search(line):
            section = match[1]
        line = line.partition(comment_marker)[0].strip()
        if "=>" in line:
            rules.append(_parse_rule(line, section))
            if not rules[-1].source:
                raise ScoringError(
                    "Line %(line_number)s has nothing before “=>”.", line_number=line_number
                )
        elif line.startswith("*"):
            settings |= {key.lower(): value for key, value in SETTING.findall(line)}
        elif line:
            raise ScoringError(
                "Line %(line_number)s is no rule. A rule is “A => B” or “A => B / C __ D”.",
                line_number=line_number,
            )
    return Glm(
        name,
        rules,
        copy_no_hit=settings.get("copy_no_hit", "T")[:1] in "TtYy",
        case_sensitive=settings.get("case_sensitive", "F")[:1] in "TtYy",
    )


def _parse_rule(line: str, section: str) -> GlmRule:
    source, _, target = line.partition("=>")
    left_context = right_context = ""
    if "__" in target and "/" in target.rpartition("__")[0]:
        target, _, right_context = target.rpartition("__")
        target, _, left_context = target.rpartition("/")
    source, target, left_context, right_context = map(
        _unquote_field, (source, target, left_context, right_context)
    )
    return GlmRule(source, target, left_context, right_context, section)


def _unquote_field(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in ("[]", "''", '""') else text


def _fold_case(text: str) -> str:
    """Convert to lower case without changing the length."""
    return text.replace("İ", "i").lower()


def distribute_parentheses(text: str) -> str:
    """Rewrite `(a b)` as `(a) (b)`."""
    return PARENTHESIZED_PHRASE.sub(
        lambda match: " ".join(f"({word})" for word in match[1].split()), text
    )


class _IndexedRule(NamedTuple):
    # The position in the file. The first matching rule wins.
    priority: int
    # The case-folded source with both contexts.
    pattern: str
    left_context_length: int
    rule: GlmRule


class GlmFilter:
    """The rules for one kind of input. `input_names` are its format, and "ref" or "hyp"."""

    def __init__(self, glm: Glm, input_names: Sequence[str], split_hyphens: bool = False) -> None:
        self._glm = glm
        self._split_hyphens = split_hyphens
        self._fold_case = str if glm.case_sensitive else _fold_case
        # Keyed by the first two characters of the source, or by its only character.
        self._rules_by_prefix: defaultdict[str, list[_IndexedRule]] = defaultdict(list)
        self._candidate_cache: dict[str, list[_IndexedRule]] = {}
        for priority, rule in enumerate(glm.rules):
            try:
                applies = any(re.search(rule.section, name, re.IGNORECASE) for name in input_names)
            except re.error as error:
                raise ScoringError(
                    "%(name)s: “%(section)s” is no pattern.", name=glm.name, section=rule.section
                ) from error
            if applies:
                pattern = self._fold_case(rule.left_context + rule.source + rule.right_context)
                indexed_rule = _IndexedRule(priority, pattern, len(rule.left_context), rule)
                self._rules_by_prefix[self._fold_case(rule.source)[:2]].append(indexed_rule)

    def rewrite_text(self, text: str) -> str:
        text = f" {' '.join(text.split())} "
        folded_text = self._fold_case(text)
        parts = []
        offset = 0
        while offset < len(text):
            prefix = folded_text[offset : offset + 2]
            if (candidates := self._candidate_cache.get(prefix)) is None:
                candidates = sorted(
                    self._rules_by_prefix[prefix] + self._rules_by_prefix[prefix[0]]
                )
                self._candidate_cache[prefix] = candidates
            for _, pattern, context_length, rule in candidates:
                if offset >= context_length and folded_text.startswith(
                    pattern, offset - context_length
                ):
                    parts.append(rule.target)
                    offset += len(rule.source)
                    break
            else:
                parts.append(text[offset] if self._glm.copy_no_hit else "")
                offset += 1
        text = "".join(parts)
        text = INNER_HYPHEN.sub(" ", text) if self._split_hyphens else text
        return " ".join(distribute_parentheses(text).split())

    def rewrite_file(self, text: str, format: str) -> str:
        """Rewrite a trn, STM or CTM file as NIST's csrfilt does, in upper case."""
        rewrite_line = {
            "trn": self._rewrite_trn_line,
            "stm": self._rewrite_stm_line,
            "ctm": self._rewrite_ctm_line,
        }[format]
        output_lines: list[str] = []
        for line in map(str.strip, split_lines(text.rstrip())):
            output_lines += [line] if line[:2] in ("", ";;") else rewrite_line(line)
        return "".join(f"{line}\n" for line in output_lines)

    def _rewrite_words(self, words: Sequence[str]) -> str:
        return self.rewrite_text(" ".join(words).translate(TO_ASCII_UPPER))

    def _rewrite_trn_line(self, line: str) -> Iterator[str]:
        id_offset = match.start() if (match := TRN_ID.search(line)) else len(line)
        yield f"{self._rewrite_words([line[:id_offset]])} {line[id_offset:]}".strip()

    def _rewrite_stm_line(self, line: str) -> Iterator[str]:
        fields = line.split()
        text_index = 5 + any(label[0] + label[-1] == "<>" for label in fields[5:6])
        yield " ".join([*fields[:text_index], self._rewrite_words(fields[text_index:])]).strip()

    def _rewrite_ctm_line(self, line: str) -> Iterator[str]:
        fields = line.split()
        if len(fields) < 5 or "*" in fields[2:4]:
            yield line
            return
        confidence_index = next(
            (index for index in range(5, len(fields)) if CTM_CONFIDENCE.fullmatch(fields[index])),
            len(fields),
        )
        prefix, trailing_fields = " ".join(fields[:2]), fields[confidence_index:]
        text = self._rewrite_words(fields[4:confidence_index])
        has_alternatives = "{" in text
        if len(text.split()) == 1 and not has_alternatives and not trailing_fields:
            yield " ".join([*fields[:4], text])
            return
        start, duration = parse_number(fields[2]), parse_number(fields[3])
        for part in re.split(r"([{/}])", text) if has_alternatives else [text]:
            if has_alternatives and part in ALT_TOKEN_BY_DELIMITER:
                yield f"{prefix} * * {ALT_TOKEN_BY_DELIMITER[part]}"
                continue
            for index, word in enumerate(words := part.split()):
                word_duration = duration / len(words)
                times = f"{start + index * word_duration:.3f} {word_duration:.3f}"
                yield " ".join([prefix, times, word, *trailing_fields])
