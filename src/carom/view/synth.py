"""The sound of a knock, made from scratch."""

from __future__ import annotations

import io
import math
import wave
from functools import lru_cache

import numpy as np

RATE = 44_100
# A struck wooden bar rings at these multiples of its pitch, the higher ones more faintly.
_MODES = ((1.0, 1.0), (2.76, 0.35), (5.4, 0.12))


@lru_cache(maxsize=128)
def knock(pitch: float) -> bytes:
    """A WAV file of a knock at `pitch` hertz. Low knocks ring longer."""
    ring = min(1.1 / math.sqrt(pitch), 0.1)
    time = np.arange(int(7 * ring * RATE)) / RATE
    signal = np.zeros_like(time)
    for ratio, strength in _MODES:
        if pitch * ratio < RATE / 2:
            decay = np.exp(-time * ratio / ring)
            signal += strength * decay * np.sin(math.tau * pitch * ratio * time)
    signal *= np.minimum(time / 0.001, 1)  # a sudden start would click
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes((signal * 20_000).astype(np.int16).tobytes())
    return file.getvalue()
