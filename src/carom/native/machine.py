"""What the processor offers."""

import importlib
import os

from carom.native.prebuilt import MANIFEST

CHECK_BOUNDS = not MANIFEST and os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")

_NEEDS = {16: ("AVX512_SKX",), 8: ("AVX2", "FMA3", "F16C"), 4: ()}
"""NumPy's names for the features of x86-64-v4 and x86-64-v3, which the wide libraries use."""


def _lane_width() -> int:
    has = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    widest = max(width for width, needs in _NEEDS.items() if all(map(has.get, needs)))
    chosen = os.environ.get("CAROM_LANES") or str(widest)
    if chosen not in ("4", "8", "16"):
        raise ValueError(f"CAROM_LANES must be 4, 8 or 16, not {chosen!r}")
    # The compiler splits lanes that are too wide for the processor; a built library cannot.
    return min(int(chosen), widest) if MANIFEST else int(chosen)


WIDTH = _lane_width()
"""How many float32 values one instruction works on. No result depends on it."""


def processors() -> int:
    """How many this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
