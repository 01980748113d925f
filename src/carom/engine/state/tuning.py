"""The tolerances that several stages share. Lengths are in metres, before `units_per_meter`."""

SLOP = 0.005
"""An overlap or gap that nobody would see."""
VISIBLE_ERROR = 2 * SLOP
"""A lasting overlap or joint gap that is worth more sub-steps."""

TOUCH = 0.0005
"""Shapes this close are touching."""
SWEEP_TOLERANCE = 0.00005
"""How close a sweep brings two shapes."""
SPECULATION = 0.02
"""Slow shapes this close go to the solver, which stops them as they arrive."""

RESTING_STEPS = 1.5
"""A closing speed that gravity or a load builds up in this many steps is rest, not an impact."""
JITTER_SPEED = 0.01
"""The closing speed that the solver's own error can reach between bodies that it supports."""
NOISE_SPEED = 1e-6

SPECULATIVE_ISLAND_SIZE = 32
"""In islands of more bodies than this, inelastic impacts are left to the solver."""

PILE_CONTACTS = 6
"""An island with more loaded contacts between its bodies is a pile, and bounces in the solver."""

RUNAWAY_SPEED = 1e12
RUNAWAY_DISTANCE = 1e24
