"""The real settings, with every home folder in a temporary place."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

os.environ.setdefault("TESTS_REAL_HOME", str(Path.home()))
_scratch = Path(tempfile.mkdtemp(prefix="guard-tests-")).resolve()
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("JMAX_", "XDG_"))]:
    del os.environ[_name]
for _folder in ("home", "state"):
    (_scratch / _folder).mkdir()
os.environ["HOME"] = os.environ["USERPROFILE"] = str(_scratch / "home")
os.environ.update(JMAX_HOME=str(_scratch / "state"), JMAX_LANGUAGE="en")

from jmaxsite.settings import *  # noqa: E402, F403
from jmaxsite.settings import DATABASES  # noqa: E402

# On disk, since the server's log writer opens a connection of its own.
DATABASES["default"]["TEST"] = {"NAME": str(_scratch / "state" / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
