"""Kicks and drifts: the passes of a sub-step over the solver's seats, a block of seats at a time.

A kick repeats all that the last sub-step did to a body's velocity. That is gravity and the warm
start of every constraint at once, with no pass over the constraints.
"""

from carom.native.gather import read_rows, write_rows
from carom.native.kernel import kernel
from carom.native.machine import WIDTH
from carom.state.world import State

SEAT_BLOCK = 4
"""Classes start on multiples of this, the most seats that one vector holds."""
SEATS_PER_VECTOR = WIDTH // 4


@kernel
def weigh_pulls(world: State, start: int, stop: int) -> None:
    """Turn the accelerations in `earlier_speeds` into what half a sub-step gains from them."""
    gains, window = world.earlier_speeds, world.substep.window
    for seat in range(start * SEAT_BLOCK, stop * SEAT_BLOCK, SEATS_PER_VECTOR):
        write_rows(gains, seat, read_rows(gains, seat) * window)


@kernel
def first_kick(world: State, start: int, stop: int) -> None:
    """Half a kick. The other half ended the last step; the next kick will repeat both."""
    for seat in range(start * SEAT_BLOCK, stop * SEAT_BLOCK, SEATS_PER_VECTOR):
        speed, gain = read_rows(world.speeds, seat), read_rows(world.earlier_speeds, seat)
        write_rows(world.speeds, seat, speed + gain)
        write_rows(world.earlier_speeds, seat, speed - gain)


@kernel
def kick(world: State, start: int, stop: int, part: float) -> None:
    for seat in range(start * SEAT_BLOCK, stop * SEAT_BLOCK, SEATS_PER_VECTOR):
        speed = read_rows(world.speeds, seat)
        gain = speed - read_rows(world.earlier_speeds, seat)
        write_rows(world.earlier_speeds, seat, speed)
        write_rows(world.speeds, seat, speed + gain * part)


@kernel
def drift(world: State, start: int, stop: int) -> None:
    h = world.substep.h
    for seat in range(start * SEAT_BLOCK, stop * SEAT_BLOCK, SEATS_PER_VECTOR):
        shift = read_rows(world.shifts, seat) + read_rows(world.speeds, seat) * h
        write_rows(world.shifts, seat, shift)
