"""Runs a session for whichever bot token is set, and follows that setting without a restart."""

import asyncio
import contextlib

from django.utils.translation import gettext as _

from channels_bridge.telegram import faults
from channels_bridge.telegram.api import TOKEN_SETTING, TOKEN_SHAPE, Stopwatch, bot_id
from channels_bridge.telegram.chat import NAME
from channels_bridge.telegram.session import Session
from guard.client.home import setting
from guard.live.gate import ChannelState, Gate

LOOK_EVERY_SECONDS = 1.0


class TelegramChannel:
    session: Session | None = None

    def start(self, gate: Gate) -> None:
        self._gate, self._uptime = gate, Stopwatch()
        self.follow_token()
        gate.spawn(self._watch())

    async def _watch(self) -> None:
        while True:
            if self.session:
                await self.session.people.refresh()
            await asyncio.sleep(LOOK_EVERY_SECONDS)
            # On Windows an editor may hold secrets.env for a moment.
            with contextlib.suppress(OSError):
                self.follow_token()

    def follow_token(self) -> None:
        token = setting(TOKEN_SETTING)
        usable = TOKEN_SHAPE.fullmatch(token)
        if self.session and not (usable and bot_id(token) == bot_id(self.session.bot.token)):
            self.session.close()
            self.session = None
        if not usable:
            detail = faults.bad_token() if token else _("Answer prompts and work the switch from your phone.")
            self._gate.report_channel(NAME, ChannelState(False, False, detail))
        elif self.session is None:
            self.session = Session(self._gate, token, self._uptime)
        elif token != self.session.bot.token:
            self.session.renew(token)


channel = TelegramChannel()
