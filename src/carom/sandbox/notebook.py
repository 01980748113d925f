"""`show` in Jupyter and its kin, where a window would open on the wrong machine or not at all."""

from __future__ import annotations

import base64
import importlib
import io
import os
import sys
from pathlib import Path

from carom.sandbox.session import Program
from carom.view.footage import Footage
from carom.view.player import Player
from carom.view.writers.png import to_image

_FPS = 30
_CONSOLES = {"qtconsole", "jupyter-qtconsole", "jupyter_console", "jupyter-console"}


def is_running() -> bool:
    """Whether this is a notebook's kernel. That of a console on the desktop is not."""
    ipython = sys.modules.get("IPython")
    kernel = getattr(ipython and ipython.get_ipython(), "kernel", None)
    return kernel is not None and not _serves_a_console(kernel)


def _serves_a_console(kernel: object) -> bool:
    if "JPY_SESSION_NAME" in os.environ:  # set by Jupyter's server, whatever the kernel
        return False
    if type(kernel).__module__.startswith("spyder_kernels"):
        return True
    if "psutil" not in sys.modules:  # ipykernel has loaded it, and consoles use no other kernel
        return False
    # Nothing in the kernel tells qtconsole from a notebook, but for the program that started it.
    psutil = sys.modules["psutil"]
    try:
        parents = psutil.Process().parents()[:2]  # on Windows, a launcher stands between
        return any(Path(word).stem in _CONSOLES for p in parents for word in p.cmdline()[:3])
    except psutil.Error:
        return False


def animate(program: Program, seconds: float) -> None:
    """Run the world, and display a player below the cell. What shows no HTML gets a picture."""
    world, player = program.world, Player(_FPS)
    footage = Footage(
        world,
        seconds,
        max(round(seconds * _FPS), 1),
        camera=program.camera,
        on_frame=program.on_frame,
        on_draw=program.on_draw,
        overlays=program.overlays,
    )
    # Before a step, forces are not yet known, and `on_draw` may lack what `on_frame` makes.
    if "forces" not in program.overlays and not (program.on_frame and program.on_draw):
        player.add(to_image(footage.paint()), world.time)
    for number, surface in enumerate(footage, 1):
        player.add(to_image(surface), world.time, last=number == footage.frames)
    picture = io.BytesIO()
    to_image(footage.surface).save(picture, "PNG")
    bundle = {
        "text/html": player.html(),
        "image/png": base64.b64encode(picture.getvalue()).decode(),
        "text/plain": repr(world),
    }
    importlib.import_module("IPython.display").display(bundle, raw=True)
