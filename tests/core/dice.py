"""Random arguments, as source text. Some are extreme, but none is of the wrong type."""

import random

EXTREMES = (1e-300, 1e-30, 1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9, 1e15, 1e18, 1e30, 1e60, 1e300)
MIXES = (None, "mean", "min", "product", "max")


class Dice(random.Random):
    wildness = 0.0
    """The share of numbers that are extreme."""

    def chance(self, share):
        return self.random() < share

    def size(self, usual=1.0):
        if self.chance(self.wildness):
            return self.choice(EXTREMES)
        return self.choice([usual, float(f"{self.uniform(0.1, 2) * usual:.2g}")])

    def number(self, usual=1.0):
        return self.size(usual) * self.choice([-1, -1, 0, 1, 1])

    def vector(self, usual=1.0):
        return self.number(usual), self.number(usual)

    def vectors(self, count, usual=1.0):
        return [self.vector(usual) for _ in range(count)]

    def flag(self):
        return self.chance(0.5)

    def options(self, share=0.2, **values):
        """Some of these keywords, each after a comma."""
        return "".join(f", {name}={value}" for name, value in values.items() if self.chance(share))

    def call(self, name, *arguments, share=0.2, **values):
        text = ", ".join(map(str, arguments)) + self.options(share, **values)
        return f"{name}({text.removeprefix(', ')})"

    def kind(self):
        return repr(self.choice(["dynamic", "dynamic", "static", "kinematic"]))

    def material(self):
        return self.call(
            "Material",
            share=0.4,
            density=self.size(self.choice([1, 1000])),
            friction=abs(self.number()),
            restitution=self.size(self.choice([0.5, 1])),
            rolling_resistance=self.size(0.1),
            surface_speed=self.number(),
            friction_mix=repr(self.choice(MIXES)),
            restitution_mix=repr(self.choice(MIXES)),
        )

    def filter(self):
        bits = [0, 1, 2, 3, 2**63, "ALL"]
        rules = {"category": self.choice(bits), "mask": self.choice(bits)}
        return self.call("Filter", share=0.5, group=self.randint(-1, 1), **rules)

    def shape(self, share=0.1):
        size, points = self.size(), self.vectors(self.randint(3, 7))
        dart = [(0, 0), (size, 0), (size / 3, size / 3), (0, size)]
        figure = self.choice(
            [
                ("Circle", size / 2),
                ("Circle", size / 2, self.vector()),
                ("Box", size, self.size()),
                ("Box", size, self.size(), self.vector(), self.number()),
                ("Box", size, self.size(), f"radius={self.size(0.1)}"),
                ("Capsule", *points[:2], size / 4),
                ("Segment", *points[:2]),
                ("Chain", points, f"loop={self.flag()}"),
                ("Polygon", points[:3]),
                ("Polygon", dart),
                ("Polygon", dart, f"radius={self.size(0.1)}"),
            ]
        )
        options = {"material": self.material(), "filter": self.filter(), "one_way": self.vector()}
        return self.call(*figure, share=share, sensor=True, **options)

    def body_options(self):
        return self.options(
            kind=self.kind(),
            material=self.material(),
            mass=self.size(),
            angular_velocity=self.number(10),
        ) + self.options(
            0.08,
            linear_damping=self.size(),
            angular_damping=self.size(),
            gravity_scale=self.number(),
            fixed_rotation=True,
            max_speed=self.size(5),
            enabled=False,
        )

    def like(self, name, value):
        """A new value for an attribute that now has `value`."""
        special = {
            "kind": self.kind,
            "material": self.material,
            "filter": self.filter,
            "region": self.shape,
            "limits": lambda: tuple(sorted(self.vector())),
            "substeps": lambda: self.choice([1, 2, 4, 9]),
            "max_substeps": lambda: self.choice([None, 1, 3, 16]),
            "dt": lambda: self.size(1 / 60),
            "speed": lambda: min(self.size(), 4),
            "rate": lambda: min(self.size(50), 1e4),
            "data": lambda: [1],
            "name": lambda: "'renamed'",
            "look": lambda: "Look(color='red')",
            "color": lambda: "'red'",
            "colors": lambda: (self.randrange(256), 0, 255),
            "size": lambda: (self.size(0.5), self.size()),
        }
        if name in special:
            return special[name]()
        if isinstance(value, bool):
            return self.flag()
        if getattr(value, "dtype", None) == "bool":
            return self.flag()
        if hasattr(value, "shape"):
            rows = self.vectors(len(value), 2) if value.ndim == 2 else [self.size() for _ in value]
            return rows if self.flag() or not rows else rows[0]
        if isinstance(value, tuple) or name == "position":
            return self.vector(2)
        return self.number(2) if self.flag() else self.size()
