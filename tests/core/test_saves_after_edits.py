"""After any edits, a loaded save does just what its world does, through further edits too."""

import random

import pytest
from invariants import motion
from monkey import Monkey

from carom import Bodies, RemovedError, RunawayError, load
from carom.api.persistence import members
from carom.host.handle import Handle

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # as for a cache that is dropped

EDITS = (
    *("add_body", "add_bodies", "add_joint", "add_field", "add_character", "reshape", "resize"),
    *("add_coupling", "toggle"),
    *("add_particles", "command", "remove", "assign", "push", "step") * 2,
)


def execute(line, names):
    """What an observer would see after a line."""
    refusal, world = None, names.get("world")
    try:
        exec(line, names)
    except (ValueError, RemovedError, RunawayError) as error:
        refusal = type(error)
    if not line.startswith(("world.step", "world.advance")):
        return refusal
    numbers = {body: number for number, body in enumerate(world.bodies)}
    touches = [
        [(numbers.get(t.a), numbers.get(t.b), t.shape_a.area, t.shape_b.area) for t in touches]
        for touches in (world.events.began, world.events.ended)
    ]
    return refusal, motion(world), touches, world.bodies.asleep.tolist()


class Twins(Monkey):
    """Once `split` has been called, runs each line on a loaded save too."""

    twin = None

    def run(self, line):
        self.lines.append(line)
        seen = execute(line, self.names)
        if self.twin:
            assert execute(line, self.twin) == seen, line

    def split(self, path):
        world = self.world
        world.save(path)
        copy = load(path)
        ours, theirs = ([*w.bodies, *members(w)] for w in (world, copy))
        match = dict(zip(ours, theirs, strict=True))
        self.twin = {**self.names, "world": copy}
        for name, thing in self.names.items():
            if isinstance(thing, Handle):
                self.twin[name] = match.get(thing, thing)
            elif isinstance(thing, Bodies):
                self.twin[name] = Bodies(copy._core, [match[body] for body in thing])


def play(seed, path):
    rng, twins = random.Random(seed), Twins(seed, 0)
    if seed % 2:  # which shows any change in the numbering of bodies and particles
        twins.run("world.add(Jitter(2))")
    if seed % 3 == 0:
        for x in (-2, 2):
            twins.make("water", f"world.add(Fluid(Box(4, 2, ({x}, -3)), 0.4))")
            twins.make("spray", f"world.add(Emitter(({x}, 2), 40, 0.5, 3))")
    for _ in range(4):
        for _ in range(20):
            twins.act(rng.choice(EDITS), rng.getrandbits(32))
        twins.split(path)
        for _ in range(3):
            twins.run("world.step()")


@pytest.mark.parametrize("seed", range(10))
def test_a_save_goes_on_exactly_after_random_edits(seed, tmp_path):
    play(seed, tmp_path / "a.carom")
