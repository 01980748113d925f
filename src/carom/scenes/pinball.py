"""A pinball table: flippers on motors, and bumpers that give back more than they get.

Left and Right work the flippers, and so does a click on either side.
"""

import math

import pygame

from carom import Capsule, Chain, Circle, Filter, Hinge, Hit, Look, Material, Polygon, Vec2, World
from carom.view import Camera

LANE = Vec2(4.95, 1)  # where a ball is served from
SERVE_SPEED = 18.2
FLIP_SPEED, FLIP_ANGLE = 16, 0.95
RAIL, DARK, LIT = Look(color="#7d8eb4"), Look(color="#ff6368"), Look(color="#fff0b8")
APART = Filter(group=-1)  # a flipper overlaps the slope that leads to it
PREVIEW = 2.6


def build() -> World:
    world = World(gravity=(0, -11))
    arch = [Vec2(0.45, 12) + Vec2.from_angle(math.pi * i / 48, length=4.95) for i in range(49)]
    outline = Chain([(5.4, 0), *arch, (-4.5, 9.4), (-3.9, 8.2), (-4.5, 7.4), (-4.5, 0)])
    field = Polygon(outline.points, filter=Filter(mask=0))  # only to be seen
    world.add_body(field, kind="static", look=Look(color="#252c52"))
    divider = Capsule((4.5, 0), (4.5, 11.5), 0.06)
    gate = Chain([(4.5, 11.5), (5.4, 12.3)], one_way=(-1, 1))  # lets a ball out, but not back
    table = world.add_body(outline, divider, gate, kind="static", look=RAIL, name="table")
    table.data = (0, 0)  # the score and the best; kept in the world, so that they rewind

    kick = Material(restitution=1.25, friction=0)
    for x, y in (-1.7, 12.4), (1.7, 12.4), (0, 10.2), (0, 14.4):
        world.add_body(Circle(0.75), kind="static", position=(x, y), material=kick, name="bumper")
    for side in -1, 1:
        slope = Capsule((4.45 * side, 4.15), (2.05 * side, 2.55), 0.12, filter=APART)
        world.add_body(slope, kind="static", look=RAIL)
        wedge = Polygon([(3.3 * side, 6.9), (3.3 * side, 4.8), (2.2 * side, 4.05)])
        world.add_body(wedge, kind="static", material=kick, name="bumper")
        add_flipper(world, side)

    steel, trail = Material(restitution=0.3, friction=0.05), Look(color="white", trail=0.5)
    ball = world.add_body(Circle(0.3), position=LANE, material=steel, look=trail, max_speed=26)
    ball.velocity = (0, SERVE_SPEED)

    @ball.on_hit
    def score(hit: Hit) -> None:
        if hit.b.name == "bumper":
            hit.b.data = world.time + 0.12  # lit until then
            points, best = table.data
            table.data = points + 10, max(best, points + 10)

    @world.on_step
    def tend(dt: float) -> None:
        for body in world.bodies:
            if body.name == "bumper":
                look = LIT if world.time < (body.data or 0) else DARK
                if body.look != look:
                    body.look = look
        if not ball.removed and ball.position.y < 0:
            ball.position, ball.velocity = LANE, (0, SERVE_SPEED + math.sin(7 * world.time))
            table.data = 0, table.data[1]

    return world


def add_flipper(world: World, side: int) -> None:
    pivot, name = Vec2(1.95 * side, 2.35), "left" if side < 0 else "right"
    bat = Capsule((0, 0), (-1.25 * side, -0.68), 0.2, filter=APART)
    look, rubber = Look(color="#ffcb47"), Material(density=8, restitution=0.2)
    flipper = world.add_body(bat, position=pivot, material=rubber, look=look, name=name)
    limits = (0, FLIP_ANGLE) if side < 0 else (-FLIP_ANGLE, 0)
    motor = side * FLIP_SPEED
    world.add(Hinge(flipper, None, pivot, limits=limits, motor_speed=motor, max_torque=4000))


def flip(world: World, name: str, up: bool) -> None:
    for joint in world.joints:
        if isinstance(joint, Hinge) and joint.a.name == name:
            joint.motor_speed = FLIP_SPEED if up == (name == "left") else -FLIP_SPEED


def on_key(world: World, key: str) -> bool:
    flip(world, key, up=True)
    return key in ("left", "right")


def on_key_up(world: World, key: str) -> None:
    flip(world, key, up=False)


def on_hold(world: World, point: Vec2 | None) -> None:
    flip(world, "left", up=point is not None and point.x < 0)
    flip(world, "right", up=point is not None and point.x >= 0)


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    font = pygame.font.Font(None, round(min(max(camera.scale, 8), 200)))
    for table in world.bodies:
        if table.name == "table":
            points, best = table.data
            for text, y in (f"{points}", 7.8), (f"best {best}", 6.9):
                label = font.render(text, True, "#929db6")
                surface.blit(label, label.get_rect(center=camera.to_screen((0, y))))
