"""Joints for the lab: made and read in metres with y up, whatever the world's units."""

import math

import numpy as np
from lab import DT, heading

from carom import Filter, Gear, Grab, Hinge, Pulley, Rod, Rope, Slider, Spring, Vec2, Weld, Wheel

GHOST = Filter(mask=0)
POINTS = ("anchor", "anchor_a", "anchor_b", "over_a", "over_b", "point", "target")
ANGLES = ("angle", "target_angle", "torque", "motor_speed", "limits")
POWERS = {  # of the unit of length; a mass has two
    **dict.fromkeys(("length", "rest_length", "distance", "translation"), 1),
    **dict.fromkeys(("stiffness", "damping"), 2),
    **dict.fromkeys(("max_force", "break_force"), 3),
    **dict.fromkeys(("max_torque", "torque"), 4),
}


class Link:
    """A joint whose keywords and attributes are in metres."""

    def __init__(self, rig, kind, *bodies, **options):
        vars(self).update(rig=rig, kind=kind)
        options = {name: self._convert(name, value) for name, value in options.items()}
        vars(self)["joint"] = rig.world.add(kind(*(b and b.body for b in bodies), **options))

    def _factor(self, name):
        lab = self.rig.lab
        if (self.kind, name) in ((Slider, "motor_speed"), (Slider, "limits"), (Wheel, "limits")):
            return lab.scale
        if (self.kind, name) == (Gear, "break_force"):
            return lab.scale**4
        return lab.scale ** POWERS.get(name, 0) * (lab.up if name in ANGLES else 1)

    def _convert(self, name, value):
        if value is None or isinstance(value, bool):
            return value
        if name in POINTS:
            return self.rig.point(value)
        if name == "axis":
            return self.rig.lab.direction(value)
        if name == "limits":
            return sorted(end * self._factor(name) for end in value)
        return value * self._factor(name)

    def __setattr__(self, name, value):
        setattr(self.joint, name, self._convert(name, value))

    def __getattr__(self, name):
        value, lab = getattr(self.joint, name), self.rig.lab
        if name in POINTS:
            return self.rig.metres(value)
        if name == "force":
            return lab.metres(value) / lab.scale**2
        return value if isinstance(value, bool) else value / self._factor(name)

    @property
    def gap(self):
        return (self.anchor_a - self.anchor_b).length


def hinge(a, b, anchor, **options):
    return Link(a.rig, Hinge, a, b, anchor=anchor, **options)


def weld(a, b, anchor, **options):
    return Link(a.rig, Weld, a, b, anchor=anchor, **options)


def slider(a, b, axis, **options):
    return Link(a.rig, Slider, a, b, anchor=a.position, axis=axis, **options)


def wheel(a, b, axis=(0, 1), **options):
    return Link(a.rig, Wheel, a, b, anchor=a.position, axis=axis, **options)


def rod(a, b, end, kind=Rod, **options):
    """From the origin of `a` to the point `end` of `b`."""
    return Link(a.rig, kind, a, b, anchor_a=a.position, anchor_b=end, **options)


def rope(a, b, end, **options):
    return rod(a, b, end, Rope, **options)


def spring(a, b, end, stiffness, **options):
    return rod(a, b, end, Spring, stiffness=stiffness, **options)


def gear(a, b, ratio, **options):
    return Link(a.rig, Gear, a, b, ratio=ratio, **options)


def pulley(a, b, height, **options):
    """Over the points at `height` straight above the two bodies."""
    over = {"over_a": (a.position.x, height), "over_b": (b.position.x, height)}
    return Link(a.rig, Pulley, a, b, anchor_a=a.position, anchor_b=b.position, **over, **options)


def grab(body, point=None, **options):
    return Link(body.rig, Grab, body, point=point or body.position, **options)


def bar(rig, start, end, thickness=0.1, solid=True, mass=1, **options):
    start, end = Vec2(*start), Vec2(*end)
    shape = rig.lab.box((end - start).length, thickness, filter=Filter() if solid else GHOST)
    return rig.add(shape, at=(start + end) / 2, angle=(end - start).angle, mass=mass, **options)


def chain(rig, points, last_mass=1, both_ends=False, **options):
    """Bars of 1 kg between the points, hinged to each other and to the world at the first."""
    bars, joints = [None], []
    for i in range(len(points) - 1):
        mass = last_mass if i == len(points) - 2 else 1
        bars.append(bar(rig, points[i], points[i + 1], mass=mass, **options))
        joints.append(hinge(bars[-1], bars[-2], points[i]))
    if both_ends:
        joints.append(hinge(bars[-1], None, points[-1]))
    return bars[1:], joints


def line(start, angle, count, spacing):
    return [Vec2(*start) + heading(angle) * (spacing * i) for i in range(count + 1)]


def total_gap(joints):
    return sum(joint.gap for joint in joints)


def period(samples):
    """The mean time between upward crossings of zero."""
    y = np.asarray(samples)
    before = np.flatnonzero((y[:-1] < 0) & (y[1:] >= 0))
    times = (before + y[before] / (y[before] - y[before + 1])) * DT
    return (times[-1] - times[0]) / (len(times) - 1)


def swing_factor(amplitude):
    """How much longer a wide swing takes than a small one, by the arithmetic-geometric mean."""
    a, b = 1.0, math.cos(amplitude / 2)
    for _ in range(8):
        a, b = (a + b) / 2, math.sqrt(a * b)
    return 1 / a


def inertia(probe):
    return probe.body.inertia / probe.lab.scale**4


def one_of_each(rig, x=0):
    """A swinging pair of bodies for each kind of joint. Returns the joints."""
    makers = [
        lambda a, b: hinge(a, b, b.position, limits=(-1, 1), motor_speed=1, max_torque=1),
        lambda a, b: weld(a, b, b.position),
        lambda a, b: slider(a, b, (1, 0), limits=(-0.2, 0.5)),
        lambda a, b: wheel(a, b, motor_speed=2, max_torque=1),
        lambda a, b: rod(a, b, b.position),
        lambda a, b: rope(a, b, b.position),
        lambda a, b: spring(a, b, b.position, 50, damping=1),
        lambda a, b: pulley(a, b, 5),
        lambda a, b: gear(a, b, 2),
        lambda a, b: grab(a, a.position + Vec2(0.1, 0)),
    ]
    joints = []
    for i, make in enumerate(makers):
        b = rig.box((x + 4 * i, 3), (0.4, 0.4), mass=2)
        a = rig.ball((x + 4 * i + 1, 3), 0.2, mass=1)
        hinge(b, None, (x + 4 * i - 0.5, 3.5))
        joints.append(make(a, b))
    return joints
