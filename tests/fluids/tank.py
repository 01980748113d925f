"""Fluids for a `Rig`, made and read in metres."""

import numpy as np

from carom import Fluid


class Water:
    """A rectangle of fluid, from its lower left corner."""

    def __init__(self, rig, corner, size, spacing=0.1, viscosity=0, velocity=(0, 0), **options):
        lab, middle = rig.lab, np.add(corner, np.divide(size, 2))
        self.rig, self.factor = rig, np.array(lab.vector((1, 1)))
        region = lab.box(*size, lab.metres(rig.point(middle)))
        options.update(viscosity=viscosity * lab.scale**2, velocity=lab.vector(velocity))
        self.fluid = rig.world.add(Fluid(region, spacing * lab.scale, **options))

    @property
    def positions(self):
        return (self.fluid.positions - self.rig.origin) / self.factor

    @property
    def velocities(self):
        return self.fluid.velocities / self.factor

    @property
    def speeds(self):
        return np.hypot(*self.velocities.T)

    @property
    def height(self):
        """That of the centre of mass."""
        return self.positions[:, 1].mean()

    @property
    def momentum(self):
        return self.velocities.mean(axis=0) * self.fluid.mass / self.rig.lab.scale**2
