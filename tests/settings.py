"""The product's settings, with a temporary data directory and short training runs."""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

from transcribe.cli.startup import CLUSTER_VARIABLES

os.environ["DOSLOVA_DATA"] = tempfile.mkdtemp(prefix="doslova-tests-")
atexit.register(shutil.rmtree, os.environ["DOSLOVA_DATA"], ignore_errors=True)
# The developer's environment may point to a real site.
for name in CLUSTER_VARIABLES:
    os.environ.pop(name, None)
if os.environ.get("DOSLOVA_TEST_CLUSTER"):
    from benchmarks.harness.services import create_empty_site

    site = ExitStack()
    os.environ.update(site.enter_context(create_empty_site()))
    atexit.register(site.close)
os.environ["DOSLOVA_ENCODER"] = "openai/whisper-base"
os.environ["DOSLOVA_SELF_TRAINING_MINUTES"] = "0"
os.environ["DOSLOVA_TRANSDUCER"] = ""
os.environ["DOSLOVA_DETECT_SPEAKERS"] = "0"
os.environ["DOSLOVA_TRAINING_EFFORT"] = "0.1"
os.environ["DOSLOVA_TUNING_MINUTES"] = "0.1"
os.environ["DOSLOVA_DRAFT_MODEL"] = "openai/whisper-tiny"
os.environ["DOSLOVA_RATE_LIMIT_FACTOR"] = "100"

from transcribe.settings import *  # noqa: E402, F403
