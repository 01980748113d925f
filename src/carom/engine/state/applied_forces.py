"""What is remembered of the user's forces from one step to the next."""

from carom.native.formula import Vec
from carom.native.record import I8, Record


class ForceSamples(Record):
    """The latest samples of one force, as accelerations. A torque's are along x."""

    value: Vec
    change: Vec  # from the sample before
    correction: Vec  # the velocity that this run of changes has added
    duration: float  # how long `value` has acted
    changes: I8  # how many there are in this run, up to `SMOOTH_RUN`
    reversed: bool  # the latest change undid the one before, or was the first


class ForceHistory(Record):
    """A body's forces, sampled once a `step` or `advance`, and those sampled once a step."""

    force: ForceSamples
    torque: ForceSamples
    step_force: ForceSamples
    step_torque: ForceSamples
    listed: bool  # in `bodies_with_forces`, perhaps for a body that has been removed
