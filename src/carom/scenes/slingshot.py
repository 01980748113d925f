"""A slingshot, and two towers to knock down.

Drag back from anywhere and let go. The dots show where the stone will fly. Burst the green balls.
"""

import pygame

from carom import Body, Box, Capsule, Circle, Filter, Hit, Look, Material, Polygon, Vec2, World
from carom.view import Camera

SLING, LONGEST_PULL, POWER = Vec2(-9, 2.6), 2.2, 8.5  # speed for each metre of pull
WOOD, STONE = Material(density=18, friction=0.7), Material(density=180, restitution=0.25)
HILLS = (-9, 3.4), (-3.5, 5), (1.5, 2.6)  # where, and how high
TIMBER, GREEN = Look(color="#d9a05b"), Look(color="#3edba4")


def build() -> World:
    world = World()
    world.add_body(Box(1000, 40), kind="static", position=(0, -20), look=Look(color="#27493f"))
    ghost = Filter(mask=0)
    fork = [Capsule((0, -1), end, 0.1, filter=ghost) for end in ((0, -2.6), (-0.4, 0), (0.4, 0))]
    world.add_body(*fork, kind="static", position=SLING, look=Look(color="#8a5a33"))
    hills = [Polygon([(x - w, 0), (x + w, 0), (x, w)], filter=ghost) for x, w in HILLS]
    world.add_body(*hills, kind="static", look=Look(color="#1f2a3d"))
    add_tower(world, 3, floors=2)
    add_tower(world, 7.5, floors=4)
    load_stone(world)

    @world.on_hit
    def burst(hit: Hit) -> None:
        for body in hit.a, hit.b:
            if body.name == "target" and hit.speed > 3 and not body.removed:
                world.remove(body)

    return world


def add_tower(world: World, x: float, floors: int) -> None:
    for y in (2.1 * floor for floor in range(floors)):
        posts = [(x - 1, y + 0.9), (x + 1, y + 0.9)]
        world.add_bodies(Box(0.3, 1.8), posts, material=WOOD, look=TIMBER)
        world.add_body(Box(2.7, 0.3), position=(x, y + 1.95), material=WOOD, look=TIMBER)
        world.add_body(Circle(0.4), position=(x, y + 0.4), mass=15, look=GREEN, name="target")


def load_stone(world: World) -> Body:
    """The stone in the sling, which is static until it is let go."""
    for body in world.bodies:
        if body.name == "loaded":
            return body
    look = Look(color="#ff6368", trail=1.5)
    return world.add_body(
        Circle(0.35), kind="static", position=SLING, material=STONE, look=look, name="loaded"
    )


def on_click(world: World, point: Vec2) -> None:
    load_stone(world).data = tuple(point)  # where the drag began


def on_hold(world: World, point: Vec2 | None) -> None:
    stone = load_stone(world)
    if point is not None:
        stone.position = SLING + (point - (stone.data or SLING)).limited(LONGEST_PULL)
    elif (pull := SLING - stone.position).length > 0.3:
        stone.kind, stone.name, stone.angular_damping = "dynamic", "stone", 2
        stone.velocity = POWER * pull
    else:
        stone.position = SLING


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    loaded = [body.position for body in world.bodies if body.name == "loaded"]
    pouch = loaded[0] if loaded else SLING
    if pouch != SLING or not loaded:
        for prong in SLING - Vec2(0.4, 0), SLING + Vec2(0.4, 0):
            pygame.draw.aaline(surface, "tan", camera.to_screen(prong), camera.to_screen(pouch))
    if pouch != SLING:
        for time in (0.06 * i for i in range(1, 16)):  # flight is exact, so the textbook arc fits
            point = pouch + POWER * (SLING - pouch) * time + world.gravity * time**2 / 2
            pygame.draw.aacircle(surface, "white", camera.to_screen(point), 2)
