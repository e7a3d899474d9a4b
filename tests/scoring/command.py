import json

from click.testing import CliRunner

from transcribe.cli.commands.score import score_hypotheses


def run_score(*arguments):
    return CliRunner().invoke(
        score_hypotheses, [str(argument) for argument in arguments], catch_exceptions=False
    )


def run_score_json(*arguments):
    result = run_score(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def get_word_counts(row):
    return row["words"], row["substitutions"], row["deletions"], row["insertions"]
