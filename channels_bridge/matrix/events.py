"""A room's events as typed values."""

import re
from dataclasses import replace
from typing import Any

from channels_bridge.chat.clock import PlatformClock
from channels_bridge.chat.incoming import Message, Sender, Tap, VoiceNote
from channels_bridge.matrix import content
from channels_bridge.matrix.line import Offered, Offers

SAID = ("m.room.message", "m.reaction")
# Those that can make a room fit or unfit, or show that it is unfit.
CHANGES = tuple(
    f"m.room.{kind}"
    for kind in ("member", "encryption", "encrypted", "join_rules", "history_visibility", "power_levels")
)
# Older clients open a reply with a quotation of what it replies to.
_QUOTATION = re.compile(r"\A(?:>.*\n)+\n")


def _least_age(event: dict[str, Any], clock: PlatformClock) -> float:
    """The homeserver's own count is exact, but stands still while its answer is on the way."""
    dated = clock.least_age(event["origin_server_ts"] / 1000)
    match event:
        case {"unsigned": {"age": int(milliseconds)}}:
            return max(dated, milliseconds / 1000)
    return dated


def with_its_meaning(tap: Tap, offers: Offers) -> Tap:
    offered = offers.get(tap.message_id, Offered())
    return replace(tap, data=offered.data_by_sign.get(content.plain_sign(tap.sign), ""), shown=offered.text)


def parse(
    event: dict[str, Any], sender: Sender, offers: Offers, clock: PlatformClock
) -> Message | Tap | None:
    match event:
        case {"type": "m.reaction", "content": {"m.relates_to": {"event_id": str(target), "key": str(key)}}}:
            if target not in offers and not content.is_a_sign(key):
                return None
            tap = Tap(sender, _least_age(event, clock), event["event_id"], "", target, None, key)
            return with_its_meaning(tap, offers)
        case {"content": {"m.relates_to": {"rel_type": "m.replace"}}}:
            # An edit gives no order. Like a picture, it is answered with the help.
            return Message(sender, _least_age(event, clock), "", None, None, False)
        case {"type": "m.room.message", "content": {"msgtype": str(kind), "body": str(body)} as said}:
            replies_to = _replies_to(said)
            text = _QUOTATION.sub("", body) if replies_to else body
            text = text.strip() if kind in ("m.text", "m.notice") else ""
            return Message(
                sender, _least_age(event, clock), text, _voice(said), replies_to, kind == "m.notice"
            )
    return None


def _replies_to(said: dict[str, Any]) -> str | None:
    match said.get("m.relates_to"):
        case {"rel_type": "m.thread", "event_id": str(first)}:
            return first
        case {"m.in_reply_to": {"event_id": str(event_id)}}:
            return event_id
    return None


def _voice(said: dict[str, Any]) -> VoiceNote | None:
    match said:
        case {"msgtype": "m.audio", "url": str(address), "info": {"duration": int(milliseconds)}}:
            return VoiceNote(address, milliseconds / 1000)
        case {"msgtype": "m.audio", "url": str(address)}:
            return VoiceNote(address, 0)
    return None
