import click

from transcribe.cli.startup import open_database


@click.command("password")
@click.argument("username")
@click.option("--admin", is_flag=True, help="Also make this person an admin of the whole site.")
def set_password(username: str, admin: bool) -> None:
    """Set a new password for someone who is locked out, such as the site's admin."""
    open_database()
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from transcribe.accounts.models import User

    user = User.objects.filter(username__iexact=username, is_guest=False).first()
    if user is None:
        admin_names = User.objects.filter(is_superuser=True).values_list("username", flat=True)
        admin_list = ", ".join(admin_names) or "none yet"
        raise click.UsageError(f"There is no account “{username}”. Site admins: {admin_list}.")
    password = click.prompt("New password", hide_input=True, confirmation_prompt=True)
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    user.set_password(password)
    user.is_superuser |= admin
    user.save()
    click.echo(f"{user} can log in with the new password.")
