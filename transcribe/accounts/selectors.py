from transcribe.accounts.models import SetupLink, User


def has_site_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def is_setup_token_valid(token: str) -> bool:
    return SetupLink.objects.filter(token=token).exists() and not has_site_admin()
