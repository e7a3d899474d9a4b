import click

from transcribe.cli.startup import set_up_django


@click.command("doctor")
@click.option("--thorough", is_flag=True, help="Also compare every transcript with its history.")
@click.option("--download", is_flag=True, help="First fetch the models, to work offline later.")
def diagnose_site(thorough: bool, download: bool) -> None:
    """Say what is wrong with this site, and how to mend it."""
    set_up_django()
    from recognizer.checkpoints import fetch_checkpoint
    from transcribe.operations.doctor import get_site_model_names, run_diagnostics

    if download:
        for model_name in get_site_model_names():
            fetch_checkpoint(model_name)
    failure_count = 0
    for result in run_diagnostics(thorough, download):
        failure_count += result.is_failure
        status = "WRONG" if result.is_failure else "note" if result.hint else "ok"
        click.echo(f"{status:6}{result.message} {result.hint}".rstrip())
    if failure_count:
        raise click.ClickException(f"Things to mend: {failure_count}.")
