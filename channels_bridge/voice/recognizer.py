"""The speech models as a service of the event loop: loaded on first use, one clip at a time."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from django.conf import settings
from django.utils.translation import gettext as _

from channels_bridge.extras import Extra
from channels_bridge.runtime import unexpected_fault
from channels_bridge.voice.errors import ModelNotReady, VoiceError
from channels_bridge.voice.listener import Heard, Listener
from channels_bridge.voice.loading import cause_of, figures, in_thread, load
from channels_bridge.voice.model_files import WHISPER, model_folder
from channels_bridge.voice.second_model import SecondModel
from channels_bridge.voice.whisper import Whisper
from guard.saved.secrets import text_setting

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "small"
MOST_QUEUED_CLIPS = 4
# A hub that refuses does so at once, and the speaker is then told that and not to wait.
HUB_PATIENCE_SECONDS = 3.0


EXTRA = Extra("voice", package="faster-whisper", module="faster_whisper")


def is_installed() -> bool:
    return EXTRA.is_installed


def install_command() -> str:
    return EXTRA.command


def not_installed() -> str:
    return _("Speech recognition is not installed. Stop JMAX and run: %(command)s") % {
        "command": install_command()
    }


class Recognizer:
    def __init__(self, report: Callable[[str], None]) -> None:
        """`report` gets a sentence about the model each time its state changes."""
        self._report = report
        self.state = ""
        self.fetching = False
        self._failure = ""
        self._whisper: Whisper | None = None
        self._second = SecondModel(self._say_ready)
        self._loading: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._turn = asyncio.Lock()
        self._queued = 0

    def prepare(self) -> None:
        """Begin loading, unless that is done or under way. After a failure it tries afresh."""
        if self._whisper:
            self._second.prepare()
        elif is_installed() and (self._loading is None or self._loading.done()):
            self._settled.clear()
            self._loading = asyncio.ensure_future(self._load())

    async def finish_loading(self) -> None:
        if self._loading:
            await asyncio.shield(self._loading)

    def _say(self, state: str) -> None:
        self.state = state
        self._report(state)

    def _say_ready(self) -> None:
        self._say(" ".join(filter(None, (_("The speech model is ready."), self._second.state))))

    def _progress(self, done: int, total: int) -> None:
        if not self.fetching:
            logger.info(_("Asking huggingface.co for the speech model…"))
        self.fetching = True
        self._settled.set()
        if done and total:
            self._say(_("Fetching the speech model: %(percent)d%% of %(size)d MB.") % figures(done, total))
        elif self._failure:
            self._say(self._failure + " " + _("JMAX is trying again…"))
        else:
            self._say(_("Asking huggingface.co for the speech model…"))

    async def _load(self) -> None:
        self._say(_("Loading the speech model…"))
        try:
            name = text_setting(WHISPER.setting) or DEFAULT_MODEL
            self._whisper = await load(lambda progress: Whisper(model_folder(name, progress)), self._progress)
            self._say_ready()
            self._second.prepare()
        except VoiceError as error:
            self._say(str(error))
        except Exception as error:
            self._say(
                _(
                    "The speech model could not be loaded (%(cause)s). "
                    "Check the connection to huggingface.co and JMAX_VOICE_MODEL, then try again."
                )
                % {"cause": cause_of(error)}
            )
        if self._whisper is None:
            self._failure = self.state
            logger.warning(self.state)
        self.fetching = False
        self._settled.set()

    async def hear(self, clip: bytes) -> Heard:
        """Raises VoiceError. A clip never waits for a download: its answer would come minutes late."""
        if not is_installed():
            raise VoiceError(not_installed())
        if self._queued >= MOST_QUEUED_CLIPS:
            raise VoiceError(_("JMAX is still listening to earlier recordings. Try again in a moment."))
        self._queued += 1
        try:
            self.prepare()
            await self._settled.wait()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.finish_loading(), HUB_PATIENCE_SECONDS)
            if self.fetching:
                raise ModelNotReady(self.state + " " + _("Say it again when it is ready."))
            if (whisper := self._whisper) is None:
                raise ModelNotReady(self.state)
            async with self._turn:
                listener = Listener(whisper, await self._second.if_at_hand())
                return await in_thread(lambda: listener.hear(clip, settings.LANGUAGE_CODE))
        except VoiceError:
            raise
        except Exception as error:
            logger.exception("Speech recognition failed")
            raise VoiceError(unexpected_fault()) from error
        finally:
            self._queued -= 1
