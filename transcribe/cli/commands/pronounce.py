from collections.abc import Sequence

import click

from transcribe.cli.options import LanguageOptions, add_language_options

OUTPUT_BATCH_LINE_COUNT = 1000


@click.command("pronounce")
@click.argument("words", nargs=-1)
@add_language_options
@click.option("--ipa", is_flag=True, help="Print IPA.")
@click.option("--respell", is_flag=True, help="Print the respelling that volunteers see.")
def print_pronunciations(
    words: Sequence[str], language_options: LanguageOptions | None, ipa: bool, respell: bool
) -> None:
    """Print each word's pronunciations, best first, a line each.

    With no WORDS, they are read from standard input.
    """
    if language_options is None:
        raise click.UsageError("Give the --language.")
    if ipa and respell:
        raise click.UsageError("Give --ipa or --respell, not both.")
    from timedtext.tokenizer import tokenize

    lexicon = language_options.load_lexicon()
    language = lexicon.language
    format_phones = (
        language.format_ipa if ipa else language.format_respelling if respell else language.notation
    )
    stdout = click.open_file("-", "wb")
    is_interactive = stdout.isatty()
    has_failures = False
    output_lines: list[str] = []
    for input_line in words or click.open_file("-", "r", "utf-8-sig", "replace"):
        for word in tokenize(input_line):
            phone_variants = lexicon.get_phone_variants(word, include_substitutes=False)
            variants = dict.fromkeys(map(format_phones, phone_variants))
            output_lines += (f"{word}\t{variant}\n" for variant in variants)
            if not variants:
                click.echo(f"{word}: it has no pronunciation in this language.", err=True)
                has_failures = True
        if is_interactive or len(output_lines) > OUTPUT_BATCH_LINE_COUNT:
            click.echo("".join(output_lines).encode(), stdout, nl=False)
            output_lines.clear()
    click.echo("".join(output_lines).encode(), stdout, nl=False)
    if has_failures:
        raise SystemExit(1)
