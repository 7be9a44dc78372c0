"""JMAX's language, and Django's catalogs for code that must not import Django."""

import functools
import gettext as catalogs
import os
import sys
from pathlib import Path

from guard.client.home import setting

LANGUAGES = ("en", "es")
_WINDOWS_SPANISH = 0x0A


def language() -> str:
    chosen = setting("JMAX_LANGUAGE")[:2].lower()
    return chosen if chosen in LANGUAGES else _system_language()


def _system_language() -> str:
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return "es" if value.lower().startswith("es") else "en"
    if sys.platform == "win32":
        import ctypes

        if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == _WINDOWS_SPANISH:
            return "es"
    return "en"


def locale_folders() -> list[Path]:
    """Each package keeps its catalog beside its code."""
    root = Path(__file__).resolve().parents[2]
    return sorted(
        folder
        for package in ("guard", "jmaxsite", "channels_bridge")
        for pattern in ("locale", "*/locale")
        for folder in (root / package).glob(pattern)
    )


@functools.cache
def _translations() -> catalogs.NullTranslations:
    merged, languages = catalogs.NullTranslations(), [language()]
    for folder in locale_folders():
        merged.add_fallback(catalogs.translation("django", folder, languages, fallback=True))
    return merged


def gettext(message: str) -> str:
    return _translations().gettext(message)


def gettext_noop(message: str) -> str:
    """Marks a text for the catalog; it is translated where it is used."""
    return message
