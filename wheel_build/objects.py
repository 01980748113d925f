"""A process of the build: `python -m wheel_build.objects FOLDER SHARE SHARES`.

It writes the object files for its share of the kernels, at the lane width of CAROM_LANES.
"""

import gc
import sys
from collections import Counter
from pathlib import Path

from carom.native.backend.extension import ExtensionGenerator
from carom.native.backend.widths import inputs_of
from carom.native.discovery import all_kernels
from carom.native.machine import WIDTH
from carom.native.prebuilt import library_name
from carom.native.sources import source_digest
from wheel_build.targets import Target, chosen_target

RUN = 8
"""Neighbours share inline functions, which a process compiles once, so they are dealt in runs."""


def write_objects(target: Target, folder: Path, share: int, shares: int) -> None:
    generator = ExtensionGenerator(target.system, target.triple, target.processors[WIDTH])
    # AVX-512 does little for a kernel with no lanes, which shares its object with the library of 8.
    scalar = ExtensionGenerator(target.system, target.triple, target.processors[min(WIDTH, 8)])
    kernels = all_kernels()
    names = [kernel.name for kernel in kernels]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"several kernels are named {repeated[0]}")
    for number, kernel in enumerate(kernels):
        if number // RUN % shares == share:
            chosen = generator if inputs_of(kernel).has_lanes else scalar
            (folder / f"{number:04}.o").write_bytes(chosen.cached(kernel) or chosen.compile(kernel))
    if share == 0:
        (folder / "module.o").write_bytes(generator.module_object(library_name(WIDTH), names))
        modules = sorted(name for name in sys.modules if name.startswith("carom."))
        digests = {name: source_digest(name) for name in modules}
        (folder / "manifest.py").write_text(f"DIGESTS = {digests}\n")


if __name__ == "__main__":
    gc.set_threshold(200_000)  # Numba makes so many objects that the default would slow it
    target = chosen_target()
    assert target
    write_objects(target, Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
