"""Builds the front end and the translations into the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from babel.messages import mofile, pofile
from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # In a checkout, the Makefile builds both whenever their sources change.
        if version == "editable":
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Doslova from source needs Node.js 26 or later, with npm.")
        frontend = Path(self.root) / "frontend"
        if not (frontend / "node_modules").is_dir():
            subprocess.run([npm, "ci"], cwd=frontend, check=True)
        subprocess.run([npm, "run", "build"], cwd=frontend, check=True)
        for catalog_path in Path(self.root).glob("transcribe/locale/*/LC_MESSAGES/*.po"):
            with (
                catalog_path.open("rb") as source,
                catalog_path.with_suffix(".mo").open("wb") as target,
            ):
                mofile.write_mo(target, pofile.read_po(source))
