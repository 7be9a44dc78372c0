"""The second speech model, which is large. No clip waits for its download: Whisper hears alone meanwhile."""

import asyncio
import logging
from collections.abc import Callable

from django.utils.translation import gettext as _

from channels_bridge.voice.errors import VoiceError
from channels_bridge.voice.listener import Model
from channels_bridge.voice.loading import cause_of, figures, load
from channels_bridge.voice.model_files import PARAKEET, WHISPER, Progress, model_folder
from guard.saved.secrets import text_setting

logger = logging.getLogger(__name__)

DEFAULT_SECOND_MODEL = "nvidia/parakeet-tdt-0.6b-v3"


def chosen_name() -> str:
    """Empty for none. An owner who chose the first model may have done so to stay small or offline."""
    name = text_setting(PARAKEET.setting) or ("" if text_setting(WHISPER.setting) else DEFAULT_SECOND_MODEL)
    return "" if name.lower() == "off" else name


def _open(progress: Progress) -> Model | None:
    if not (name := chosen_name()):
        return None
    # It needs the extra, which may be missing when this module is imported.
    from channels_bridge.voice.parakeet import Parakeet

    return Parakeet(model_folder(name, progress, PARAKEET))


class SecondModel:
    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self.model: Model | None = None
        # Why it is not hearing, if it should be.
        self.state = ""
        self._failure = ""
        self._loading: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()

    def prepare(self) -> None:
        """After a failure it tries afresh."""
        if self._loading is None or (self._failure and self._loading.done()):
            self._loading = asyncio.ensure_future(self._load())

    async def if_at_hand(self) -> Model | None:
        await self._settled.wait()
        return self.model

    def _say(self, state: str) -> None:
        alone = _("Until it is ready, a word that sounds like an approval passes for one more easily.")
        self.state = state and f"{state} {alone}"
        self._settled.set()
        self._changed()

    def _progress(self, done: int, total: int) -> None:
        if done and total:
            self._say(
                _("Fetching the second speech model: %(percent)d%% of %(size)d MB.") % figures(done, total)
            )
        elif not self._failure:
            self._say(_("Asking huggingface.co for the second speech model…"))

    async def _load(self) -> None:
        failure = ""
        try:
            self.model = await load(_open, self._progress)
        except VoiceError as error:
            failure = str(error)
        except Exception as error:
            form = _(
                "The second speech model could not be loaded (%(cause)s). JMAX tries again when you speak."
            )
            failure = form % {"cause": cause_of(error)}
        if failure and not self._failure:
            logger.warning(failure)
        self._failure = failure
        self._say(failure)
