"""Update the translation catalogs from the source code: `make messages`.

Django's `makemessages` needs GNU gettext, whose versions before 0.25 cannot read TypeScript.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[1]
# The libraries whose messages are translated. Those of the other libraries are shown in English.
LIBRARY_SOURCES = ["audio/**/*.py", "timedtext/**/*.py", "lexicon/**/*.py"]
SOURCES = {
    "django": ["transcribe/**/*.py", "transcribe/templates/**/*.html", *LIBRARY_SOURCES],
    "djangojs": ["frontend/src/**/*.ts"],
}
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    **{f"{name}_lazy": spec for name, spec in DEFAULT_KEYWORDS.items()},
    "gettext_noop": None,
}
PLACEHOLDER = re.compile(r"%\(\w+\)[.\d]*[sdfr]")


def list_catalog_paths() -> list[Path]:
    return sorted(ROOT.glob("transcribe/locale/*/LC_MESSAGES/*.po"))


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


@cache
def find_message_classes() -> frozenset[str]:
    """Return the names of `Message`, `DoslovaError` and the subclasses of `DoslovaError`."""
    paths = (path for pattern in SOURCES["django"] for path in ROOT.glob(pattern))
    base_names = [
        (node.name, {ast.unparse(base) for base in node.bases})
        for path in paths
        if path.suffix == ".py"
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.ClassDef)
    ]
    names = {"DoslovaError"}
    while subclasses := {name for name, bases in base_names if bases & names} - names:
        names |= subclasses
    return frozenset({"Message", *names})


def _extract_messages(path: Path) -> Iterator[tuple[str | tuple[str, ...], str | None]]:
    """Yield each translatable string in a file, with its gettext context."""
    code = path.read_text()
    if path.suffix == ".html":
        # The template's remaining indentation would be a syntax error for Python's tokenizer.
        code = "\n".join(line.strip() for line in templatize(code).splitlines())
    method = "javascript" if path.suffix == ".ts" else "python"
    options = {"jsx": False, "parse_template_string": True}
    for _, text, _, context in extract(method, BytesIO(code.encode()), KEYWORDS, options=options):
        yield text, context
    # Commands print only English.
    if path.suffix == ".py" and not path.is_relative_to(ROOT / "transcribe/cli"):
        class_keywords = dict.fromkeys(find_message_classes())
        for _, message_id, _, _ in extract("python", BytesIO(code.encode()), class_keywords):
            # "%(path)s: %(cause)s" has nothing to translate.
            if any(map(str.isalpha, PLACEHOLDER.sub("", str(message_id)))):
                yield message_id, None


def extract_catalog(domain: str) -> Catalog:
    catalog = Catalog()
    for pattern in SOURCES[domain]:
        for path in sorted(ROOT.glob(pattern)):
            for text, context in _extract_messages(path):
                catalog.add(
                    text, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context
                )
    return catalog


def update_catalog(path: Path) -> None:
    catalog = read_catalog(path)
    catalog.update(extract_catalog(path.stem), update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    for catalog_path in list_catalog_paths():
        update_catalog(catalog_path)
