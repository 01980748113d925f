import math

import pygame
import pytest
from pygame.sprite import Group, collide_circle, collide_mask, spritecollide

from carom import Box, Circle, World
from carom.view import BodySprite, Camera


def plank(world, position, **options):
    """A sprite whose right end is red."""
    picture = pygame.Surface((60, 10))
    picture.fill("white")
    picture.fill("red", (50, 0, 10, 10))
    return BodySprite(world.add_body(Box(60, 10), position=position), picture, **options)


def test_a_sprite_follows_its_body():
    sprite = plank(World.screen(400, 400), (100, 100))
    assert sprite.rect == (70, 95, 60, 10)
    sprite.body.position, sprite.body.angle = (200, 150), math.pi / 2
    assert sprite.rect == (195, 120, 10, 60)
    assert sprite.image.get_at((5, 55)) == pygame.Color("red")  # +x has turned to +y, down
    assert sprite.mask.get_size() == (10, 60)


def test_a_camera_places_turns_and_scales_a_sprite():
    camera = Camera((400, 400), center=(0, 0), scale=2, y_down=False)
    sprite = plank(World(), (10, 20), camera=camera, size=(60, 10))
    sprite.body.angle = math.pi / 2
    assert sprite.rect == (210, 100, 20, 120)
    assert sprite.image.get_at((10, 5)).g < 10  # the red end points up


def test_pygames_collision_tests_see_the_turned_shape():
    world = World.screen(400, 400)
    a, b = plank(world, (100, 100)), plank(world, (115, 85))
    a.body.angle = b.body.angle = math.pi / 4
    assert spritecollide(a, Group(b), False) == [b]
    assert collide_circle(a, b)
    assert not collide_mask(a, b)
    b.body.angle = -math.pi / 4
    assert collide_mask(a, b)


def test_the_radius_of_a_ball_is_its_own():
    body = World().add_body(Circle(7))
    assert BodySprite(body, pygame.Surface((14, 14))).radius == 7


def test_a_group_draws_its_sprites_and_loses_those_of_removed_bodies():
    world, screen = World.screen(200, 200), pygame.Surface((200, 200))
    sprite = plank(world, (100, 100))
    group = Group(sprite)
    group.draw(screen)
    assert screen.get_at((125, 100)) == pygame.Color("red")
    world.remove(sprite.body)
    assert sprite.rect.center == (100, 100)
    group.update()
    assert not sprite.alive()


def test_a_colour_key_stays_clear_in_the_mask():
    picture = pygame.Surface((10, 10))
    picture.fill("white", (0, 0, 5, 10))
    picture.set_colorkey("black")
    assert BodySprite(World().add_body(Circle(5)), picture).mask.count() == 50


def test_assigning_the_rect_says_what_to_do_instead():
    with pytest.raises(AttributeError, match=r"body\.position"):
        plank(World(), (0, 0)).rect = pygame.Rect(0, 0, 1, 1)
