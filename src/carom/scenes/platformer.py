"""A small platform game, with slopes, stairs, lifts, crates and coins.

Left and Right walk, Up or Space jumps, and Down drops through a thin platform.
"""

import math

from carom import Body, Box, Character, Circle, Filter, Look, Material, Polygon, Touch, World

PREVIEW = 2.2
PACE, LEAP = 5, 12
WOOD = Material(density=40)
STAIRS = [(9 + 0.5 * (i // 2), 1 + 0.3 * ((i + 1) // 2)) for i in range(10)]
GROUND = [(0, 1), (3, 1), (5, 2), (6, 2), (8, 1), *STAIRS, (13, 2.5), (13, 1), (24, 1)]
LEDGES = [(11.5, 4.7), (7.5, 6.2), (3, 7.7), (17.5, 9.5)]
COIN = (Circle(0.3, sensor=True), Circle(0.2, filter=Filter(mask=0)))  # a halo, and a face
COINS = [(5.5, 2.8), (12, 3.3), (18.5, 1.8), *((x, y + 0.8) for x, y in LEDGES)]


def build() -> World:
    world = World(gravity=(0, -28))  # games fall faster than life
    world.add_walls((0, 0), (24, 13))
    world.add_body(Polygon([*GROUND, (24, 0), (0, 0)]), kind="static", look=Look(color="#3f7d4e"))
    for top in LEDGES:
        add_ledge(world, top, "static", "#b98b56")
    add_lifts(world)
    for position in ((15.5, 1.5), (16.7, 1.5), (16.1, 2.5)):
        world.add_body(Box(1, 1), position=position, material=WOOD, look=Look(color="#c9733a"))
    for position in COINS:
        world.add_body(
            *COIN, position=position, kind="static", look=Look(color="gold"), name="coin"
        )

    blue = Look(color="deepskyblue")
    hero = world.add(Character((1, 1.7), (0.7, 1.4), mass=40, look=blue, name="hero"))
    hero.walk(PACE)

    def collect(touch: Touch) -> None:
        if touch.b.name == "coin":
            world.remove(touch.b)

    hero.body.on_begin(collect)
    return world


def add_ledge(world: World, top: tuple[float, float], kind: str, color: str) -> Body:
    plank = Box(2.6, 0.2, (0, -0.1), one_way=(0, 1))
    return world.add_body(plank, position=top, kind=kind, look=Look(color=color))


def add_lifts(world: World) -> None:
    lift = add_ledge(world, (22, 1.1), "kinematic", "#9aa7c7")
    ferry = add_ledge(world, (13.5, 9.5), "kinematic", "#9aa7c7")

    def steer(dt: float) -> None:
        swing = 1 - math.cos(0.7 * (world.time + dt))
        for body, goal in ((lift, (22, 1.1 + 4.2 * swing)), (ferry, (13.5 - 3.5 * swing, 9.5))):
            if not body.removed:
                body.move_to(goal)

    world.on_step(steer)


def on_key(world: World, key: str) -> bool:
    for hero in world.characters:
        if key in ("left", "right"):
            hero.walk(PACE if key == "right" else -PACE)
        elif key in ("up", "space"):
            hero.jump(LEAP)
        elif key == "down":
            hero.drop_through()
    return key in ("left", "right", "up", "space", "down")


def on_key_up(world: World, key: str) -> None:
    for hero in world.characters:
        if key == ("right" if hero.speed > 0 else "left"):
            hero.walk(0)
