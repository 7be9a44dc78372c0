"""What comes in from a chat, as typed values."""

from dataclasses import dataclass

from channels_bridge.chat.text import Text
from channels_bridge.safety.freshness import Arrival

# Of a person, a chat or a message, as its platform gives it.
Id = int | str
LONGEST_NAME = 64


@dataclass(frozen=True)
class Sender:
    id: Id
    name: str
    # Their private chat with the bot.
    place: Id


@dataclass(frozen=True)
class VoiceNote:
    file_id: str
    seconds: float


@dataclass(frozen=True)
class Message:
    sender: Sender
    # In seconds, as it was fetched.
    least_age: float
    text: str
    voice: VoiceNote | None
    replies_to: Id | None
    # Forwarded, or written by another bot: not the sender's own word.
    second_hand: bool


@dataclass(frozen=True)
class Tap:
    sender: Sender
    least_age: float
    id: str
    # A button's `data`. It is empty if the message has no such button.
    data: str
    message_id: Id
    # The message as the chat shows it. None if its buttons are gone already.
    shown: Text | None
    # The reaction, on a platform where those stand for buttons.
    sign: str = ""


@dataclass(frozen=True)
class PlaceChanged:
    """The bot may have lost or regained the means to write there."""

    place: Id


Update = Message | Tap | PlaceChanged


@dataclass(frozen=True)
class Press:
    """A paired person's tap, with its button's data read."""

    tap: Tap
    choice: str
    subject: str
    arrival: Arrival


@dataclass(frozen=True)
class Toast:
    """What a tap is told."""

    text: str
    # The chat shows it in any case, so a platform with no passing messages need not say it.
    repeats: bool = False
