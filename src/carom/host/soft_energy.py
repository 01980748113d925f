"""The elastic energy of soft bodies: the potential of the forces in engine/soft/elastic.py."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.soft.elastic import BULK, SHEAR, YIELD_STRAIN
from carom.engine.state.soft import BALLOON, CLOTH, JELLY, ROPE
from carom.host.core import Core
from carom.host.soft_model import ring_area
from carom.host.soft_tables import table

Rows = NDArray[Any]
_AS_COMPLEX = np.array([1, 1j])


def elastic_energy(core: Core) -> float:
    nodes, total = table(core, "nodes"), 0.0
    for soft in table(core, "bodies"):
        if soft["kind"] == JELLY:
            triangles = table(core, "triangles")[slice(*soft["triangles"].item())]
            total += soft["stiffness"] * _of_triangles(triangles[triangles["intact"]], nodes)
            continue
        links = table(core, "links")[slice(*soft["links"].item())]
        total += soft["stiffness"] * _of_links(links[links["intact"]], nodes, soft["kind"])
        if soft["kind"] == BALLOON and soft["solid"]:
            total += _of_gas(soft, nodes[slice(*soft["nodes"].item())])
    return float(total)


def _of_links(links: Rows, nodes: Rows, kind: int) -> float:
    """For a stiffness of one."""
    lines = nodes["position"][links["b"]] - nodes["position"][links["a"]]
    extensions = np.hypot(*lines.T) - links["length"]
    squares = (np.maximum(extensions, 0) if kind == CLOTH else extensions) ** 2
    if kind == ROPE:
        squares += (extensions - links["creep"]) ** 2
    return float(links["width_ratio"] @ squares) / 2


def _of_triangles(triangles: Rows, nodes: Rows) -> float:
    """For a stiffness of one: shear in each triangle, and a change of area around each node."""
    corners = np.column_stack([triangles[corner] for corner in "abc"])
    a, b, c = (nodes["position"][corners] @ _AS_COMPLEX).T
    deviatoric = (triangles["shape_gradient_b"] @ _AS_COMPLEX) * (b - a)
    deviatoric += (triangles["shape_gradient_c"] @ _AS_COMPLEX) * (c - a)
    shear = SHEAR / 2 * triangles["area"] @ np.abs(deviatoric) ** 2

    used, around = np.unique(corners.ravel(), return_inverse=True)
    rest_areas = np.bincount(around, triangles["area"].repeat(3))
    areas = np.bincount(around, ((b - a).conj() * (c - a)).imag.repeat(3) / 2)
    strains = np.abs(nodes["rest_area_scale"][used] - areas / rest_areas)
    elastic = np.minimum(strains, YIELD_STRAIN)  # past which the pressure grows no more
    return float(shear + BULK * (rest_areas / 3) @ (elastic * (strains - elastic / 2)))


def _of_gas(balloon: Any, nodes: Rows) -> float:
    """The work of taking a balloon from its rest area to its present one."""
    share = ring_area(nodes["position"]) / balloon["rest_area"]
    compression = min(max(balloon["rest_area_scale"] - share, 0.0), YIELD_STRAIN)
    gas = -balloon["pressure"] * (math.log(share) if share > 1 else share - 1)
    return float(balloon["rest_area"] * (gas + BULK * balloon["stiffness"] * compression**2 / 2))
