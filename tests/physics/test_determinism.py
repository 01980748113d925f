"""The same calls give the same bits, also across copies, rewinds and frame rates."""

import copy
import os
import pickle
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, Lab, cases, seeds

from carom import RemovedError

COPIERS = {"pickle": lambda world: pickle.loads(pickle.dumps(world)), "deepcopy": copy.deepcopy}


def pile(lab, seed=0):
    """Mixed shapes tumbling onto a paddle wheel and a sensor, and a box that can doze apart."""
    rig = lab.room(6, 6)
    rig.scatter(30, 6, 6, seed, restitution=0.4)
    rig.box((1, 0.5), (0.8, 0.1), kind="kinematic", angular_velocity=2)
    rig.add(lab.circle(1, sensor=True), at=(4, 1), kind="static")
    rig.box((500, -0.5), kind="static")
    rig.box((500, 0.5))
    return rig


def bits(world):
    group = world.bodies
    arrays = group.positions, group.velocities, group.angles, group.angular_velocities
    digest = sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
    return digest, world.time, [body.asleep for body in group]


def future(world, steps=300):
    """The events of the coming steps, and the state after them."""
    events = []
    for _ in range(steps):
        world.step()
        now = world.events
        events.append((len(now.began), len(now.ended), [hit.impulse for hit in now.hits]))
    return events, bits(world)


def meddle(rig):
    """Remove some bodies and add more, so that slots are reused and tables grow."""
    removed = list(rig.world.bodies.dynamic)[:20:3]
    for body in removed:
        rig.world.remove(body)
    added = [rig.ball((0.3 + 0.25 * (i % 20), 5.7 - i // 20 * 0.25), 0.1).body for i in range(60)]
    return removed, added


@cases(2)
@given(seeds)
def test_two_worlds_given_the_same_calls_agree(lab, seed):
    assert future(pile(lab, seed).world, 120) == future(pile(lab, seed).world, 120)


def fingerprint():
    return future(pile(Lab(pixels=False, sleep=True)).world, 120)[1][0]


def test_another_process_gets_the_same_bits():
    expected = fingerprint()
    paths = os.pathsep.join([str(Path(__file__).parent), *map(os.path.abspath, sys.path)])
    result = subprocess.run(
        [sys.executable, "-c", "import test_determinism as t; print(t.fingerprint())"],
        env={**os.environ, "PYTHONPATH": paths, "PYTHONHASHSEED": "12345"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout.strip() == expected


def test_watching_a_world_does_not_change_it(lab):
    watched, alone = pile(lab), pile(lab)
    watched.log()
    for _ in range(120):
        watched.world.snapshot()
        watched.world.step(0)
        watched.world.advance(0)
        watched.world.step()
        alone.world.step()
    assert bits(watched.world) == bits(alone.world)


@cases(2)
@given(seeds, st.integers(0, 200))
def test_restored_pile_repeats_its_future(lab, seed, steps):
    rig = pile(lab, seed)
    rig.run(steps * DT)
    state = rig.world.snapshot()
    expected = future(rig.world)
    for _ in range(2):
        rig.world.restore(state)
        assert future(rig.world) == expected


def test_restore_undoes_additions_removals_and_settings(lab):
    rig, twin = pile(lab), pile(lab)
    rig.run(1.5)
    twin.run(1.5)
    state, before = rig.world.snapshot(), list(rig.world.bodies)
    removed, added = meddle(rig)
    rig.world.gravity = (1, 2)
    rig.run(1)
    rig.world.restore(state)

    assert all(now is then for now, then in zip(rig.world.bodies, before, strict=True))
    assert not any(body.removed for body in removed)
    assert future(rig.world, 100) == future(twin.world, 100)
    meddle(rig)
    meddle(twin)
    assert future(rig.world, 100) == future(twin.world, 100)
    for body in added:
        with pytest.raises(RemovedError):
            body.velocity = (1, 0)


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
@cases(2)
@given(seeds, st.integers(0, 200))
def test_copied_pile_has_the_same_future(lab, copier, seed, steps):
    rig = pile(lab, seed)
    rig.run(steps * DT)
    twin = copier(rig.world)
    assert future(rig.world) == future(twin)


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_copy_carries_unfinished_business_and_takes_later_changes_alike(lab, copier):
    rig = pile(lab)
    rig.run(1.5)
    _, added = meddle(rig)  # leaves end events waiting
    added[0].apply_force(lab.vector((50, 0)))
    twin = copy.copy(rig)
    twin.world = copier(rig.world)
    assert future(rig.world, 60) == future(twin.world, 60)
    meddle(rig)
    meddle(twin)
    assert future(rig.world, 60) == future(twin.world, 60)


@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_callbacks_stay_with_the_original(lab, copier):
    world, calls = lab.world().world, []
    state = world.snapshot()
    world.on_step(lambda dt: calls.append(dt))
    copier(world).step()
    assert calls == []
    world.restore(state)
    world.step()
    assert calls == [DT]


@pytest.mark.parametrize("fps", [30, 60, 144, 23.7])
def test_advance_gives_the_motion_of_fixed_steps_at_any_frame_rate(lab, fps):
    def pushed_pile():
        rig, states = pile(lab), []
        body = rig.world.bodies.dynamic[0]
        rig.world.on_step(lambda dt: body.apply_force(lab.vector((3, 0)) * body.mass))
        rig.world.on_step(lambda dt: states.append(rig.world.bodies.positions.tobytes()))
        return rig, states

    (framed, states), (stepped, expected) = pushed_pile(), pushed_pile()
    frames, hits = round(2 * fps), 0
    for _ in range(frames):
        framed.world.advance(1 / fps)
        hits += len(framed.world.events.hits)
    # Rounding must not cost a step when the frames add up to a whole number of them.
    assert len(states) == int(frames / fps / DT + 1e-9)
    stepped_hits = stepped.track(len(states) * DT, lambda: len(stepped.world.events.hits))
    assert states == expected
    assert bits(framed.world) == bits(stepped.world)
    assert hits == stepped_hits.sum() > 0


def test_advance_catches_up_a_quarter_of_a_second_at_most(lab):
    world = lab.world().world
    world.advance(10)
    assert world.time == pytest.approx(0.25)


@pytest.mark.parametrize("speed", [0, 0.5, 3])
def test_speed_scales_the_time_that_advance_covers(lab, speed):
    world = lab.world().world
    world.speed = speed
    for _ in range(60):
        world.advance(DT)
    assert world.time == pytest.approx(speed)
