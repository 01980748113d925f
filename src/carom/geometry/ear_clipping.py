"""The constrained Delaunay triangles of a small, simple outline, with no wait for shapely to load.

Ears are clipped until one triangle is left (Meisters, 1975), and then each diagonal that breaks
Delaunay's condition is flipped (Lawson, 1977). Outlines that touch themselves, or nearly do, are
left to `triangulation`, which also says what is wrong with one that crosses.
"""

from math import atan2, pi

from carom.geometry.rings import Ring, min_height
from carom.geometry.vec2 import Vec2

MAX_CORNERS = 64
"""The work here grows with the square of the corners, and shapely's does not."""
_CLEARANCE = 1000
"""In tolerances: how far apart two sides must be for rounding to play no part."""
_COCIRCULAR = 1e-9
"""In radians. Within this, either diagonal will do, and rounding could flip one for ever."""


def triangles(ring: Ring, tolerance: float) -> list[Ring] | None:
    """Those of a positively wound ring, wound likewise. None if it is not small and simple."""
    if len(ring) > MAX_CORNERS or not _is_simple(ring, _CLEARANCE * tolerance):
        return None
    ears = _ears(ring, tolerance)
    return ears and _flipped(ears, tolerance)


def _is_beside(a: Vec2, b: Vec2, c: Vec2, d: Vec2, gap: float) -> bool:
    """Whether c and d are both clear of the line through a and b, on one side of it."""
    heights = min_height(a, b, c), min_height(a, b, d)
    return min(heights) > gap or max(heights) < -gap


def _is_simple(ring: Ring, gap: float) -> bool:
    """Whether all sides but neighbours are sure to be `gap` apart. It sweeps them along x."""
    sides = sorted((min(ring[i - 1], b), max(ring[i - 1], b), i) for i, b in enumerate(ring))
    for done, (a, b, i) in enumerate(sides, 1):
        low, high = min(a.y, b.y) - gap, max(a.y, b.y) + gap
        for c, d, j in sides[done:]:
            if c.x > b.x + gap:
                break
            if abs(i - j) in (1, len(ring) - 1) or min(c.y, d.y) > high or max(c.y, d.y) < low:
                continue
            if not (_is_beside(a, b, c, d, gap) or _is_beside(c, d, a, b, gap)):
                return False
    return True


def _ears(ring: Ring, tolerance: float) -> list[Ring] | None:
    """None if rounding leaves no ear to clip."""
    ears: list[Ring] = []
    left, tried = list(ring), 0
    # If any corner lies in a would-be ear, a reflex one does.
    reflex = [
        b for i, b in enumerate(ring, 1) if min_height(ring[i - 2], b, ring[i % len(ring)]) < 0
    ]
    while len(left) > 2:
        ear = a, b, c = left[-1], left[0], left[1]
        is_ear = min_height(a, b, c) > tolerance and not any(
            min_height(c, a, point) >= -tolerance
            and min_height(a, b, point) >= -tolerance
            and min_height(b, c, point) >= -tolerance
            and point not in ear
            for point in reflex
        )
        tried = 0 if is_ear else tried + 1
        if is_ear:
            ears.append(ear)
            del left[0]
        elif tried == len(left):
            return None
        left.append(left.pop(0))
    return ears


def _angle(a: Vec2, b: Vec2, apex: Vec2) -> float:
    """That of a positively wound triangle, opposite its side from a to b."""
    ax, ay, bx, by = a.x - apex.x, a.y - apex.y, b.x - apex.x, b.y - apex.y
    return atan2(ax * by - ay * bx, ax * bx + ay * by)


def _flipped(ears: list[Ring], tolerance: float) -> list[Ring]:
    apex = {(ear[i - 2], ear[i - 1]): ear[i] for ear in ears for i in range(3)}  # by directed side
    suspects = [(a, b) for a, b in apex if a < b]
    while suspects:
        a, b = suspects.pop()
        if (a, b) not in apex or (b, a) not in apex:
            continue
        c, d = apex[a, b], apex[b, a]
        if _angle(a, b, c) + _angle(b, a, d) > pi + _COCIRCULAR and (
            min(min_height(a, d, c), min_height(b, c, d)) > tolerance
        ):
            del apex[a, b], apex[b, a]
            for new in (a, d, c), (b, c, d):
                apex.update({(new[i - 2], new[i - 1]): new[i] for i in range(3)})
            suspects += (a, d), (d, b), (b, c), (c, a)
    return [(a, b, c) for (a, b), c in apex.items() if a < b and a < c]
