"""Kernels that paint thousands of antialiased primitives in one call.

A pixel is covered in proportion to its signed distance from the primitive's edge, so slow motion
is smooth to a fraction of a pixel. Coordinates are in pixels, and pixel (x, y) has its centre
at (x + 0.5, y + 0.5). Colours are 0xAARRGGBB; red and blue may be swapped throughout.

`frame` holds the left, top, right and bottom of the area that may be painted, then the alpha
bits to assume of a surface that stores none. Every loop takes its range from `span`, so no
coordinate, however wild, reaches outside that area.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.view.compiling import helper, kernel

Pixels = NDArray[np.uint32]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Single = Any  # a float32; NumPy's stubs cannot follow it through min and max
f32: Any = np.float32
i32: Any = np.int32

WHITE = 0xFFFFFF
RIM = 1.25  # width in pixels of a polygon's bright edge
RIM_LIGHT = 0.22  # how much white is in it


@helper
def span(low: float, high: float, first: int, last: int) -> tuple[int, int]:
    """The pixels within [first, last) that have centres between low and high; none for NaN."""
    if not (low < last and high > first and low <= high):
        return first, first
    return int(max(low + 0.5, first)), int(min(high + 0.5, last))


@helper
def unit(value: float) -> float:
    """Clamp to [0, 1]."""
    return min(max(value, 0.0), 1.0)


@helper
def mix(a: int, b: int, share: float) -> int:
    """The colour `share` of the way from a to b, without alpha. Red and blue go in one product."""
    weight = int(share * 256.0)
    red_blue = (a & 0xFF00FF) * (256 - weight) + (b & 0xFF00FF) * weight
    green = (a & 0xFF00) * (256 - weight) + (b & 0xFF00) * weight
    return ((red_blue & 0xFF00FF00) | (green & 0xFF0000)) >> 8


@helper
def blend(pixels: Pixels, frame: Ints, x: int, y: int, color: int, cover: float) -> None:
    """Lay `color` over one pixel with opacity `cover`."""
    below = pixels[y, x] | frame[4]
    if below >> 24 == 255:
        pixels[y, x] = mix(below, color, cover) | 0xFF000000
    elif cover > 0.0:
        alpha = cover + (below >> 24) / 255.0 * (1.0 - cover)
        pixels[y, x] = mix(below, color, cover / alpha) | int(alpha * 255.0 + 0.5) << 24


@helper
def shade(u: Single, v: Single, radius: Single, spin: tuple[Single, ...]) -> tuple[Single, ...]:
    """At (u, v) on a unit ball: how much of the pixel is covered, its colour's share, white's.

    `spin` is the cosine and sine of the ball's angle, and the strength of its stripe.
    """
    zero, one, (cos, sin, stripe) = f32(0), f32(1), spin
    depth = one - u * u - v * v  # near the edge, twice the distance from it
    cover = min(max(f32(0.5) * (depth * radius + one), zero), one)
    w = np.sqrt(max(depth, zero))
    across = abs(v * cos - u * sin + f32(0.28) * w - f32(0.14))  # bowed, as on a sphere
    band = stripe * min(max((f32(0.17) - across) * radius + f32(0.5), zero), one)
    light = min(max(f32(0.76) * w - f32(0.39) * u - f32(0.52) * v, zero), one)
    gleam = max(f32(8) * light - f32(7), zero)
    gleam = f32(0.55) * gleam * gleam * gleam
    lit = (f32(0.52) + f32(0.48) * light) * (one - gleam)
    return cover, lit * (one - band), lit * band + gleam


@helper
def channels(color: int) -> tuple[Single, ...]:
    """Alpha, red, green and blue, from 0 to 255."""
    bits = i32(color)
    alpha, red = f32(i32(bits >> 24 & 255)), f32(i32(bits >> 16 & 255))
    return alpha, red, f32(i32(bits >> 8 & 255)), f32(i32(bits & 255))


@kernel
def paint_balls(pixels: Pixels, frame: Ints, balls: Floats, colors: Ints) -> None:
    """Spheres lit from the upper left. Rows are x, y, radius, angle and the stripe's strength.

    The loop along a row is in 32 bits, has no branch and is padded to whole vectors, so that
    the compiler paints eight pixels at a time.
    """
    assumed_alpha, last_column = frame[4], frame[2]
    for i in range(len(balls)):
        cx, cy, radius = balls[i, 0], balls[i, 1], max(balls[i, 2], 0.6)
        opacity, red, green, blue = channels(colors[i])
        left, right = span(cx - radius - 0.5, cx + radius + 0.5, frame[0], frame[2])
        top, bottom = span(cy - radius - 0.5, cy + radius + 0.5, frame[1], frame[3])
        if opacity == 0 or left == right:
            continue
        right = min(left + (right - left + 7 & ~7), last_column)
        stripe = balls[i, 4] * unit(radius / 3.0 - 1.0)  # on tiny balls it would only flicker
        angle = balls[i, 3] if stripe > 0.0 else 0.0
        spin = f32(math.cos(angle)), f32(math.sin(angle)), f32(stripe)
        first_u, pixel = f32((left + 0.5 - cx) / radius), f32(1.0 / radius)
        for y in range(top, bottom):
            row, v = pixels[y, left:right], f32(y + 0.5 - cy) * pixel
            for x in range(len(row)):
                cover, own, white = shade(first_u + f32(i32(x)) * pixel, v, f32(radius), spin)
                below = channels(row[x] | assumed_alpha)
                alpha = cover * opacity + below[0] * (f32(1) - cover * opacity * f32(1 / 255))
                share = cover * opacity / max(alpha, f32(1e-6))
                own, white, kept = own * share, f32(255) * white * share + f32(0.5), f32(1) - share
                row[x] = (
                    i32(alpha + f32(0.5)) << 24
                    | i32(below[1] * kept + red * own + white) << 16
                    | i32(below[2] * kept + green * own + white) << 8
                    | i32(below[3] * kept + blue * own + white)
                )


@kernel
def paint_lines(pixels: Pixels, frame: Ints, lines: Floats, colors: Ints) -> None:
    """Flat strokes with round ends. Rows are start x, y, end x, y and radius."""
    for i in range(len(lines)):
        ax, ay, reach = lines[i, 0], lines[i, 1], lines[i, 4] + 0.5
        dx, dy = lines[i, 2] - ax, lines[i, 3] - ay
        color, opacity = colors[i], (colors[i] >> 24) / 255.0
        shrink = 1.0 / max(dx * dx + dy * dy, 1e-12)
        top, bottom = span(ay + min(dy, 0.0) - reach, ay + max(dy, 0.0) + reach, frame[1], frame[3])
        for y in range(top, bottom):
            v = y + 0.5 - ay
            start, end = 0.0, dx  # the stretch of the line that comes within reach of this row
            if abs(dy) > 1e-6:
                start, end = dx * unit((v - reach) / dy), dx * unit((v + reach) / dy)
            low, high = ax + min(start, end) - reach, ax + max(start, end) + reach
            left, right = span(low, high, frame[0], frame[2])
            for x in range(left, right):
                u = x + 0.5 - ax
                along = unit((u * dx + v * dy) * shrink)
                distance = math.sqrt((u - along * dx) ** 2 + (v - along * dy) ** 2)
                blend(pixels, frame, x, y, color, opacity * unit(reach - distance))


@helper
def row_within(edges: Floats, first: int, last: int, y: float, gap: float) -> tuple[float, float]:
    """The range of x in which row y is less than `gap` outside every edge."""
    low, high = -math.inf, math.inf
    for k in range(first, last):
        room = gap - (y - edges[k, 1]) * edges[k, 3]
        if edges[k, 2] > 1e-9:
            high = min(high, edges[k, 0] + room / edges[k, 2])
        elif edges[k, 2] < -1e-9:
            low = max(low, edges[k, 0] + room / edges[k, 2])
        elif room < 0.0:
            return math.inf, -math.inf
    return low, high


@kernel
def paint_polygons(pixels: Pixels, frame: Ints, edges: Floats, ends: Ints, colors: Ints) -> None:
    """Convex polygons with a bright rim; polygon i has the edges up to row `ends[i]`.

    Rows are the x, y of an edge's start, its outward normal, and 1 if it is bare: cut sharply
    and with no rim, as the pieces of a concave shape are.
    """
    last = 0
    for i in range(len(ends)):
        first, last = last, ends[i]
        opacity = (colors[i] >> 24) / 255.0
        if opacity == 0.0:
            continue
        fill, rim = mix(colors[i], 0, 0.14), mix(colors[i], WHITE, RIM_LIGHT)
        x0, y0, x1, y1 = math.inf, math.inf, -math.inf, -math.inf
        for k in range(first, last):
            x0, x1 = min(x0, edges[k, 0]), max(x1, edges[k, 0])
            y0, y1 = min(y0, edges[k, 1]), max(y1, edges[k, 1])
        top, bottom = span(y0 - 0.5, y1 + 0.5, frame[1], frame[3])
        for y in range(top, bottom):
            low, high = row_within(edges, first, last, y + 0.5, 0.5)
            left, right = span(max(low, x0 - 0.5), min(high, x1 + 0.5), frame[0], frame[2])
            deep_from, deep_to = row_within(edges, first, last, y + 0.5, -RIM - 0.5)
            for x in range(left, right):
                if deep_from < x + 0.5 < deep_to:
                    if opacity == 1.0:
                        pixels[y, x] = fill | 0xFF000000
                    else:
                        blend(pixels, frame, x, y, fill, opacity)
                    continue
                outside = -1e9
                for k in range(first, last):
                    u, v = x + 0.5 - edges[k, 0], y + 0.5 - edges[k, 1]
                    distance = u * edges[k, 2] + v * edges[k, 3]
                    if edges[k, 4] == 0.0:
                        outside = max(outside, distance)
                    elif distance > 1e-6:
                        outside = 1.0
                paint = mix(fill, rim, unit(outside + RIM + 0.5))
                blend(pixels, frame, x, y, paint, opacity * unit(0.5 - outside))


@kernel
def paint_pictures(pixels: Pixels, frame: Ints, places: Floats, texture: Pixels) -> None:
    """Copies of a texture whose outermost texels are clear, sampled bilinearly.

    Rows are the x, y of its top left corner, of its top edge and of its left edge, as vectors.
    """
    height, width = texture.shape
    for i in range(len(places)):
        ox, oy = places[i, 0], places[i, 1]
        ax, ay, bx, by = places[i, 2], places[i, 3], places[i, 4], places[i, 5]
        area = ax * by - ay * bx
        if not abs(area) > 1e-9:
            continue
        low, high = min(ax, 0.0) + min(bx, 0.0), max(ax, 0.0) + max(bx, 0.0)
        left, right = span(ox + low, ox + high, frame[0], frame[2])
        low, high = min(ay, 0.0) + min(by, 0.0), max(ay, 0.0) + max(by, 0.0)
        top, bottom = span(oy + low, oy + high, frame[1], frame[3])
        columns, rows = width / area, height / area
        for y in range(top, bottom):
            for x in range(left, right):
                dx, dy = x + 0.5 - ox, y + 0.5 - oy
                u = (dx * by - dy * bx) * columns - 0.5
                v = (dy * ax - dx * ay) * rows - 0.5
                if not (0.0 <= u < width - 1 and 0.0 <= v < height - 1):
                    continue
                column, row = int(u), int(v)
                color, cover = 0, 0.0
                for corner in range(4):
                    across, down = corner & 1, corner >> 1
                    texel = int(texture[row + down, column + across])
                    weight = abs(1 - across - u + column) * abs(1 - down - v + row) * (texel >> 24)
                    if weight > 0.0:  # by opacity too, so that clear texels leave no dark fringe
                        cover += weight
                        color = mix(color, texel, weight / cover)
                blend(pixels, frame, x, y, color, unit(cover / 254.9))
