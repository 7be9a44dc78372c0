"""Matrix as the shared chat code sees it."""

import contextlib
from typing import Any

from django.utils.translation import gettext as _

from channels_bridge.chat.errors import ChatError, Fault
from channels_bridge.chat.incoming import PlaceChanged, Sender, Tap, Update, VoiceNote
from channels_bridge.chat.outbox import Outbox
from channels_bridge.chat.transport import PATIENCE_SECONDS, Account, Transport, refuse_if_large
from channels_bridge.matrix import events, rooms
from channels_bridge.matrix.api import Homeserver
from channels_bridge.matrix.door import Door
from channels_bridge.matrix.line import MatrixLine, Offers
from channels_bridge.matrix.models import MatrixCard, MatrixPerson, MatrixPosition
from guard.live.store import StoreError, in_database_thread

# In one room, of those that pile up while JMAX is away. Older ones are passed over.
MOST_EVENTS = 100
_NOTHING = {"not_types": ["*"]}


class MatrixTransport(Transport):
    name = "matrix"
    person_model, card_model = MatrixPerson, MatrixCard
    # The homeserver sets the pace, by saying when to try again.
    seconds_between_messages = 0.05
    # Matrix apps keep the slash for their own commands.
    command_sign = "!"

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self._server = Homeserver(lambda: self.account)
        self._door = Door(self._server, self._person)
        self._offers = Offers()
        self._since = ""

    def _person(self, user_id: str) -> Sender | None:
        return next((person for person in self.paired() if person.id == user_id), None)

    async def attend(self) -> None:
        await self._door.run()

    async def sign_in(self) -> None:
        self.handle = (await self._server.call(lambda client: client.whoami())).user_id
        if self.handle != self.account.id:
            advice = _("That token is of %(owner)s, not of %(bot)s. Sign the bot in again.")
            raise ChatError("", Fault.TOKEN, advice % {"owner": self.handle, "bot": self.account.id})
        if not self._since:
            stored = MatrixPosition.objects.filter(bot_id=self.account.id).values_list("since", flat=True)
            try:
                since = await in_database_thread(stored.first)
            except StoreError:
                since = None
            # Only a first sync lists the invitations that were already waiting.
            now = (await self._sync(0, most_events=1)).next_batch
            await self._move_to(since or now, remember=not since)

    async def _sync(self, seconds: int, most_events: int = MOST_EVENTS) -> Any:
        timeline = {"types": [*events.SAID, *events.CHANGES], "not_senders": [self.account.id]}
        room = {
            "timeline": timeline | {"limit": most_events},
            "ephemeral": _NOTHING,
            "account_data": _NOTHING,
        }
        wanted = {"room": room, "presence": _NOTHING, "account_data": _NOTHING}

        async def sync(client: Any) -> object:
            client.next_batch = ""
            return await client.sync(seconds * 1000, wanted, self._since)

        answer = await self._server.call(sync, wait=seconds or PATIENCE_SECONDS)
        for room_id, invitation in answer.rooms.invite.items():
            for event in invitation.invite_state:
                if getattr(event, "state_key", None) == self.account.id:
                    self._door.knock(room_id, event.sender)
        return answer

    async def _move_to(self, since: str, remember: bool) -> None:
        self._since = since
        if remember:
            save = MatrixPosition.objects.update_or_create
            with contextlib.suppress(StoreError):
                await in_database_thread(lambda: save(bot_id=self.account.id, defaults={"since": since}))

    async def poll(self, seconds: int) -> tuple[list[Update], bool]:
        try:
            answer = await self._sync(seconds)
        except ChatError as error:
            if error.permanent:
                # The homeserver no longer knows that position, as after it was set up anew.
                await self._move_to("", remember=True)
            raise
        updates: list[Update] = [PlaceChanged(room_id) for room_id in answer.rooms.leave]
        for room_id, room in answer.rooms.join.items():
            updates += await self._read(room_id, [event.source for event in room.timeline.events])
        await self._move_to(answer.next_batch, remember=bool(updates))
        # A homeserver may answer a repeated request from its cache, so only an empty answer is the last.
        return updates, bool(answer.rooms.join)

    async def _read(self, room_id: str, timeline: list[dict[str, Any]]) -> list[Update]:
        updates: list[Update] = []
        resident = next((person for person in self.paired() if person.place == room_id), None)
        if resident and any(event.get("type") in events.CHANGES for event in timeline):
            self._door.knock(room_id, str(resident.id))
            updates.append(PlaceChanged(room_id))
        said = [event for event in timeline if event.get("type") in events.SAID]
        sender = resident
        if said and sender is None:
            room = await rooms.look_at(self._server, room_id, said[-1]["sender"])
            sender = room.person if room.is_shared and not room.flaw else None
        for event in said:
            if sender and event.get("sender") == sender.id:
                updates += filter(None, [events.parse(event, sender, self._offers, self._server.clock)])
        return updates

    def read_again(self, tap: Tap) -> Tap:
        return events.with_its_meaning(tap, self._offers)

    def line(self, person: Sender, outbox: Outbox) -> MatrixLine:
        return MatrixLine(self._server, self._offers, person, outbox)

    async def download(self, note: VoiceNote) -> bytes:
        file = await self._server.call(
            lambda client: client.download(note.file_id), wait=2 * PATIENCE_SECONDS
        )
        return refuse_if_large(file.body)

    async def close(self) -> None:
        await self._server.aclose()
