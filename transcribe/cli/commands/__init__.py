"""One module per subcommand. A command function's docstring is its --help text.

Modules that need Django are imported inside the functions, after `open_database()` has set it up.
That also keeps Django and torch out of `doslova --help`.
"""
