"""All that a platform has to give. Every request raises `ChatError`."""

import re
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from channels_bridge.chat.buttons import Button
from channels_bridge.chat.errors import ChatError, Fault
from channels_bridge.chat.incoming import Id, Sender, Tap, Update, VoiceNote
from channels_bridge.chat.models import CardRecord, Person
from channels_bridge.chat.outbox import Outbox
from channels_bridge.chat.text import Text

PATIENCE_SECONDS = 10
POLL_SECONDS = 25
LARGEST_DOWNLOAD = 4_000_000


def system_trust() -> ssl.SSLContext:
    """The system's certificates, among which an antivirus that inspects TLS puts its own."""
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def refuse_if_large(download: bytes) -> bytes:
    if len(download) > LARGEST_DOWNLOAD:
        raise ChatError(f"> {LARGEST_DOWNLOAD // 10**6} MB", Fault.REQUEST)
    return download


@dataclass(frozen=True)
class Account:
    """The bot's."""

    id: str
    url: str
    token: str = field(repr=False)


class Line(ABC):
    """The way to one person's private chat."""

    @abstractmethod
    async def reach(self) -> None:
        """Fails if a message would, and leaves none."""

    @abstractmethod
    async def send(self, text: Text, buttons: Sequence[Button] = ()) -> Id:
        """It is called again after a failure. The chat must not end up with two live copies."""

    @abstractmethod
    async def edit(self, message_id: Id, text: Text, buttons: Sequence[Button] = ()) -> None: ...

    @abstractmethod
    async def send_file(self, name: str, content: bytes) -> None: ...


class Transport(ABC):
    # The channel's, which is its folder's.
    name: ClassVar[str]
    person_model: ClassVar[type[Person]]
    card_model: ClassVar[type[CardRecord]]
    # In one chat.
    seconds_between_messages: ClassVar[float]
    command_sign: ClassVar[str] = "/"
    # It can answer a tap with a passing message.
    has_toasts: ClassVar[bool] = False

    def __init__(self, account: Account) -> None:
        self.account = account
        # By which people find the bot, once it has signed in.
        self.handle = ""
        # Gives the paired people.
        self.paired: Callable[[], list[Sender]] = list

    def spelled(self, text: str) -> str:
        """With its /commands as they are typed here. Only for JMAX's own words."""
        return re.sub(r"(?<!\S)/(?=\w)", self.command_sign, text)

    def read_again(self, tap: Tap) -> Tap:
        """For one with no `data`, whose message's receipt may have come since."""
        return tap

    @abstractmethod
    async def sign_in(self) -> None:
        """At the start, and after each fault."""

    @abstractmethod
    async def poll(self, seconds: int) -> tuple[list[Update], bool]:
        """What people have done in private chats, each thing once, and whether more has piled up."""

    @abstractmethod
    def line(self, person: Sender, outbox: Outbox) -> Line:
        """`outbox` takes the requests that a message leaves to be made later."""

    @abstractmethod
    async def download(self, note: VoiceNote) -> bytes: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def attend(self) -> None:  # noqa: B027
        """Work of its own, for as long as the bot runs."""

    async def toast(self, tap: Tap, text: str) -> None:  # noqa: B027
        """Where it `has_toasts`."""

    async def offer_menu(self, menu: dict[str, str]) -> None:  # noqa: B027
        """The commands and their descriptions, where the platform lists them."""
