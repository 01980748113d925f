"""Forces that the user works out: smooth ones keep energy, and those that jump are held."""

import copy
import itertools
import math

import numpy as np
import pytest

from carom import Box, Circle, RunawayError, Vec2, World, load

DT = 1 / 60
loops = pytest.mark.parametrize("loop", ["on_step", "step", "uneven steps", "frames"])
units = pytest.mark.parametrize("unit", [1, 100])


def drive(world, push, seconds, loop):
    """Run a world, calling `push` as a program with that kind of loop would."""
    rng = np.random.default_rng(0)
    if loop == "on_step":
        world.on_step(lambda dt: push())
    if loop == "frames":
        world.dt = DT / 2
    while world.time < seconds - 1e-9:
        if loop != "on_step":
            push()
        if loop == "frames":
            world.advance(rng.uniform(0.2, 1.2) * DT)  # of no, one, two or three steps
        else:
            world.step(DT * rng.uniform(0.7, 1) if loop == "uneven steps" else DT)


def lone_ball(unit=1, **options):
    world = World((0, 0), units_per_meter=unit)
    return world, world.add_body(Circle(0.01 * unit), **{"mass": 1, **options})


def velocities_under(forces, in_callback=False):
    """In units of one step of a unit force. None is a step with no call."""
    (world, ball), coming, seen = lone_ball(), iter(forces), []

    def push(_dt=None):
        if (force := next(coming)) is not None:
            ball.apply_force((force, 0))

    if in_callback:
        world.on_step(push)
    for _ in forces:
        in_callback or push()
        world.step()
        seen.append(ball.velocity.x / DT)
    return np.array(seen)


@loops
@pytest.mark.parametrize(("period", "unit", "mass"), [(1, 1, 1), (2, 100, 1e4), (0.8, 0.01, 1e-3)])
def test_spring_keeps_its_amplitude(loop, period, unit, mass):
    (world, ball), omega = lone_ball(unit, mass=mass, position=(unit, 0)), math.tau / period
    drive(world, lambda: ball.apply_force(ball.position * (-mass * omega**2)), 10 * period, loop)
    assert math.hypot(ball.position.x, ball.velocity.x / omega) == pytest.approx(unit, rel=0.01)


@pytest.mark.parametrize("steps_a_period", [5, 7.3, 20])
def test_stiff_spring_stays_bounded(steps_a_period):
    (world, ball), omega = lone_ball(position=(1, 0)), math.tau / (steps_a_period * DT)
    world.on_step(lambda dt: ball.apply_force(ball.position * -(omega**2)))
    reach = np.array([world.step() or abs(ball.position.x) for _ in range(1000)])
    assert reach[-100:].max() == pytest.approx(reach[10:110].max(), rel=0.03)


@loops
def test_torsion_spring_keeps_its_amplitude(loop):
    world = World((0, 0))
    bar = world.add_body(Box(2, 0.1), angle=1)
    drive(world, lambda: bar.apply_torque(-bar.inertia * math.tau**2 * bar.angle), 10, loop)
    assert math.hypot(bar.angle, bar.angular_velocity / math.tau) == pytest.approx(1, abs=0.01)


@loops
@units
def test_orbit_stays_round(loop, unit):
    strength = 10 * unit**3
    world, ball = lone_ball(unit, position=(unit, 0), velocity=(0, 10**0.5 * unit))
    drive(
        world,
        lambda: ball.apply_force(ball.position * -strength / ball.position.length**3),
        20,
        loop,
    )
    assert ball.position.length == pytest.approx(unit, rel=0.01)


@loops
def test_magnetic_force_does_no_work(loop):
    world, ball = lone_ball(velocity=(1, 0))
    drive(
        world,
        lambda: ball.apply_force(Vec2(ball.velocity.y, -ball.velocity.x) * math.tau),
        10,
        loop,
    )
    assert ball.velocity.length == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("side", "seed", "loop"), [(10, 0, "on_step"), (4, 1, "step"), (6, 2, "step")]
)
def test_lennard_jones_atoms_keep_energy_and_momentum(side, seed, loop):
    def law(places):
        apart = places[:, None] - places
        squared = (apart**2).sum(-1)
        np.fill_diagonal(squared, np.inf)
        six = squared**-3
        forces = (apart * (24 * (2 * six**2 - six) / squared)[..., None]).sum(1)
        return forces, 2 * (six**2 - six).sum()

    def push():
        atoms.positions = atoms.positions  # as a periodic box does to most atoms
        atoms.apply_forces(law(atoms.positions)[0])

    world, places = World((0, 0)), 1.13 * np.mgrid[:side, :side].reshape(2, -1).T
    speeds = np.random.default_rng(seed).normal(0, 0.3, places.shape)
    atoms = world.add_bodies(Circle(0.1), places, masses=1, velocities=speeds)
    energy, momentum = world.kinetic_energy + law(places)[1], world.momentum
    drive(world, push, 20, loop)
    assert world.kinetic_energy + law(atoms.positions)[1] == pytest.approx(energy, rel=0.02)
    assert (world.momentum - momentum).length < 0.01 * np.hypot(*speeds.T).sum()


