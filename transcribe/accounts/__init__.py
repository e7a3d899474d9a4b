"""User accounts, roles, authentication and API tokens."""
