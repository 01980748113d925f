"""A small picture of every copy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from carom.api.colors import read_colors
from carom.api.world import World
from carom.engine.batch import jobs
from carom.engine.batch.records import Layer
from carom.geometry.look import channels
from carom.host.batch import BatchCore

if TYPE_CHECKING:
    from carom.view import Camera


def layers_of(world: World) -> NDArray[Any]:
    """A `Layer` for each enabled body, with the dynamic ones in front."""
    bodies = sorted(world.bodies[world.bodies.enabled], key=lambda body: body.kind == "dynamic")
    layers = np.zeros(len(bodies), Layer.dtype)
    layers["body"] = [body._slot for body in bodies]
    layers["red"], layers["green"], layers["blue"] = read_colors(world._core, bodies).T
    colors = [(body.look and body.look.color) or (0, 0, 0) for body in bodies]
    layers["opacity"] = [(*channels(color), 255)[3] / 255 for color in colors]
    return layers


def paint(
    core: BatchCore, camera: Camera, following: int, background: tuple[int, ...]
) -> NDArray[np.uint8]:
    """Hold the lock. With a body's slot for `following`, each picture is centred on that."""
    (width, height), memory = camera.size, core.memory
    picture = memory.fields["picture"]
    picture["width"], picture["height"], picture["following"] = width, height, following
    picture["center"] = (0.0, 0.0) if following else camera.center
    picture["scale"] = camera.scale, camera.scale if camera.y_down else -camera.scale
    memory.resize("picture.background", 3 * width).view(np.uint8).reshape(-1, 3)[:] = background
    pixels = np.empty((core.count, height, width, 3), np.uint8)
    picture["pixels"] = (pixels.ctypes.data, pixels.size, pixels.size, 0)
    for workspace in core.workspaces:
        workspace.resize("coverage", width * height)
    core.run(jobs.PAINT)
    return pixels