@pytest.mark.parametrize("omega", [5, 12, 20])
def test_ball_between_soft_walls_keeps_its_speed(omega):
    """The force is not applied at all between the walls."""
    (world, ball), speeds = lone_ball(velocity=(3, 0)), []
    bounces = 30 / (1 / 3 + math.pi / omega)
    for _ in range(1800):
        if (depth := abs(ball.position.x) - 0.5) > 0:
            ball.apply_force((-math.copysign(omega**2 * depth, ball.position.x), 0))
        elif depth < -0.3:
            speeds.append(abs(ball.velocity.x))
        world.step()
    assert (speeds[-1] / 3) ** (1 / bounces) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("in_callback", [False, True])
@pytest.mark.parametrize(
    "forces",
    [
        [None, 5, None, None, None],
        [0, 5, 0, 0, 5, 5, 0, 0],
        [3, 3, 3, 7, 7, -2, -2, -2, None, None],
        [3, 3, 9, 3, 3],
        [1, -1] * 6,
        [4, 0] * 6,
    ],
)
def test_force_that_jumps_gives_its_exact_impulse_at_every_step(forces, in_callback):
    impulses = np.cumsum([force or 0 for force in forces])
    assert velocities_under(forces, in_callback) == pytest.approx(impulses, abs=1e-9)


def test_any_short_burst_gives_its_exact_impulse_in_the_end():
    for forces in itertools.product([-2, 0, 1, 3], repeat=4):
        assert velocities_under([*forces, None, None])[-1] == pytest.approx(sum(forces), abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_random_force_keeps_its_impulse(seed):
    forces = np.random.default_rng(seed).normal(size=2000)
    assert np.abs(velocities_under(forces) - forces.cumsum()).max() < 0.2 * 2000**0.5


@pytest.mark.parametrize("gain", [0.5, 1, 1.5, 1.9])
@pytest.mark.parametrize("gravity", [0, 10])
def test_speed_controller_settles_at_any_gain_below_two(gain, gravity):
    world, ball = lone_ball()
    world.gravity = (0, -gravity)
    for wanted in (2, -1, -1.1):
        for _ in range(150):
            ball.apply_force((0, gravity + gain * (wanted - ball.velocity.y) / DT))
            world.step()
        assert ball.velocity.y == pytest.approx(wanted, abs=1e-4)


def pushed_for_a_while():
    world, ball = lone_ball()
    for force in (1, 2, 4, 7):
        ball.apply_force((force, 0))
        world.step()
    return world, ball


def test_body_that_is_stopped_stays_still():
    world, ball = pushed_for_a_while()
    ball.velocity = (0, 0)
    for _ in range(3):
        world.step()
        assert ball.velocity == (0, 0)


@pytest.mark.parametrize("replaced", [False, True], ids=["teleported", "replaced"])
def test_body_that_starts_afresh_has_no_past(replaced):
    world, ball = pushed_for_a_while()
    if replaced:
        world.remove(ball)
        ball = world.add_body(Circle(0.01), mass=1)
    ball.position, ball.velocity = (5, 5), (0, 0)
    ball.apply_force((60, 0))
    world.step()
    assert ball.velocity == pytest.approx((1, 0))


def test_runaway_is_reported_once():
    world, ball = pushed_for_a_while()
    ball.apply_force((1e300, 0))
    with pytest.raises(RunawayError):
        world.step()
    world.step()
    assert ball.velocity == (0, 0)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("steps", [1, 2, 5, 20])
def test_copies_go_on_alike(steps, tmp_path):
    def swing(world, steps):
        for _ in range(steps):
            ball = world.bodies[0]
            ball.apply_force(ball.position * -40, at=ball.to_world((0.001, 0.002)))
            world.step()
        return world.bodies[0].velocity, world.bodies[0].angle

    world, _ = lone_ball(position=(1, 0))
    swing(world, steps)
    world.save(tmp_path / "a.carom")
    state, twins = world.snapshot(), [copy.deepcopy(world), load(tmp_path / "a.carom")]
    end = swing(world, 10)
    world.restore(state)
    assert [swing(twin, 10) for twin in (world, *twins)] == [end] * 3
