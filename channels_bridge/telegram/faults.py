"""What the owner is told about a fault, with its remedy."""

from django.utils.translation import gettext as _

from channels_bridge.telegram.api import BotError


def bad_token() -> str:
    return _("Telegram does not accept this bot token. Get a new one from @BotFather with /token.")


def explain(error: BotError) -> str:
    if error.bad_token:
        return bad_token()
    if error.status == 409 and "webhook" in str(error).lower():
        return _(
            "This bot has a webhook, so its messages go elsewhere. Remove it, or give JMAX a bot of its own."
        )
    if error.status == 409:
        return _("Another program is reading this bot's messages. Stop it, or give JMAX a bot of its own.")
    if error.status == 429:
        return _("Telegram asked JMAX to slow down. Messages will follow shortly.")
    return _("Telegram cannot be reached (%(cause)s). JMAX keeps trying.") % {"cause": error}


def blocked(name: str) -> str:
    return _("The bot cannot write to %(name)s, who must open its chat and unblock or start it.") % {
        "name": name
    }
