"""Kernels that paint many particles as one smooth surface.

Each particle adds a bump to a grid that is coarser than the screen; the surface is a contour of
their sum. Node (row, column) of the grid lies `cell` pixels times that from the frame's corner.
"""

from __future__ import annotations

import math

from carom.view.compiling import helper, kernel
from carom.view.raster import WHITE, Floats, Ints, Pixels, blend, mix, span, unit

LEVEL = 0.36
"""The contour, as a share of the sum deep inside. A lone particle just shows at its own size."""
RIM = 2.5  # width in pixels of the bright edge


@kernel
def add_bumps(depth: Floats, foam: Floats, bumps: Floats) -> None:
    """Rows of `bumps` are x, y and radius in cells, then height and whiteness."""
    for i in range(len(bumps)):
        cx, cy, radius = bumps[i, 0], bumps[i, 1], bumps[i, 2]
        height, white = bumps[i, 3], bumps[i, 4]
        left, right = span(cx + 0.5 - radius, cx + 0.5 + radius, 0, depth.shape[1])
        top, bottom = span(cy + 0.5 - radius, cy + 0.5 + radius, 0, depth.shape[0])
        shrink = 1.0 / (radius * radius)
        for y in range(top, bottom):
            for x in range(left, right):
                fall = max(1.0 - ((x - cx) ** 2 + (y - cy) ** 2) * shrink, 0.0)
                depth[y, x] += height * fall * fall
                foam[y, x] += height * fall * fall * white


@helper
def between(grid: Floats, row: int, column: int, u: float, v: float) -> float:
    """A bilinear sample."""
    upper = grid[row, column] + (grid[row, column + 1] - grid[row, column]) * u
    lower = grid[row + 1, column] + (grid[row + 1, column + 1] - grid[row + 1, column]) * u
    return float(upper + (lower - upper) * v)


@kernel
def paint_contour(pixels: Pixels, frame: Ints, depth: Floats, foam: Floats, style: Ints) -> None:
    """Fill where `depth` is above the level. `style` is the size of a cell, and the colour."""
    cell, color, opacity = style[0], style[1], (style[1] >> 24) / 255.0
    for row in range(depth.shape[0] - 1):
        top = frame[1] + row * cell
        for column in range(depth.shape[1] - 1):
            a, b = depth[row, column], depth[row, column + 1]
            c, d = depth[row + 1, column], depth[row + 1, column + 1]
            if max(a, b, c, d) < 0.5 * LEVEL:
                continue
            left = frame[0] + column * cell
            right, bottom = min(left + cell, frame[2]), min(top + cell, frame[3])
            white = between(foam, row, column, 0.5, 0.5) / (0.25 * (a + b + c + d))
            fill = mix(color, WHITE, unit(white))
            if min(a, b, c, d) > 2 * LEVEL:
                for y in range(top, bottom):
                    for x in range(left, right):
                        if opacity == 1.0:
                            pixels[y, x] = fill | 0xFF000000
                        else:
                            blend(pixels, frame, x, y, fill, opacity)
                continue
            slope = 0.5 * math.sqrt((b + d - a - c) ** 2 + (c + d - a - b) ** 2) / cell + 1e-6
            for y in range(top, bottom):
                for x in range(left, right):
                    u, v = (x + 0.5 - left) / cell, (y + 0.5 - top) / cell
                    above = between(depth, row, column, u, v) - LEVEL
                    inside = above / slope
                    gleam = 0.5 * unit(RIM - inside) * unit(2.0 - 2.0 * above / LEVEL)
                    blend(
                        pixels, frame, x, y, mix(fill, WHITE, gleam), opacity * unit(inside + 0.5)
                    )
