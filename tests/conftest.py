import os
import shutil

import pytest


def missing(what):
    """On a user's machine a test that needs an outside program skips. In CI it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def require(*names):
    """The path of the first of these programs that is on PATH."""
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])
