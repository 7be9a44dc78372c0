"""A recording as samples. It is decoded in memory, and never past the limit."""

import io
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from channels_bridge.voice.errors import VoiceError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

LONGEST_CLIP_SECONDS = 30
SAMPLE_RATE = 16_000
# What browsers and Telegram record. FFmpeg also knows playlists, which name other files and addresses.
_CONTAINERS = "wav,ogg,matroska,webm,mp4,mp3"


def too_long() -> VoiceError:
    return VoiceError(
        _("That recording is too long. The limit is %(count)d seconds.") % {"count": LONGEST_CLIP_SECONDS}
    )


def decode(clip: bytes) -> "NDArray[float32]":
    import av
    import numpy

    resampler = av.AudioResampler(format="flt", layout="mono", rate=SAMPLE_RATE)
    pieces, count = [numpy.zeros(0, numpy.float32)], 0
    try:
        with av.open(io.BytesIO(clip), "r", container_options={"format_whitelist": _CONTAINERS}) as recording:
            for frame in recording.decode(audio=0):
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray()[0])
                    count += piece.samples
                if count > LONGEST_CLIP_SECONDS * SAMPLE_RATE:
                    raise too_long()
    except (av.FFmpegError, OSError, ValueError, LookupError):
        # Not even the readable part is used: the rest might have said "no".
        raise VoiceError(_("That is no recording that JMAX can read.")) from None
    return numpy.nan_to_num(numpy.concatenate(pieces))
