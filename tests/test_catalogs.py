import gettext
import re

import polib
import pytest
from django.utils import translation

from tests import catalogs
from tests.conftest import require
from tests.harness import ROOT

PLACEHOLDER = re.compile(r"%\(\w+\)[a-z]|%[sdr]")
each_package = pytest.mark.parametrize("package", catalogs.packages(), ids=lambda path: path.name)


@each_package
def test_every_text_has_its_spanish(package):
    require("xgettext")
    translated = {
        entry.msgid_with_context for entry in polib.pofile(catalogs.po_path(package)).translated_entries()
    }
    assert {entry.msgid_with_context for entry in catalogs.extract(package)} == translated


@each_package
def test_the_compiled_catalog_is_current_and_keeps_placeholders(package):
    compiled = gettext.translation("django", package / "locale", ["es"])
    for entry in polib.pofile(catalogs.po_path(package)):
        if entry.msgid_plural:
            spanish = entry.msgstr_plural[1]
            assert compiled.ngettext(entry.msgid, entry.msgid_plural, 2) == spanish
        else:
            spanish = entry.msgstr
            assert (
                compiled.pgettext(entry.msgctxt, entry.msgid)
                if entry.msgctxt
                else compiled.gettext(entry.msgid)
            ) == spanish
        assert set(PLACEHOLDER.findall(spanish)) == set(
            PLACEHOLDER.findall(entry.msgid_plural or entry.msgid)
        )


@each_package
def test_no_catalog_overrides_another(package):
    with translation.override("es"):
        for entry in polib.pofile(catalogs.po_path(package)):
            if not entry.msgid_plural and not entry.msgctxt:
                assert translation.gettext(entry.msgid) == entry.msgstr


@pytest.mark.parametrize("template", sorted((ROOT / "templates").rglob("*.html")), ids=lambda path: path.name)
def test_templates_hold_no_unmarked_words(template):
    text = re.sub(
        r"{% blocktranslate.*?{% endblocktranslate %}|"
        r"{% block bodyclass.*?{% endblock %}|{%.*?%}|{{.*?}}|{#.*?#}",
        "",
        template.read_text("utf-8"),
        flags=re.S,
    )
    labels = re.findall(r'(?:aria-label|placeholder|title|alt|data-say-\w+)="([^"]*)"', text)
    visible = re.sub(r"<code>.*?</code>|<[^>]*>", " ", text, flags=re.S)
    assert set(re.findall(r"[A-Za-z]{2,}", " ".join([visible, *labels]))) <= {"JMAX", "Telegram", "min"}
