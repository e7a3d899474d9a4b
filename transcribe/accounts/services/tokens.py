"""Personal API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from transcribe.accounts.models import Token, User
from transcribe.core.exceptions import ServiceError

# Makes a token recognizable to users and secret scanners.
TOKEN_PREFIX = "doslova_"
MAX_TOKEN_COUNT = 50
# Recording every use would add a synchronous disk write to each read request.
LAST_USED_RESOLUTION = timedelta(hours=1)


def _hash_secret(secret: str) -> str:
    """Return the SHA-256 digest. Unlike a password, 256 random bits need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(user: User, name: str) -> tuple[Token, str]:
    """Return the new token and its secret, of which only a digest is stored."""
    if user.tokens.count() >= MAX_TOKEN_COUNT:
        raise ServiceError("You have %(limit)d tokens. Revoke one first.", limit=MAX_TOKEN_COUNT)
    secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
    return user.tokens.create(name=name, digest=_hash_secret(secret)), secret


def authenticate_token(secret: str) -> Token | None:
    """Return the token with this secret if its user is active, and record the use."""
    tokens = Token.objects.filter(digest=_hash_secret(secret), user__is_active=True)
    token, now = tokens.select_related("user").first(), timezone.now()
    if token and (token.used is None or token.used < now - LAST_USED_RESOLUTION):
        Token.objects.filter(pk=token.pk).update(used=now)
    return token
