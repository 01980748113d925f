"""A character, driven and read in metres with y up, and ground for it to walk on."""

from carom import Character, Polygon

WIDTH, HEIGHT, STEP = 0.6, 1.6, 0.4


class Hero:
    def __init__(self, rig, feet=(0, 0), **options):
        self.rig, self.scale = rig, rig.lab.scale
        center, size = (feet[0], feet[1] + HEIGHT / 2), (WIDTH * self.scale, HEIGHT * self.scale)
        self.character = rig.world.add(Character(rig.point(center), size, **options))

    def __getattr__(self, name):
        return getattr(self.character, name)

    @property
    def feet(self):
        return self.rig.metres(self.character.position) - (0, HEIGHT / 2)

    @property
    def velocity(self):
        return self.rig.lab.metres(self.character.velocity)

    def walk(self, speed):
        self.character.walk(speed * self.scale)

    def jump(self, speed, **options):
        return self.character.jump(speed * self.scale, **options)

    def track(self, seconds):
        """The x and y of its feet, and whether it is grounded, after each step."""
        return self.rig.track(seconds, lambda: (*self.feet, self.grounded)).T


def terrain(rig, profile, style="polygon"):
    """Static ground under some points, from left to right."""
    if style == "chain":
        return rig.add(rig.lab.chain(profile), kind="static")
    outline = [*profile, (profile[-1][0], -60), (profile[0][0], -60)]
    return rig.add(Polygon([rig.lab.vector(point) for point in outline]), kind="static")


def platform(rig, top, width=4, one_way=False, kind="static", thickness=0.2, **options):
    """A slab with the middle of its upper face at `top`."""
    facing = rig.lab.direction((0, 1)) if one_way else None
    slab = rig.lab.box(width, thickness, (0, -thickness / 2), one_way=facing)
    return rig.add(slab, at=top, kind=kind, **options)
