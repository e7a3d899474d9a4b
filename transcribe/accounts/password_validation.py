"""A hook in AUTH_PASSWORD_VALIDATORS, which is where Django reports password changes."""

from transcribe.accounts.models import User


class TokenRevocationValidator:
    """Accept any password, and revoke the user's API tokens when it changes.

    Anyone who knew the old password may have created a token with it. Django does not call
    `password_changed` when it only rehashes the same password.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return ""

    def password_changed(self, password: str, user: User) -> None:
        user.tokens.all().delete()
