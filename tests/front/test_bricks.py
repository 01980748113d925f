"""The game in `examples/`, played to its end."""

import runpy
from pathlib import Path

import pygame
import pytest


@pytest.fixture(scope="module")
def bricks():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "bricks.py"))


def play(bricks, aim, seconds):
    game = bricks["Game"]()
    while not game.over and game.world.time < seconds:
        game.launch()
        x = game.paddle.position.x
        bricks["steer"](game.paddle, x + min(max(aim(game) - x, -15), 15))
        game.world.advance(1 / 60)
    return game


def test_a_player_who_follows_the_ball_wins_and_catches_stars(bricks):
    game = play(bricks, lambda game: game.ball.position.x + game.world.time * 7 % 60 - 30, 600)
    assert (game.bricks, game.over) == (0, True)
    assert game.lives > 0
    assert game.score > 500


def test_a_player_who_hides_in_a_corner_loses(bricks):
    game = play(bricks, lambda game: 0, 120)
    assert (game.lives, game.ball) == (0, None)
    pygame.font.init()
    screen = pygame.Surface((800, 600))
    game.paint(screen, pygame.font.Font(None, 32))
    assert pygame.surfarray.array3d(screen)[300:500, 370:390].max() == 255  # the message
