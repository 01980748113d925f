"""Particle shifting, which keeps viscous fluid evenly packed as it deforms.

Stretched one way and squeezed the other, particles close up into strings with slits between.
Their SPH density stays the same, so pressure does not notice, and viscosity keeps the strings
from buckling. So close particles are shifted apart in step with the strain, gaining no speed.
"""

from carom.engine.fluids.viscosity import XSPH_RATE
from carom.engine.state.fluids import Fluids
from carom.native.formula import Vec, VecW, splat
from carom.native.gather import gather, scatter
from carom.native.kernel import kernel
from carom.native.maths import dot, if_positive, length, maximum, minimum, sqrt

DIAMETER = 0.9
"""Particles fewer spacings apart than this overlap."""
GAIN, MAX_SHARE = 30.0, 0.25
"""The share of an overlap that is removed for each unit of strain, and at most in a sub-step."""
JITTER = 0.25
"""This much of a shift is in a direction of the particle's own, to buckle a straight string."""


@kernel
def regularize(fluids: Fluids, h: float) -> None:
    """Add to the `shift` of viscous particles."""
    zero, viscous = splat(0.0), False
    for material in fluids.materials:
        viscous |= material.spacing > 0 and material.viscosity > 0
    if not viscous:
        return
    for batch in fluids.batches:
        constants = gather(fluids.constants, batch.indices)
        velocity, spacing = gather(fluids.velocities, batch.indices).velocity, constants.spacing
        apart, total, shear, diameter = VecW(zero, zero), zero, zero, DIAMETER * spacing
        for index in range(batch.start, batch.stop):
            neighbor, weight = fluids.neighbors[index], fluids.weights[index]
            if fluids.mixed:
                theirs = gather(fluids.constants, neighbor.indices).spacing
                diameter = (0.5 * DIAMETER) * (spacing + theirs)
            offset = neighbor.gradient / maximum(weight, 1e-20)
            distance = maximum(length(offset), 1e-20)
            overlap = if_positive(weight - 1e-20, maximum(diameter - distance, 0.0), 0.0)
            relative = gather(fluids.velocities, neighbor.indices).velocity - velocity
            apart -= offset * (overlap / distance)
            total, shear = total + overlap, shear + dot(relative, relative) * weight
        # Fluid that is no thicker than XSPH makes it rearranges by itself.
        thickness = minimum(constants.viscosity / (XSPH_RATE * spacing * spacing), 1.0)
        share = minimum(sqrt(shear) * (GAIN * h) / spacing, MAX_SHARE) * thickness
        source = gather(fluids.source_terms, batch.indices)
        # `compression_rate` is free until `solve_pressure`, so it carries the jitter's length.
        scatter(source, source.shift + apart * share, total * share * JITTER, zero)
    for row in range(len(fluids.sorted_particles)):
        terms, index = fluids.source_terms[row], fluids.sorted_particles[row].particle
        scrambled = Vec(index * 7919 % 1021 - 510.0, index * index % 1019 - 509.0)
        terms.shift += scrambled * (terms.compression_rate / 510)
