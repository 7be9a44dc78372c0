"""Keeps the Spanish catalogs in step with the source. Needs GNU gettext's xgettext.

`python -m tests.catalogs [PACKAGE…]` adds new texts to PACKAGE/locale, drops dead ones, compiles the
catalog, and lists what still has no translation.
"""

import ast
import subprocess
import sys
import tempfile
from pathlib import Path

import polib
from django.conf import settings
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
KEYWORDS = ["gettext_lazy", "gettext_noop", "ngettext_lazy:1,2", "pgettext:1c,2", "pgettext_lazy:1c,2"]
METADATA = {
    "Project-Id-Version": "jmax",
    "Language": "es",
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
    "Plural-Forms": "nplurals=2; plural=(n != 1);",
}


def packages():
    tops = [ROOT / name for name in ("guard", "jmaxsite", "channels_bridge")]
    return sorted(folder.parent for top in tops for folder in top.rglob("locale"))


def po_path(package):
    return package / "locale" / "es" / "LC_MESSAGES" / "django.po"


def sources(package):
    """A file belongs to the nearest catalog above it; templates/channels to the bridge, the rest to guard."""
    inner = [other for other in packages() if other != package and other.is_relative_to(package)]
    files = [path for path in package.rglob("*.py") if not any(map(path.is_relative_to, inner))]
    for template in (ROOT / "templates").rglob("*.*"):
        owner = "channels_bridge" if template.is_relative_to(ROOT / "templates" / "channels") else "guard"
        if ROOT / owner == package:
            files.append(template)
    return sorted(files)


def python_source(text):
    """xgettext does not look inside f-strings, so their expressions are repeated after the code."""
    inner = (node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FormattedValue))
    return "\n".join([text, *map(ast.unparse, inner)])


def extract(package):
    if not settings.configured:
        settings.configure()
    with tempfile.TemporaryDirectory() as scratch:
        files = []
        for number, path in enumerate(sources(package)):
            text = path.read_text("utf-8")
            files.append(Path(scratch, f"{number}.py"))
            files[-1].write_text(python_source(text) if path.suffix == ".py" else templatize(text), "utf-8")
        options = ["--language=Python", "--from-code=UTF-8", "--no-location", "--force-po", "--output=-"]
        command = ["xgettext", *options, *(f"--keyword={word}" for word in KEYWORDS), *files]
        return polib.pofile(subprocess.run(command, capture_output=True, check=True).stdout.decode())


def update(package):
    path = po_path(package)
    path.parent.mkdir(parents=True, exist_ok=True)
    known = {entry.msgid_with_context: entry for entry in polib.pofile(path)} if path.exists() else {}
    catalog = polib.POFile(wrapwidth=0)
    catalog.metadata = METADATA
    for entry in extract(package):
        if old := known.get(entry.msgid_with_context):
            entry.msgstr, entry.msgstr_plural = old.msgstr, old.msgstr_plural or entry.msgstr_plural
        catalog.append(entry)
    catalog.save(path)
    catalog.save_as_mofile(path.with_suffix(".mo"))
    for entry in catalog.untranslated_entries():
        print(f"{package.name}: {entry.msgid!r}")


if __name__ == "__main__":
    for chosen in [Path(name).resolve() for name in sys.argv[1:]] or packages():
        update(chosen)
