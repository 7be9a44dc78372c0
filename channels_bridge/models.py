from channels_bridge.telegram.models import OpenCard, PairingCode, TelegramPerson

__all__ = ["OpenCard", "PairingCode", "TelegramPerson"]
