"""A pyramid of 820 boxes that stands until you knock it down.

Drag to throw a ball at it.
"""

import colorsys

from carom import Box, Look, World

BASE, SIDE = 40, 0.5


def build() -> World:
    world = World()
    world.add_body(Box(1000, 40), kind="static", position=(0, -20))
    for row in range(BASE):
        count = BASE - row
        positions = [(SIDE * (i - (count - 1) / 2), SIDE * (row + 0.5)) for i in range(count)]
        hue = (0.93 + 0.22 * row / BASE) % 1
        color = [round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.68, 1)]
        world.add_bodies(Box(SIDE, SIDE), positions, look=Look(color=color))
    return world
