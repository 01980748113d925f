"""Dropped worlds are freed without waiting for the cycle collector to start by itself."""

import gc
import weakref

import numpy as np
import pytest

from carom import Circle, World
from carom.host import core, reclaiming


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(core, "RECLAIMER", reclaiming.Reclaimer())
    monkeypatch.setattr(reclaiming, "ALLOWANCE", 2**20)
    gc.disable()
    yield
    gc.enable()


def crowd(side):
    world = World()
    world.add_bodies(Circle(0.4), np.mgrid[:side, :side].reshape(2, -1).T)
    ball = world.add_body(Circle(1), position=(-5, 0))
    world.on_step(lambda dt: ball.apply_force((world.time, 0)))
    world.step()
    return ball


@pytest.mark.parametrize(("side", "old"), [(40, False), (70, False), (40, True)])
def test_dropped_worlds_do_not_pile_up(side, old):
    tables = []
    for _ in range(8):
        ball = crowd(side)
        tables.append(weakref.ref(ball._core.memory))
        if old:
            gc.collect(1)  # which moves it to the oldest generation
        del ball
        assert sum(table() is not None for table in tables) <= 2


def test_a_handle_keeps_its_world():
    ball = crowd(40)
    world = weakref.ref(ball.world)
    for _ in range(4):
        crowd(40)
    assert ball.world is world()
    ball.world.step()
    assert ball.velocity.y == pytest.approx(-9.81 * 2 / 60)


def test_worlds_in_use_cause_few_collections():
    before = gc.get_stats()[2]["collections"]
    kept = [crowd(15) for _ in range(60)]
    assert gc.get_stats()[2]["collections"] - before < len(kept) / 5
