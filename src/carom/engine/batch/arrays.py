"""Gathering a property of every copy into `batch.values`, and scattering it back."""

from carom.engine.batch.bodies import read_body, write_body
from carom.engine.batch.copying import copies_in, swap_scratch
from carom.engine.batch.joints import read_joint, write_joint
from carom.engine.batch.properties import (
    FORCE_AT,
    GROUNDED,
    IMPULSE_AT,
    JOINT_FORCE,
    WALK,
    is_pair,
    needs_scratch,
)
from carom.engine.batch.records import Batch, Selection, Workspace
from carom.engine.characters.step import jump
from carom.engine.contacts.contact_pool import destroy_proxies
from carom.engine.edits.bodies import insert_body, set_mass
from carom.engine.queries.poses import origin_at
from carom.engine.state.records import NONE
from carom.engine.state.waking import wake, wake_neighbors
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import inverse, length, perp


@kernel
def first_outside(batch: Batch, start: int, stop: int, low: float, high: float) -> int:
    """The place of the first value that is NaN or out of range, or -1."""
    for place in range(start, stop):
        if not low <= batch.values[place] <= high:
            return place
    return -1


@kernel
def gather_values(batch: Batch, selection: Selection, masked: bool, name: int) -> None:
    values, width, place = batch.values, 2 if is_pair(name) else 1, 0
    for index in copies_in(batch, masked):
        copy = batch.copies[index]
        for member in selection.members:
            if name < JOINT_FORCE:
                value = read_body(copy, member.slot, name)
            elif name < GROUNDED:
                value = read_joint(copy, member.slot, name)
            else:
                ground = copy.world.characters.rows[member.slot - 1].ground_body
                value = Vec(0.0 if ground == NONE else 1.0, 0.0)
            values[place + width - 1], values[place] = value.y, value.x
            place += width


@kernel
def gather_states(batch: Batch, selection: Selection, masked: bool) -> None:
    """The position, angle, velocity and angular velocity of each body."""
    values, place = batch.values, 0
    for index in copies_in(batch, masked):
        for member in selection.members:
            body = batch.copies[index].world.bodies[member.slot]
            origin, velocity = origin_at(body, 0.0), body.velocity
            for value in (
                origin.x,
                origin.y,
                body.angle,
                velocity.x,
                velocity.y,
                body.angular_velocity,
            ):
                values[place] = value
                place += 1


@inline
def _drive_character(world: State, row: int, name: int, speed: float) -> None:
    if name == WALK:
        world.characters.rows[row].speed = speed
        wake(world, world.characters.rows[row].body)
    elif speed > 0:
        jump(world, row, speed, False)


@kernel
def scatter_values(
    batch: Batch, workspace: Workspace, selection: Selection, masked: bool, name: int
) -> None:
    """The points at which forces or impulses act follow all of those in `batch.values`."""
    values, width, place = batch.values, 2 if is_pair(name) else 1, 0
    copies, lend = copies_in(batch, masked), needs_scratch(name)
    points = 2 * len(copies) * len(selection.members) if name in (FORCE_AT, IMPULSE_AT) else 0
    for index in copies:
        copy = batch.copies[index]
        if lend:
            swap_scratch(batch, workspace, index)
        for member in selection.members:
            if name < JOINT_FORCE:
                value = Vec(values[place], values[place + width - 1])
                at = Vec(values[points + place], values[points + place + width - 1])
                write_body(copy, member, name, value, at)
            elif name < GROUNDED:
                write_joint(copy, member.slot, name, values[place])
            else:
                _drive_character(copy.world, member.slot - 1, name, values[place])
            place += width
        if lend:
            swap_scratch(batch, workspace, index)


@inline
def _segment(batch: Batch, first: int, count: int, number: int) -> tuple[Vec, Vec]:
    """The ends of a segment, of a chain whose `count` points begin at `first` in `batch.values`."""
    values, a, b = (
        batch.values,
        first + 2 * number,
        first + 2 * (number + 1 if number + 1 < count else 0),
    )
    return Vec(values[a], values[a + 1]), Vec(values[b], values[b + 1])


@kernel
def _reshape_chain(batch: Batch, world: State, pieces: Selection, first: int, count: int) -> None:
    """Run a chain through `count` points, which begin at `first` in `batch.values`."""
    slot = world.shapes[pieces.members[0].slot].body
    wake_neighbors(world, slot)
    destroy_proxies(world, slot, NONE)
    for piece in range(len(pieces.members)):
        a, b = _segment(batch, first, count, piece)
        corner = world.shapes[pieces.members[piece].slot].convex.start
        start, end = world.vertices[corner], world.vertices[corner + 1]
        start.point, start.normal = a, -perp(b - a) * inverse(length(b - a))
        end.point, end.normal = b, -perp(a - b) * inverse(length(a - b))
    set_mass(world, slot, world.bodies[slot].mass, world.bodies[slot].inertia, 0.0, 0.0)
    insert_body(world, slot)


@kernel
def first_bad_segment(
    batch: Batch, chains: int, count: int, segments: int, least: float, most: float
) -> int:
    """Of chains of `count` points in `batch.values`, the first point at which a segment begins
    whose length is out of range, or -1.
    """
    for chain in range(chains):
        for segment in range(segments):
            a, b = _segment(batch, 2 * count * chain, count, segment)
            if not least <= length(b - a) <= most:
                return chain * count + segment
    return -1


@kernel
def scatter_chains(
    batch: Batch, workspace: Workspace, pieces: Selection, masked: bool, count: int
) -> None:
    """Give the chain of a body that is not dynamic `count` new points in each copy."""
    first = 0
    for index in copies_in(batch, masked):
        swap_scratch(batch, workspace, index)
        _reshape_chain(batch, batch.copies[index].world, pieces, first, count)
        swap_scratch(batch, workspace, index)
        first += 2 * count
