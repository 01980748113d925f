"""Four ways to ask whether two sprites touch: rectangles, circles, pixels and outlines.

Drag the star or the moon in any quarter, and see which tests are fooled.
"""

import math
from functools import cache, lru_cache
from itertools import product

import pygame

import carom
from carom import Body, Filter, Look, Material, Polygon, Vec2, World, overlap
from carom.view import BodySprite, Camera

SIZE = 120  # of each picture, in pixels
QUARTERS = {
    "Rectangles": Vec2(-200, -160),
    "Circles": Vec2(200, -160),
    "Pixel masks": Vec2(-200, 160),
    "Outlines": Vec2(200, 160),
}
PREVIEW = 0.2


@cache
def picture(name: str) -> pygame.Surface:
    large, middle = pygame.Surface((480, 480), pygame.SRCALPHA), Vec2(240, 240)
    if name == "star":
        spokes = [Vec2.from_angle(math.tau * i / 10, length=(236, 90)[i % 2]) for i in range(10)]
        pygame.draw.polygon(large, "#ffcb47", [middle + spoke for spoke in spokes])
    else:
        pygame.draw.circle(large, "#40c4ff", middle, 236)
        pygame.draw.circle(large, (64, 196, 255, 0), middle - (110, 0), 215)
    return pygame.transform.smoothscale(large, (SIZE, SIZE))


def build() -> World:
    world = World(gravity=(0, 0), units_per_meter=100, y_down=True)
    world.add_walls((-400, -320), (400, 320))
    for name, offset, spin in ("star", (-48, 18), 0.4), ("moon", (42, 18), 0):
        ghost = Filter(mask=0)  # they pass through each other
        shapes = carom.trace(picture(name), filter=ghost, material=Material(density=1e-4))
        look = Look(image=picture(name))
        for test, middle in QUARTERS.items():
            body = world.add_body(
                *shapes, position=middle + offset, look=look, name=name, data=test
            )
            body.center_of_mass, body.angular_velocity = body.position, spin
    return world


@lru_cache(maxsize=8)
def sprite_of(body: Body, camera: Camera) -> BodySprite:
    return BodySprite(body, picture(body.name), camera=camera, size=(SIZE, SIZE))


def touching(test: str, a: BodySprite, b: BodySprite) -> bool:
    if test == "Rectangles":
        return pygame.sprite.collide_rect(a, b)
    if test == "Circles":
        return pygame.sprite.collide_circle(a, b)
    if test == "Pixel masks":
        return pygame.sprite.collide_mask(a, b) is not None
    return any(
        overlap(one, a.body.position, other, b.body.position, a.body.angle, b.body.angle)
        for one, other in product(a.body.shapes, b.body.shapes)
    )


def on_hold(world: World, point: Vec2 | None) -> None:
    sprites = [body for body in world.bodies if body.data in QUARTERS]
    if point is None or not sprites:
        return
    held = min(sprites, key=lambda body: (body.position - point).length)
    x, y = point - QUARTERS[held.data]
    for body in sprites:
        if body.name == held.name:
            body.position = QUARTERS[body.data] + (min(max(x, -140), 140), min(max(y, -90), 100))


def on_draw(world: World, surface: pygame.Surface, camera: Camera) -> None:
    if camera.scale > 8:  # zoomed that far in, the masks would be enormous
        return
    font = pygame.font.Font(None, max(round(34 * camera.scale), 8))
    for test, middle in QUARTERS.items():
        pair = [sprite_of(body, camera) for body in world.bodies if body.data == test]
        hit = len(pair) == 2 and touching(test, *pair)
        color = "#ff6368" if hit else "#3edba4"
        label = font.render(f"{test}: {'hit' if hit else 'clear'}", True, color)
        surface.blit(label, label.get_rect(center=camera.to_screen(middle - (0, 115))))
        for sprite in pair:
            if test == "Rectangles":
                pygame.draw.rect(surface, color, sprite.rect, 2)
            elif test == "Circles":
                pygame.draw.aacircle(surface, color, sprite.rect.center, sprite.radius, 2)
            elif test == "Pixel masks":
                surface.blit(sprite.mask.to_surface(setcolor=color, unsetcolor=None), sprite.rect)
            else:
                for shape in sprite.body.shapes:
                    if isinstance(shape, Polygon):
                        corners = [
                            camera.to_screen(sprite.body.to_world(v)) for v in shape.vertices
                        ]
                        pygame.draw.lines(surface, color, True, corners, 2)
