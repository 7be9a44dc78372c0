from channels_bridge.telegram.models import PairingCode, TelegramPerson

__all__ = ["PairingCode", "TelegramPerson"]
