"""`doslova score`. The scoring package is imported lazily, to keep `--help` fast."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from transcribe.cli.options import INPUT_FILE

if TYPE_CHECKING:
    from scoring.analysis.breakdowns import VocabularyPredicate
    from scoring.profiles import Profile
    from scoring.report import Score
    from scoring.types import Source

INPUT_PATH = click.Path(exists=True, path_type=Path)
FORMAT_CHOICE = click.Choice(["trn", "stm", "ctm", "kaldi", "table", "lines", "transcript"])


@dataclass(frozen=True)
class ScoreOptions:
    profile: str | None
    language: str | None
    glm: Path | None
    sclite: bool
    optional: bool | None
    fragments: bool | None
    hyphens: str | None
    expand_numerals: bool
    transliterate: bool
    units: str | None
    whole: bool
    skip_overlap: bool
    ref_format: str | None
    hyp_format: str | None
    encoding: str | None
    tiers: Sequence[str]
    metadata: Path | None
    resample: str | None


@click.command("score")
@click.argument("reference", metavar="REF", type=INPUT_PATH)
@click.argument("hypotheses", metavar="HYP...", type=INPUT_PATH, nargs=-1, required=True)
@click.option("--profile", metavar="NAME|FILE", help="Language-aware rules: cs, en, hi, fil, …")
@click.option("--language", metavar="CODE", help="Chooses the profile, numerals and word list.")
@click.option("--glm", type=INPUT_FILE, help="NIST mapping rules, applied to both sides.")
@click.option("--sclite", is_flag=True, help="Use sclite's costs and conventions.")
@click.option("--optional/--no-optional", "-D", default=None, help="A (word) may be left out.")
@click.option("--fragments/--no-fragments", "-F", default=None, help="th- matches the.")
@click.option("--hyphens", type=click.Choice(["keep", "split", "drop"]), help="With --sclite.")
@click.option("--expand-numerals", is_flag=True, help="Accept any reading of a numeral.")
@click.option("--transliterate", is_flag=True, help="Compare words in Latin letters.")
@click.option("--units", type=click.Choice(["characters", "non-ascii"]), help="Count as words.")
@click.option("--whole", is_flag=True, help="Align each recording or file as one piece.")
@click.option("--skip-overlap", is_flag=True, help="Leave out overlapping segments.")
@click.option("--ref-format", type=FORMAT_CHOICE, help="Detected unless given.")
@click.option("--hyp-format", type=FORMAT_CHOICE, help="Detected unless given.")
@click.option("--encoding", metavar="NAME", help="Detected unless given.")
@click.option("--tier", "tiers", multiple=True, help="Of REF, a TextGrid or EAF, to score.")
@click.option("--metadata", type=INPUT_FILE, help="More columns, by id, speaker or recording.")
@click.option("--resample", type=click.Choice(["speaker", "recording", "utterance"]))
@click.option(
    "--by", metavar="COLUMN", multiple=True, help="speaker, recording, tag, word-type or a column."
)
@click.option("--dictionary", type=INPUT_FILE, help="For --by word-type: a word starts each line.")
@click.option("--diff", is_flag=True, help="Print the alignment of each utterance with an error.")
@click.option("--propose", is_flag=True, help="Print only a profile of proposed equivalences.")
@click.option("--json", "as_json", is_flag=True, help="An object for each HYP and condition.")
def score_hypotheses(
    reference: Path,
    hypotheses: Sequence[Path],
    by: Sequence[str],
    dictionary: Path | None,
    diff: bool,
    propose: bool,
    as_json: bool,
    **option_values: Any,
) -> None:
    """Count each hypothesis's word and character errors, strictly and by a language's rules.

    REF and HYP may be trn, STM, CTM, Kaldi text, TSV, CSV, plain lines, any transcript that
    Doslova reads, or a folder of transcripts.
    """
    if as_json and (diff or propose):
        raise click.UsageError("--diff and --propose print text: leave out --json.")
    from scoring.text_report import format_alignments, format_comparisons, format_report

    options = ScoreOptions(**option_values)
    by = ["_".join(column.casefold().split()) for column in by]
    systems = list(_evaluate_systems(reference, hypotheses, options))
    language = options.language or systems[0][1].profile.language
    is_in_vocabulary = _load_vocabulary(dictionary, language) if "word-type" in by else None
    if as_json:
        rows = [
            score.to_json(by, is_in_vocabulary) | _serialize_comparison(score, baseline)
            for scores in systems
            for baseline, score in zip(systems[0], scores, strict=True)
        ]
        paragraphs = [json.dumps(rows, ensure_ascii=False, indent=1)]
    elif propose:
        paragraphs = [_format_proposed_profile([aware for _, aware in systems])]
    else:
        paragraphs = []
        for scores in systems:
            paragraphs += format_alignments(scores[1]) if diff else ()
            paragraphs += format_report(scores, by, is_in_vocabulary)
        paragraphs += [format_comparisons(systems)] if len(systems) > 1 else []
    with click.open_file("-", "w", "utf-8", "replace") as stdout:
        click.echo("\n\n".join(paragraphs), stdout)


def _evaluate_systems(
    reference_path: Path, hypothesis_paths: Sequence[Path], options: ScoreOptions
) -> Iterator[tuple[Score, Score]]:
    """Yield the strict and the language-aware score of each hypothesis file."""
    from scoring.alignment.align import Conventions
    from scoring.normalization.glm import Glm
    from scoring.pairing import pair
    from scoring.reading import Reader, add_metadata, read_glm
    from scoring.report import evaluate

    glm = read_glm(options.glm, options.encoding) if options.glm else None
    # sclite itself reads no GLM. NIST's hubscr does, and it also enables hyphen splitting,
    # optional words and fragments.
    is_hubscr = options.sclite and glm is not None
    if options.hyphens and not options.sclite:
        raise click.UsageError("--hyphens needs --sclite.")
    split_hyphens = options.hyphens == "split" if options.hyphens else is_hubscr
    reader = Reader(
        encoding=options.encoding,
        glm=glm or (Glm("", ()) if split_hyphens else None),
        split_hyphens=split_hyphens,
        sclite=options.sclite,
    )
    reference_reader = replace(reader, format=options.ref_format or "", tiers=options.tiers)
    hypothesis_reader = replace(reader, format=options.hyp_format or "", hypothesis=True)
    reference = reference_reader.read(reference_path)
    _report_omissions(reference)
    reference = add_metadata(reference, options.metadata) if options.metadata else reference
    flag_default = is_hubscr if options.sclite else reference.is_nist
    conventions = Conventions(
        sclite=options.sclite,
        optional=flag_default if options.optional is None else options.optional,
        fragments=flag_default if options.fragments is None else options.fragments,
        markup=reference.is_nist or options.sclite,
    )
    profiles = _resolve_profiles(options, reference.language)
    file_names = [path.name for path in hypothesis_paths]
    for path in hypothesis_paths:
        hypothesis = hypothesis_reader.read(path)
        _report_omissions(hypothesis)
        pairing = pair(reference, hypothesis, options.sclite, options.whole, options.skip_overlap)
        rewrites = (
            reference_reader.get_rewriter(reference.format),
            hypothesis_reader.get_rewriter(hypothesis.format),
        )
        system = path.name if file_names.count(path.name) == 1 else str(path)
        yield evaluate(system, pairing, profiles, conventions, rewrites, options.resample or "")


def _report_omissions(source: Source) -> None:
    from timedtext.report import describe_omission

    for omission in source.omissions:
        click.echo(f"{source.name}: {describe_omission(omission)}", err=True)


def _resolve_profiles(options: ScoreOptions, reference_language: str) -> tuple[Profile, Profile]:
    """Return the strict and the language-aware profile."""
    from scoring import profiles
    from scoring.exceptions import ScoringError

    strict = profiles.load_builtin_profile("sclite" if options.sclite else "strict")
    language = options.language or ("" if options.sclite else reference_language)
    if options.profile:
        try:
            aware = profiles.load(options.profile)
        except ScoringError as error:
            raise click.BadParameter(str(error), param_hint="--profile") from error
    elif options.sclite and not language:
        aware = strict
    else:
        aware = profiles.get_language_profile(language)
    aware = replace(aware, language=options.language or aware.language or language)
    if options.sclite and language:
        strict = strict.with_settings(case="fold")
    strict = profiles.get_strict_profile(aware, strict)
    if options.expand_numerals:
        if not aware.language:
            raise click.UsageError("--expand-numerals needs --language or a language's --profile.")
        aware = aware.with_settings(numerals="expand")
    aware = aware.with_settings(script="latin") if options.transliterate else aware
    units = options.units or aware.units
    if options.hyphens == "drop":
        strict, aware = (
            replace(profile, letters=(*profile.letters, ("-", ""))) for profile in (strict, aware)
        )
    return strict.with_settings(units=units), aware.with_settings(units=units)


def _load_vocabulary(dictionary_path: Path | None, language: str) -> VocabularyPredicate | None:
    from scoring.analysis.breakdowns import load_vocabulary_predicate
    from timedtext.io.text import read_text
    from timedtext.tokenizer import to_wordform

    if dictionary_path:
        entries = (line.split() for line in read_text(dictionary_path).splitlines())
        return {to_wordform(entry[0]) for entry in entries if entry}.__contains__
    return load_vocabulary_predicate(language)


def _serialize_comparison(score: Score, baseline: Score) -> dict[str, Any]:
    comparison = None if score is baseline else score.compare_with(baseline)
    if comparison is None:
        return {}
    fields = {"system": baseline.system, "difference": comparison.difference, "p": comparison.p}
    return {"against": fields | comparison.interval._asdict()}


def _format_proposed_profile(scores: Sequence[Score]) -> str:
    from scoring.analysis.mining import propose_equivalences
    from scoring.profiles import list_builtin_profiles

    profile = scores[0].profile
    base_name = profile.name if profile.name in list_builtin_profiles() else "general"
    lines = ["# Remove the # before each pair that you approve.", "version = 1"]
    lines += [f'extends = "{base_name}"', "equivalents = ["]
    results = [result for score in scores for result in score.results]
    for proposal in propose_equivalences(results, profile):
        group = json.dumps([proposal.reference, proposal.hypothesis], ensure_ascii=False)
        warning = ", proper noun: review" if proposal.proper_noun else ""
        lines.append(f"    # {group},  # {proposal.times} times, {proposal.kind}{warning}")
    return "\n".join([*lines, "]"])
