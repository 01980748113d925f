"""Getting kernels ready, with progress on show whenever that takes time."""

import importlib
from collections.abc import Sequence
from typing import Any

from carom.engine.edits import bodies, forces, motion
from carom.engine.queries.overlap import compute_aabbs
from carom.engine.queries.poses import list_origins, origin_of
from carom.engine.solver.scheduler import worker_loop
from carom.engine.step import step
from carom.native import kernel
from carom.native.kernel import Progress

_ESSENTIAL = (
    step,
    worker_loop,
    compute_aabbs,
    origin_of,
    list_origins,
    bodies.new_body,
    bodies.set_corner,
    bodies.new_piece,
    bodies.set_surface,
    bodies.clone_bodies,
    *(motion.teleport, motion.set_velocity, forces.add_force, forces.add_central_force),
    *(forces.correct_velocities, forces.clear_forces),
)
_LOADED_ON_FIRST_USE = (
    *(f"carom.api.{name}" for name in ("character", "emitter", "energy", "fluid", "soft_body")),
    *(f"carom.api.joints.{name}" for name in ("coupled", "distance", "line")),
    *("carom.geometry.meshing", "carom.geometry.triangulation", "numpy.ma"),
)

_ready: set[tuple[Any, ...]] = set()


def prepare(kernels: Sequence[Any] = _ESSENTIAL, progress: Progress | None = None) -> None:
    """Load or compile some kernels, by default those that every world needs."""
    if tuple(kernels) not in _ready:
        kernel.load(kernels, progress)
        _ready.add(tuple(kernels))


def compile_kernels(progress: Progress | None = None, everything: bool = True) -> None:
    """Compile the engine now, rather than when it is first used. The result is cached on disk.

    Only an editable install has anything to compile: any other was compiled as it was built.
    In both, this loads the libraries that the first soft body or holed polygon would wait for.

    Args:
        progress: Called with `(done, total, name)` as kernels compile. By default a bar is
            drawn on stderr. Nothing is reported if all are in the cache.
        everything: If false, only what every world needs.
    """
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function, not {progress!r}")
    for name in _LOADED_ON_FIRST_USE if everything else ():
        importlib.import_module(name)
    prepare(kernel.KERNELS if everything else _ESSENTIAL, progress)
