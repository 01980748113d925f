"""The destructible terrain in `examples/`, and how changes in play are drawn."""

import runpy
from pathlib import Path

import pygame
import pytest

from carom import Box, Hinge, Look, Polygon, Weld, World, Worlds
from carom.view import BodySprite, Camera, draw


def test_shells_and_sticky_bombs_make_craters():
    game = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "artillery.py"))["Game"]()

    def lost_in(seconds):
        before = sum(shape.area for shape in game.ground.shapes)
        for _ in range(60 * seconds):
            game.world.step()
        return before - sum(shape.area for shape in game.ground.shapes)

    game.fire(game.gunner.position + (100, -100))  # noqa: RUF005
    assert 2000 < lost_in(2) < 4500  # about half a disc
    game.fire(game.gunner.position + (70, -70), sticky=True)  # noqa: RUF005
    assert lost_in(1) == 0
    assert [(type(joint), joint.b) for joint in game.world.joints] == [(Weld, game.ground)]
    assert 1000 < lost_in(2) < 4500
    assert game.world.joints == ()
    pygame.font.init()
    game.paint(pygame.Surface((1200, 600)), pygame.font.Font(None, 32))


def painted(world, **options):
    surface = pygame.Surface((200, 200))
    draw(world, surface, Camera((200, 200), center=(0, 0), scale=20), **options)
    return pygame.surfarray.array3d(surface).max(axis=2) > 60


@pytest.mark.parametrize("vertices", [[(0, 0), (3, 0), (0, 2)], [(0, 0), (3, 0), (1, 1), (0, 3)]])
def test_a_rounded_polygon_is_drawn_at_its_full_size(vertices):
    world, shape = World(), Polygon(vertices, radius=1)
    world.add_body(shape, look=Look(color="#787878"), kind="static")
    assert painted(world).sum() / 20**2 == pytest.approx(shape.area, rel=0.06)  # and its rim


def test_what_is_disabled_is_not_drawn():
    world = World()
    body = world.add_body(Box(2, 2), velocity=(5, 0), look=Look(trail=1))
    world.add(Hinge(body, None, (0, 3)))
    sprite = BodySprite(body, pygame.Surface((4, 4)))
    before = painted(world)
    body.enabled = False
    assert not painted(world, debug=("shapes", "joints", "velocities", "contacts")).any()
    assert sprite.image.get_size() == (0, 0)
    assert (
        not Worlds(world, 1)
        .render((9, 9), Camera((9, 9), center=(0, 0), scale=2), background="black")
        .any()
    )
    body.enabled = True
    assert before.any()
    assert (painted(world) == before).all()
    assert sprite.image.get_size() == (4, 4)
