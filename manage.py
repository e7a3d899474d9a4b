#!/usr/bin/env python
"""Runs a `doslova` subcommand, or else a Django management command."""

import os
import sys

from django.core.management import execute_from_command_line

from transcribe.cli import COMMANDS, main

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "transcribe.settings")
    command_name = sys.argv[1] if len(sys.argv) > 1 else ""
    # Both have a `check` command. Doslova's requires --output, which Django's does not accept.
    has_doslova_option = any(
        argument.startswith(("-o", "--output", "--help")) for argument in sys.argv
    )
    is_django_check = command_name == "check" and not has_doslova_option
    if command_name in COMMANDS and not is_django_check:
        main()
    else:
        execute_from_command_line()
