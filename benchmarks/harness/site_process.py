"""`python -m benchmarks.harness.site_process MODULE` calls `main` of a module that needs Django.

It opens the site that the environment configures. The arguments are a JSON list on standard input,
and the return value is printed as JSON. `run_site_module` is the caller's side.
"""

import json
import sys
from importlib import import_module

from transcribe.cli.startup import open_database

if __name__ == "__main__":
    open_database()
    print(json.dumps(import_module(sys.argv[1]).main(*json.load(sys.stdin))))
