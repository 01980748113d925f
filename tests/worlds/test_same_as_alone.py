"""A copy gives the bits that its template gives alone, under the same calls."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workyard import hills, motion, motions, workyard

import carom
from carom import Box, Chain, Circle, Grab, Hinge, Material, Vec2, World, Worlds

BODIES = ("ball", "crate", "cart", "arm", "ghost")
# The things that have it, its name, its range, and the shape of one value.
SETTINGS = [
    (BODIES, "position", (0.5, 3), (2,)),
    (BODIES, "angle", (-0.5, 0.5), ()),
    (BODIES, "velocity", (-3, 3), (2,)),
    (BODIES, "angular_velocity", (-3, 3), ()),
    (BODIES, "mass", (0.1, 2), ()),
    (("hinge", "slider", "wheel", "tether"), "motor_speed", (-3, 3), ()),
    (("hinge",), "target_angle", (-1, 1), ()),
    (("hinge", "wheel"), "max_torque", (0, 5), ()),
    (("slider",), "max_force", (0, 20), ()),
]
CALLS = [
    (BODIES, "apply_force", (-5, 5), (2,)),
    (BODIES, "apply_impulse", (-0.3, 0.3), (2,)),
    (BODIES, "apply_torque", (-1, 1), ()),
    (("hero",), "walk", (-2, 2), ()),
    (("hero",), "jump", (1, 3), ()),
]


def edit(rng, yard, worlds, alone):
    """Make one random call on some copies, and on the lone worlds that stand for them."""
    mask, choice = rng.random(len(alone)) < 0.7, rng.integers(len(SETTINGS) + len(CALLS) + 3)
    chosen = [(index, lone) for index, lone in enumerate(alone) if mask[index]]
    if choice == len(SETTINGS) + len(CALLS):
        worlds.gravity = gravity = rng.uniform(-10, 1, (len(alone), 2)) * (0.1, 1)
        worlds.max_substeps = limits = rng.choice([0, 2, 8], len(alone))
        for lone, value, limit in zip(alone, gravity, limits, strict=True):
            lone.world.gravity, lone.world.max_substeps = value, limit or None
    elif choice == len(SETTINGS) + len(CALLS) + 1:
        name, (friction, restitution) = rng.choice([*BODIES, "ground"]), rng.random((2, len(alone)))
        copies = worlds[getattr(yard, name)].where(mask)
        copies.friction, copies.restitution = friction, restitution
        for i, lone in chosen:
            getattr(lone, name).material = Material(
                friction=friction[i], restitution=restitution[i]
            )
    elif choice == len(SETTINGS) + len(CALLS) + 2:
        name = rng.choice(["motor_speed", "target_angle"])
        setattr(worlds[yard.hinge].where(mask), name, None)
        for _, lone in chosen:
            setattr(lone.hinge, name, None)
    else:
        things, name, limits, shape = (SETTINGS + CALLS)[choice]
        thing, values = rng.choice(things), rng.uniform(*limits, (len(alone), *shape))
        points = rng.uniform(-2, 2, values.shape) if shape and rng.random() < 0.5 else None
        targets = [(worlds[getattr(yard, thing)].where(mask), slice(None))]
        for target, rows in targets + [(getattr(lone, thing), i) for i, lone in chosen]:
            if choice < len(SETTINGS):
                setattr(target, name, values[rows])
            else:
                getattr(target, name)(
                    values[rows], **{} if points is None else {"at": points[rows]}
                )


def play(seed, n, threads, rounds=25):
    rng, yard, seeds = np.random.default_rng(seed), workyard(), np.arange(n) + seed
    worlds = Worlds(yard.world, n, threads=threads, seeds=seeds)
    alone = [workyard(int(own)) for own in seeds]
    for _ in range(rounds):
        for _ in range(rng.integers(4)):
            edit(rng, yard, worlds, alone)
        repeat = int(rng.integers(1, 6))
        worlds.step(repeat)
        for lone in alone * repeat:
            lone.world.step()
        assert motions(worlds) == [motion(lone.world) for lone in alone]
    return yard, worlds, alone


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(1, 5), st.integers(1, 3))
def test_any_calls_give_the_same_bits_at_any_size_and_thread_count(seed, n, threads):
    play(seed, n, threads)


@pytest.mark.parametrize("seed", range(3))
def test_every_property_reads_as_it_does_alone(seed):
    yard, worlds, alone = play(seed, 3, 1, rounds=40)
    names = {
        BODIES: ("mass", "asleep"),
        ("hinge", "slider", "wheel", "tether"): ("motor_speed", "speed", "force", "broken"),
        ("hinge",): ("target_angle", "max_torque", "angle"),
        ("slider",): ("max_force", "translation"),
        ("wheel",): ("angle", "translation"),
        ("hero",): ("grounded",),
    }
    for things, properties in names.items():
        copies = worlds[[getattr(yard, thing) for thing in things]]
        for name in properties:
            own = [[getattr(getattr(lone, thing), name) for thing in things] for lone in alone]
            np.testing.assert_array_equal(getattr(copies, name), np.array(own, float), name)
    assert worlds[yard.ball].friction.tolist() == [lone.ball.material.friction for lone in alone]
    for name in BODIES:
        copies, own = worlds[getattr(yard, name)], [getattr(lone, name) for lone in alone]
        forces = [sum((contact.force for contact in body.contacts), Vec2(0, 0)) for body in own]
        assert copies.contact_force.tolist() == list(map(list, forces))
        states = [[*b.position, b.angle, *b.velocity, b.angular_velocity] for b in own]
        assert copies.state.tolist() == states
        assert copies.touching.tolist() == [bool(body.touching) for body in own]
    assert worlds.gravity.tolist() == [list(lone.world.gravity) for lone in alone]
    assert worlds.max_substeps.tolist() == [lone.world.max_substeps or 0 for lone in alone]
    assert worlds.time.tolist() == [lone.world.time for lone in alone]


def test_rays_hit_what_they_hit_alone():
    yard, worlds, alone = play(1, 4, 2)
    starts, ends = np.random.default_rng(0).uniform(-3, 3, (2, 4, 30, 2))
    hits = worlds.raycast(starts, ends, ignore=yard.cart)
    assert 0.2 < np.isfinite(hits.fractions).mean() < 0.8
    fanned = worlds.raycast(starts[:, :1], ends[0])
    for i, lone in enumerate(alone):
        own = lone.world.raycast_many(starts[i], ends[i], ignore=lone.cart)
        for name in ("fractions", "points", "normals"):
            assert getattr(hits, name)[i].tobytes() == getattr(own, name).tobytes()
        assert (fanned.points[i] == lone.world.raycast_many(starts[i, 0], ends[0]).points).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_copy_is_a_whole_world_that_goes_on_and_saves_exactly(seed, tmp_path):
    yard, worlds, alone = play(seed, 2, 1, rounds=40)
    points = hills(np.random.default_rng(seed)) - (0, 0.4)
    worlds.set_points(yard.ground, points, [False, True])
    worlds.step()
    world = worlds.copy(1)
    assert np.array_equal(world.bodies[0].shapes[0].points, points)
    assert worlds.copy(0).bodies[0].shapes == yard.ground.shapes
    for ours, theirs in zip(world.bodies, alone[1].world.bodies, strict=True):
        assert (ours.mass, ours.material) == (theirs.mass, theirs.material)
    for ours, theirs in zip(world.joints, alone[1].world.joints, strict=True):
        assert ours._settings == theirs._settings
    world.save(tmp_path / "copy.carom")
    loaded = carom.load(tmp_path / "copy.carom")
    worlds.step(30)
    for each in [world, loaded] * 30:
        each.step()
    assert motion(world) == motion(loaded) == motions(worlds)[1]


def test_terrain_is_as_if_the_world_had_been_built_on_it():
    rng, yard = np.random.default_rng(0), workyard()
    worlds, points = Worlds(yard.world, 4), np.array([hills(rng) - (0, 0.3) for _ in range(4)])
    worlds.set_points(yard.ground, points)
    worlds.step(90)
    for own, positions in zip(points, worlds[yard.world.bodies].position, strict=True):
        lone = workyard(points=own)
        for _ in range(90):
            lone.world.step()
        assert positions == pytest.approx(np.array(lone.world.bodies.positions), abs=1e-4)


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize("loop", [False, True])
def test_points_are_in_the_frame_of_their_body(loop, bulk):
    world, chain = World(), Chain([(0, 0), (1, 0), (2, 1)], loop=loop)
    if bulk:
        (ground,) = world.add_bodies(chain, [(10, 0)], kind="static")
    else:
        ground = world.add_body(chain, kind="static", position=(10, 0))
    worlds = Worlds(world, 2)
    worlds.set_points(ground, [[(0, 0), (1, -1), (2, 0)], [(0, 4), (1, 2), (2, 4)]])
    heights = worlds.raycast((10.5, 9), (10.5, -9)).points[:, 0, 1]
    assert heights == pytest.approx([0, 4] if loop else [-0.5, 3])
    assert worlds.copy(1).bodies[0].shapes[0].points == ((0, 4), (1, 2), (2, 4))


def test_masked_reset_and_restore_leave_the_others_alone():
    yard, worlds, _ = play(5, 4, 1)
    state, saved, mask = worlds.snapshot(), motions(worlds), np.array([True, False, False, True])
    worlds.step(20)
    later = motions(worlds)
    worlds[yard.crate].mass, worlds[yard.ground].friction = 7, 0
    worlds.set_points(yard.ground, hills(np.random.default_rng(0)))
    worlds.restore(state, mask)
    assert motions(worlds) == [saved[0], later[1], later[2], saved[3]]
    worlds.step(20, where=mask)
    assert motions(worlds) == later
    worlds.reset(~mask)
    worlds.step(20, where=~mask)
    fresh = [workyard(6), workyard(7)]  # each copy keeps its seed
    for lone in fresh * 20:
        lone.world.step()
    assert motions(worlds) == [later[0], *(motion(lone.world) for lone in fresh), later[3]]


@pytest.mark.parametrize("clone", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy])
@pytest.mark.parametrize("n", [1, 3])
def test_a_pickle_goes_on_exactly_with_its_handles_and_snapshots(clone, n):
    yard, worlds, _ = play(2, n, 2)
    state = worlds.snapshot()
    worlds.reset()  # so that the snapshot has longer tables than the copies
    other, ball, other_state = clone((worlds, yard.ball, state))
    for batch, body, snapshot in (worlds, yard.ball, state), (other, ball, other_state):
        batch.restore(snapshot)
        batch[body].apply_impulse((0.1, 0))
        batch.step(20)
    assert motions(other) == motions(worlds) == motions(clone(worlds))


def test_held_forces_act_as_they_do_through_advance():
    yard = workyard()
    worlds = Worlds(yard.world, 2)
    for force in np.random.default_rng(0).uniform(-3, 3, (12, 2)):
        worlds[yard.crate].apply_force(force)
        yard.crate.apply_force(force)
        worlds.step(4, hold_forces=True)
        assert yard.world.advance(4 / 60) == 4
    assert motions(worlds) == [motion(yard.world)] * 2


def test_a_grab_and_a_joint_that_breaks():
    world = World()
    box, weight = (world.add_body(Box(1, 1), position=(x, 0)) for x in (0, 5))
    grab, hinge = (
        world.add(Grab(box, (0, 0))),
        world.add(Hinge(weight, None, (5, 0), break_force=20)),
    )
    worlds = Worlds(world, 2)
    worlds[grab].max_force, worlds[weight].mass = [4.81, 100], [1, 3]
    worlds.step(10)  # until the grab has stretched
    before = worlds[box].velocity
    worlds.step(60)
    assert (worlds[box].velocity - before)[:, 1] == pytest.approx([-5, 0], abs=0.001)
    assert worlds[hinge].broken.tolist() == [False, True]
    assert [len(worlds.copy(i).joints) for i in range(2)] == [2, 1]


def test_particles_are_stepped_too():
    world = World()
    world.add_walls((0, 0), (1, 2))
    world.add_body(Circle(0.1), position=(0.5, 1))
    fluid = world.add(carom.Fluid(Box(0.9, 0.4, (0.5, 0.25)), spacing=0.08))
    worlds = Worlds(world, 3, threads=2)
    worlds.step(30)
    for _ in range(30):
        world.step()
    assert motions(worlds) == [motion(world)] * 3
    assert worlds.copy(2).fluids[0].positions.tobytes() == fluid.positions.tobytes()
