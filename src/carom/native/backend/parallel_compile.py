"""Other processes that compile from the far end of a long list, so a first start is shorter.

They only fill the cache. If they fail, or cannot start, this process compiles everything itself.
"""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from carom.native.machine import processors

MIN_KERNELS_EACH = 12
"""With less to do than this, a process is not worth starting."""
MAX_PROCESSES = 3
"""Bounds the memory that the processes take, as each loads Numba and LLVM."""
_PROGRAM = "import sys; from carom.native.backend import jit; jit.compile_named(sys.argv[1:])"


@contextlib.contextmanager
def compiling(names: Sequence[str]) -> Iterator[None]:
    """Have the named kernels compiled, last first, for as long as the block runs."""
    names = [name for name in reversed(names) if name.startswith("carom.")]
    count = min(processors() - 1, len(names) // MIN_KERNELS_EACH, MAX_PROCESSES)
    # In a frozen or embedded program, the executable is the program itself.
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.startswith("python"):
        count = 0
    package = str(Path(__file__).parents[3])
    path = os.pathsep.join(filter(None, [package, os.environ.get("PYTHONPATH")]))
    children = []
    try:
        with contextlib.suppress(OSError):
            for first in range(count):
                child = subprocess.Popen(
                    [sys.executable, "-P", "-c", _PROGRAM, *names[first::count]],
                    env={**os.environ, "PYTHONPATH": path},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                children.append(child)
        yield
    finally:
        for child in children:
            child.kill()
            child.wait()
