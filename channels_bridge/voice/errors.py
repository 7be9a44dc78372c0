class VoiceError(Exception):
    """A clip could not be recognised. The message tells the owner why, and what to do."""
