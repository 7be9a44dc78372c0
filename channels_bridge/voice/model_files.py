"""Finds the Whisper model on disk, or fetches it from the Hugging Face Hub."""

import contextlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from channels_bridge.voice.errors import VoiceError

WEIGHTS = "model.bin"
_NEEDED = ("config.json", "tokenizer.json", WEIGHTS)
_IN_SOME_MODELS = ("vocabulary.txt", "vocabulary.json", "preprocessor_config.json")

# Bytes fetched, and bytes in all.
Progress = Callable[[int, int], None]


def model_folder(name: str, progress: Progress) -> Path:
    """`name` is a size such as `small`, a repository on the hub, or a folder."""
    from faster_whisper.utils import _MODELS as repositories

    if name in repositories:
        return _from_hub(repositories[name], progress)
    folder = Path(name).expanduser()
    if _is_whole(folder):
        return folder
    if not folder.exists() and name.count("/") == 1 and name[0].isalnum() and ":" not in name:
        return _from_hub(name, progress)
    raise VoiceError(
        _("JMAX_VOICE_MODEL is %(name)s, which is neither a model's name nor a folder that holds %(files)s.")
        % {"name": name, "files": ", ".join(_NEEDED)}
    )


def _is_whole(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _NEEDED)


def _from_hub(repository: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    cached = try_to_load_from_cache(repository, WEIGHTS)
    if isinstance(cached, str) and _is_whole(Path(cached).parent):
        return Path(cached).parent
    progress(0, 0)
    # The weights come last, so that a model which has them is whole.
    for file in (*_IN_SOME_MODELS, *_NEEDED):
        with contextlib.suppress(*([RemoteEntryNotFoundError] if file in _IN_SOME_MODELS else [])):
            bar = _progress_bar(progress if file == WEIGHTS else lambda done, total: None)
            path = hf_hub_download(repository, file, tqdm_class=bar)
    return Path(path).parent


def _progress_bar(progress: Progress) -> Any:
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def display(self, *ignored: object, **also_ignored: object) -> None:
            progress(self.n, self.total or 0)

    return Bar
