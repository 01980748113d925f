"""Soft bodies for the lab, made and read in metres."""

import numpy as np
import shapely
from lab import DT

from carom import SoftBody


class Squishy:
    def __init__(self, rig, body):
        self.rig, self.body = rig, rig.world.add(body)
        self.factor = np.array(rig.lab.vector((1, 1)))
        self.first = self.positions

    @property
    def positions(self):
        return (self.body.positions - np.array(self.rig.origin)) / self.factor

    @property
    def velocities(self):
        return self.body.velocities / self.factor

    @property
    def center(self):
        return self.rig.metres(self.body.center_of_mass)

    @property
    def velocity(self):
        return self.rig.lab.metres(self.body.velocity)

    @property
    def speed(self):
        """Of its fastest particle."""
        return np.hypot(*self.velocities.T).max()

    @property
    def area(self):
        return self.body.area / self.rig.lab.scale**2

    @property
    def mass(self):
        return self.body.mass / self.rig.lab.scale**2

    @property
    def region(self):
        return shapely.build_area(shapely.multilinestrings(self.positions[self.body.edges]))

    @property
    def distortion(self):
        """The farthest that a particle is from its place in the first shape, moved and turned."""
        old, new = (points @ (1, 1j) for points in (self.first, self.positions))
        old, new = old - old.mean(), new - new.mean()
        return np.abs(new - old * np.exp(1j * np.angle(np.vdot(old, new)))).max()

    def pin(self, *indices):
        for index in indices:
            self.body.pin(index)
        return self


def _options(lab, options):
    for name in ("stiffness", "pressure"):
        if name in options:
            options[name] *= lab.scale**2
    if "velocity" in options:
        options["velocity"] = lab.vector(options["velocity"])
    return options


def jelly(rig, at, shape=None, spacing=0.125, **options):
    lab = rig.lab
    body = SoftBody(
        shape or lab.box(), rig.point(at), spacing * lab.scale, **_options(lab, options)
    )
    return Squishy(rig, body)


def balloon(rig, at, radius=0.5, pressure=20, **options):
    return jelly(rig, at, rig.lab.circle(radius), pressure=pressure, **options)


def rope(rig, start, end, length=None, **options):
    ends, length = (rig.point(start), rig.point(end)), length and length * rig.lab.scale
    return Squishy(rig, SoftBody.rope(*ends, length, **_options(rig.lab, options)))


def cloth(rig, corner, opposite, spacing=0.2, **options):
    corners, spacing = (rig.point(corner), rig.point(opposite)), spacing * rig.lab.scale
    return Squishy(rig, SoftBody.cloth(*corners, spacing, **_options(rig.lab, options)))


def one_of(kind, rig, at, **options):
    """A body of each kind, about a metre across."""
    x, y = at
    if kind == "rope":
        return rope(rig, (x - 0.5, y), (x + 0.5, y), segments=8, **options)
    if kind == "cloth":
        return cloth(rig, (x - 0.5, y + 0.5), (x + 0.5, y - 0.5), **options)
    return (balloon if kind == "balloon" else jelly)(rig, at, **options)


KINDS = ("jelly", "balloon", "rope", "cloth")


def run(rig, seconds, dt=DT):
    for _ in range(round(seconds / dt)):
        rig.world.step(dt)
