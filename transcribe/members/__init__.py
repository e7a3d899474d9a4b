"""Collection membership, invitations, password reset links and personal data."""
