"""The authentication backend. Stored sessions hold its dotted path, so it cannot move."""

from allauth.account.auth_backends import AuthenticationBackend


class Logins(AuthenticationBackend):
    """allauth's backend, under the name that the sessions of release 0.1.0 store."""
