"""What the processor offers."""

import os

from llvmlite import binding
from numba.core import config
from numba.core.codegen import get_host_cpu_features

CPU_NAME: str = config.CPU_NAME or binding.get_host_cpu_name()
CPU_FEATURES: str = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
CHECK_BOUNDS = bool(config.BOUNDSCHECK)


def _lane_width() -> int:
    chosen = os.environ.get("CAROM_LANES")
    if chosen:
        if chosen not in ("4", "8", "16"):
            raise ValueError(f"CAROM_LANES must be 4, 8 or 16, not {chosen!r}")
        return int(chosen)
    features = CPU_FEATURES.split(",")
    if "+avx512f" in features:
        return 16
    return 8 if "+avx" in features else 4


WIDTH = _lane_width()
"""How many float32 values one instruction works on. No result depends on it."""


def processors() -> int:
    """How many this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
