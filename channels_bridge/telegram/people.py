"""The chats of the paired people, and the door by which a stranger becomes one."""

import asyncio
import contextlib
from collections.abc import Callable

from django.utils.translation import gettext as _

from channels_bridge.telegram import pairing
from channels_bridge.telegram.api import Bot, BotError
from channels_bridge.telegram.chat import Chat
from channels_bridge.telegram.conversation import help_text, menu
from channels_bridge.telegram.outbox import Outbox, Rank
from channels_bridge.telegram.updates import Sender
from guard.live.gate import Gate
from guard.live.store import StoreError, in_database_thread

MOST_STRANGERS_WAITING = 20


class People:
    def __init__(self, gate: Gate, bot: Bot, changed: Callable[[], None]) -> None:
        self._gate, self._bot, self._changed = gate, bot, changed
        self.chats: dict[int, Chat] = {}
        self._senders: dict[int, asyncio.Task[None]] = {}
        self._version: int | None = None
        self._refreshing = asyncio.Lock()
        self._closed = False
        # One slow queue for all of them, so that no flood of strangers uses up the bot's allowance.
        self._strangers = Outbox(lambda error: None)
        self._strangers_sender = gate.spawn(self._strangers.run())

    def close(self) -> None:
        self._closed = True
        self._strangers_sender.cancel()
        self._follow({})

    async def refresh(self) -> None:
        """Cheap unless the database changed. While that is unreadable, the last answer stands."""
        async with self._refreshing:
            with contextlib.suppress(StoreError):
                if (version := self._gate.store.version()) != self._version:
                    paired = await in_database_thread(pairing.paired_people)
                    self._version = version
                    if not self._closed:
                        self._follow(paired)
                        self._changed()

    def _follow(self, paired: dict[int, str]) -> None:
        for user_id in self.chats.keys() - paired.keys():
            del self.chats[user_id]
            self._senders.pop(user_id).cancel()
        for user_id, name in paired.items():
            if user_id not in self.chats:
                chat = self.chats[user_id] = Chat(self._bot, user_id, name, self._changed)
                self._senders[user_id] = self._gate.spawn(chat.run())
                for prompt in self._gate.prompts.waiting():
                    chat.show(prompt)
            self.chats[user_id].name = name

    async def is_paired(self, chat: Chat) -> bool:
        await self.refresh()
        return self.chats.get(chat.id) is chat

    async def pair(self, sender: Sender, code: str) -> None:
        try:
            right = await in_database_thread(pairing.redeem, code, sender)
        except StoreError:
            self.tell_stranger(sender, _("JMAX cannot use its database just now. Try again."))
            return
        if not right:
            self.tell_stranger(sender, _("That code is wrong, used or expired. Get a new one from JMAX."))
            return
        for chat in self.chats.values():
            chat.tell(_("%(name)s has been paired, and can now answer prompts too.") % {"name": sender.name})
        await self.refresh()
        if newcomer := self.chats.get(sender.id):
            newcomer.tell(_("Paired. JMAX will send its prompts here.") + "\n\n" + help_text())
        self._gate.spawn(self._offer_menu())

    async def _offer_menu(self) -> None:
        with contextlib.suppress(BotError):
            await self._bot.call("setMyCommands", commands=menu())

    def tell_stranger(self, sender: Sender, text: str) -> None:
        async def send() -> None:
            try:
                await self._bot.call("sendMessage", chat_id=sender.id, text=text)
            except BotError as error:
                if error.retry_after:
                    raise

        if len(self._strangers) < MOST_STRANGERS_WAITING:
            self._strangers.put(sender.id, Rank.ORDINARY, send)
