"""`Bodies`: many bodies, read and written as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.body import Body
from carom.api.colors import read_colors, write_colors
from carom.api.lazy_bodies import LazyBodies
from carom.engine.edits import motion
from carom.engine.edits.forces import add_forces, add_torques
from carom.engine.edits.materials import remix_materials
from carom.engine.queries.overlap import compute_aabbs
from carom.engine.queries.poses import list_origins
from carom.engine.state.records import DYNAMIC, FREE, STATIC
from carom.geometry.material import Material
from carom.geometry.value import replaced
from carom.host.body_def import BodyDetails, check_masses, check_motion, check_points
from carom.host.body_rows import own_details
from carom.host.core import Core
from carom.host.interrupts import Uninterrupted
from carom.host.startup import prepare
from carom.native.kernel import Progress

if TYPE_CHECKING:
    from carom.api.world import World

Floats = NDArray[np.float64]
_MATERIAL = BodyDetails._fields.index("material")


def _in_place(name: str) -> Any:
    def method(self: NDArray[Any], other: Any) -> Any:
        return getattr(np.ndarray, f"__i{name}__" if self.flags.writeable else f"__{name}__")(
            self, other
        )

    return method


class Column(np.ndarray[Any, Any]):
    """A read-only copy, on which `group.velocities += dv` makes a new array and assigns it."""

    __slots__ = ()

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return array[()] if scalar else array.view(np.ndarray)

    __iadd__, __isub__, __imul__ = _in_place("add"), _in_place("sub"), _in_place("mul")
    __itruediv__, __imod__ = _in_place("truediv"), _in_place("mod")
    __ifloordiv__, __ipow__ = _in_place("floordiv"), _in_place("pow")
    __imatmul__ = _in_place("matmul")

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def column(array: NDArray[Any]) -> NDArray[Any]:
    """Present a fresh array as a bulk property."""
    array.setflags(write=False)
    return array.view(Column)


def _chosen(selection: Any, count: int) -> NDArray[np.intp]:
    """The places that a mask or some indices pick from a group."""
    array = np.asarray(selection if hasattr(selection, "__len__") else list(selection))
    if array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
        wanted = "a row of integers, or of True and False"
        raise TypeError(
            f"to pick bodies from a group, give {wanted}, not {checks.shown(selection)}"
        )
    if array.dtype.kind == "b":
        if len(array) != count:
            raise IndexError(f"the mask has {len(array)} values, but the group has {count} bodies")
        return np.flatnonzero(array)
    if (outside := array[(array < -count) | (array >= count)]).size:
        raise IndexError(f"index {outside[0]} is out of range for a group of {count} bodies")
    return array.astype(np.intp)


class Bodies(Sequence[Body]):
    """A live group of bodies, in order of creation. A removed body leaves it.

    A slice, a mask or a row of indices picks a smaller group, in the order picked.
    Its arrays are read-only copies: assign a whole array, or one value for all.
    """

    __slots__ = ("_core", "_dynamic", "_live", "_members", "_narrowed", "_revision", "_rows")

    def __init__(self, core: Core, members: Iterable[Body] | None, dynamic: bool = False) -> None:
        if not isinstance(core, Core):
            raise TypeError("groups are made by world.add_bodies(...)")
        self._core, self._members, self._dynamic, self._revision = core, members, dynamic, -1
        self._narrowed: Bodies | None = None

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        members = None if self._members is None else list(self._members)
        state = {"_core": self._core, "_members": members, "_dynamic": self._dynamic}
        return None, {**state, "_narrowed": None, "_revision": -1}

    def _find_slots(self) -> NDArray[np.intp]:
        core, members = self._core, self._members
        if isinstance(members, LazyBodies) and not members.bodies:
            slots = members.slots
        else:
            bodies = core.handles if members is None else members
            slots = np.array([body._slot for body in bodies if body._slot], np.intp)
            if members is None:
                slots = np.concatenate([slots, *(lazy.slots for lazy in core.pending_handles)])
        if not self._dynamic:
            return slots
        kinds, disabled_kinds = core.rows["kind"][slots], core.rows["disabled_kind"][slots]
        return slots.compress((kinds == DYNAMIC) | (disabled_kinds == DYNAMIC))

    @property
    def _slots(self) -> NDArray[np.intp]:
        core = self._core
        if self._revision != core.revision:
            with core.read_lock:
                self._rows = self._find_slots()
                self._live: list[Body] | None = None
                self._revision = core.revision
        return self._rows

    def _refresh(self) -> list[Body]:
        if self._revision == self._core.revision and (live := self._live) is not None:
            return live
        with self._core.read_lock:
            slots = self._slots
            self._live = live = list(self._core.handle_by_row.take(slots))
        return live

    def __len__(self) -> int:
        everyone = self._members is None and not self._dynamic
        return self._core.body_count if everyone else len(self._slots)

    def __iter__(self) -> Iterator[Body]:
        return iter(self._refresh())  # which is replaced, never changed

    def __reversed__(self) -> Iterator[Body]:
        return reversed(self._refresh())

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Body: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Bodies: ...
    def __getitem__(self, index: Any) -> Body | Bodies:
        if isinstance(index, slice):
            return Bodies(self._core, self._refresh()[index])
        if type(index) is int or not checks.is_row(index):
            body: Body = self._refresh()[index]
            return body
        with self._core.read_lock:
            slots = self._slots[_chosen(index, len(self))]
            group = Bodies(self._core, list(self._core.handle_by_row.take(slots)))
            group._rows, group._live, group._revision = slots, None, self._core.revision
        return group

    def __repr__(self) -> str:
        return f"<{len(self)} bodies>"

    @property
    def dynamic(self) -> Bodies:
        """The live group of those that are dynamic."""
        if self._narrowed is None:
            self._narrowed = Bodies(self._core, self._members, True)
        return self._narrowed

    def _read(self, field: str, part: str | None = None) -> NDArray[Any]:
        with self._core.read_lock:
            values = self._core.rows[field][part] if part else self._core.rows[field]
            if values.ndim == 1:
                return values[self._slots]
            # Pairs are quicker to pick as one complex number each.
            return values.view(np.complex128)[:, 0][self._slots].view(np.float64).reshape(-1, 2)

    def _origins(self, lag: float) -> Floats:
        core = self._core
        with core.read_lock:
            slots = self._rows if self._revision == core.revision else self._slots
            origins = Column((len(slots), 2))
            list_origins(core.state, slots, lag, origins)
        # Read-only. Saying so by keyword would take a tenth of the call for a small group.
        origins.setflags(False)  # type: ignore[call-arg]
        return origins

    def _teleport(self, positions: Floats, angles: Floats) -> None:
        to = self._core.set_bulk_bodies(self._slots)
        to["position"], to["angle"] = positions, angles
        with Uninterrupted():
            motion.teleport_many(self._core.state)
            self._core.events.note_edit(self._core)

    def _set_velocities(self, velocities: Floats, angular_velocities: Floats) -> None:
        moves, turns = np.count_nonzero(velocities, axis=1) > 0, angular_velocities != 0
        suspect = (turns & (self._read("inverse_inertia") == 0)) | (
            moves & (self._read("kind") == STATIC)
        )
        for index in np.flatnonzero(suspect).tolist():
            try:
                check_motion(self[index]._details, moves[index], turns[index])
            except ValueError as error:
                raise ValueError(f"{self[index]!r}: {error} (see .dynamic)") from None
        to = self._core.set_bulk_bodies(self._slots)
        to["velocity"], to["angular_velocity"] = velocities, angular_velocities
        motion.set_velocities(self._core.state)

    @property
    def positions(self) -> Floats:
        """Shape (n, 2)."""
        return self._origins(0.0)

    @positions.setter
    def positions(self, value: ArrayLike) -> None:
        with self._core.lock:
            self._teleport(check_points("positions", value, len(self)), self.angles)

    @property
    def centers_of_mass(self) -> Floats:
        """Shape (n, 2): world points."""
        return column(self._read("pose", "center"))

    @property
    def angles(self) -> Floats:
        """Shape (n,)."""
        return column(self._read("angle"))

    @angles.setter
    def angles(self, value: ArrayLike) -> None:
        with self._core.lock:
            self._teleport(self.positions, checks.numbers("angles", value, len(self)))

    @property
    def velocities(self) -> Floats:
        """Shape (n, 2)."""
        return column(self._read("velocity"))

    @velocities.setter
    def velocities(self, value: ArrayLike) -> None:
        with self._core.lock:
            self._set_velocities(
                checks.pairs("velocities", value, len(self)), self._read("angular_velocity")
            )

    @property
    def angular_velocities(self) -> Floats:
        """Shape (n,)."""
        return column(self._read("angular_velocity"))

    @angular_velocities.setter
    def angular_velocities(self, value: ArrayLike) -> None:
        with self._core.lock:
            angular_velocities = checks.numbers("angular_velocities", value, len(self))
            self._set_velocities(self._read("velocity"), angular_velocities)

    @property
    def masses(self) -> Floats:
        """Shape (n,); infinite for bodies that are not dynamic."""
        return column(self._read("mass"))

    @masses.setter
    def masses(self, value: ArrayLike) -> None:
        with self._core.lock:
            masses = check_masses("masses", checks.numbers("masses", value, len(self)))
            for body, mass in zip(self._refresh(), masses.tolist(), strict=True):
                body.mass = mass

    @property
    def interpolated_angles(self) -> Floats:
        """The angles to draw them at after `advance`."""
        with self._core.read_lock:
            angles = self._read("angle")
            return column(
                angles + (self._read("last_angle") - angles) * (1 - self._core.interpolation_alpha)
            )

    @property
    def interpolated_positions(self) -> Floats:
        """Where to draw them after `advance`."""
        return self._origins(1 - self._core.interpolation_alpha)

    @property
    def asleep(self) -> NDArray[np.bool_]:
        """Shape (n,)."""
        with self._core.read_lock:
            return column(~self._read("awake") & (self._read("kind") != STATIC))

    @property
    def enabled(self) -> NDArray[np.bool_]:
        """Shape (n,)."""
        return column(self._read("disabled_kind") == FREE)

    @enabled.setter
    def enabled(self, value: ArrayLike) -> None:
        with self._core.lock:
            flags = np.asarray(value)
            if flags.dtype != bool:
                raise TypeError(
                    f"enabled must be True or False, or one for each, not {checks.shown(value)}"
                )
            if flags.shape not in ((), (len(self),)):
                raise ValueError(f"enabled must have shape ({len(self)},), not {flags.shape}")
            for body, flag in zip(self, np.broadcast_to(flags, len(self)).tolist(), strict=True):
                body.enabled = flag

    @property
    def bounds(self) -> Floats:
        """Shape (n, 4): the least x and y and the greatest x and y of each."""
        with self._core.read_lock:
            self._core.set_bulk_bodies(self._slots)
            compute_aabbs(self._core.state)
            return column(self._core.memory.rows("io.vectors").reshape(-1, 4).copy())

    @property
    def colors(self) -> NDArray[np.uint8]:
        """Shape (n, 3): red, green and blue, from 0 to 255. Assigning changes each one's `look`."""
        with self._core.read_lock:
            return column(read_colors(self._core, self._refresh()))

    @colors.setter
    def colors(self, value: ArrayLike) -> None:
        with self._core.lock, Uninterrupted():
            write_colors(self._core, self._refresh(), value)

    def apply_forces(self, forces: ArrayLike) -> None:
        """Push each at its centre of mass, as `Body.apply_force` does."""
        core = self._core
        with core.lock:
            checked = checks.pairs("forces", forces, len(self))
            core.set_bulk_bodies(self._slots)
            core.memory.resize("io.vectors", len(checked))[:] = checked
            core.has_forces = True
            add_forces(core.state, core.in_step)

    def apply_torques(self, torques: ArrayLike) -> None:
        """Twist each, as `Body.apply_torque` does."""
        core = self._core
        with core.lock:
            checked = checks.numbers("torques", torques, len(self))
            core.set_bulk_bodies(self._slots)
            core.memory.resize("io.vectors", len(checked))[:, 0] = checked
            core.has_forces = True
            add_torques(core.state, core.in_step)

    def apply_impulses(self, impulses: ArrayLike, at: ArrayLike | None = None) -> None:
        """Change each one's momentum at once, at world points or the centres of mass."""
        core = self._core
        with core.lock, np.errstate(over="ignore", invalid="ignore"):
            checked, spins = checks.pairs("impulses", impulses, len(self)), np.zeros(len(self))
            kicks = checked * self._read("inverse_mass")[:, None]
            if at is not None:
                x, y = (checks.pairs("at", at, len(self)) - self._read("pose", "center")).T
                spins = (x * checked[:, 1] - y * checked[:, 0]) * self._read("inverse_inertia")
            for index in np.flatnonzero(~np.isfinite(kicks[:, 0] + kicks[:, 1] + spins))[:1]:
                raise ValueError(f"impulses[{index}] is too large for {self[index]!r}")
            change = core.set_bulk_bodies(self._slots)
            change["velocity"], change["angular_velocity"] = kicks, spins
            motion.add_velocities(core.state)


# For the view and the sandbox, where a loop over handles would drop a frame.


def drawing_data(world: World) -> tuple[list[Any], ...]:
    """The `shapes`, `look`, `kind` and `fixed_rotation` of each of `world.bodies`."""
    with world._core.read_lock:
        all_details = [
            own_details(b) if b._details.unscaled else b._details for b in world._core.bodies
        ]
    return (
        [m.shapes if m.enabled else () for m in all_details],
        [m.look if m.enabled else None for m in all_details],
        [m.kind for m in all_details],
        [m.fixed_rotation for m in all_details],
    )


def set_all_materials(world: World, name: Literal["friction", "restitution"], value: float) -> None:
    """Do what assigning each body its material with one value changed would do."""
    compile_set_all_materials()
    core = world._core
    with core.lock:
        bodies = list(core.bodies)
        all_details: list[BodyDetails] = [body._details for body in bodies]
        # By identity, since hashing a material is slow. Bodies mostly share a few.
        distinct = {id(details.material): details.material for details in all_details}
        shared: dict[Material, Material] = {}
        replacements = {}
        for key, old in distinct.items():
            new = replaced(old, {name: value})
            replacements[key] = (shared.setdefault(new, new),)
        for body, details in zip(bodies, all_details, strict=True):
            # This is `details._replace(material=...)`, without its cost for each body.
            fields = (
                details[:_MATERIAL] + replacements[id(details.material)] + details[_MATERIAL + 1 :]
            )
            body._details = tuple.__new__(BodyDetails, fields)
        rows = core.memory.rows("shapes")
        shapes = core.shape_by_row[: len(rows)].tolist()
        rows[name][[shape is not None and shape.material is None for shape in shapes]] = value
        remix_materials(core.state)


def compile_set_all_materials(progress: Progress | None = None) -> None:
    """Load its kernel now, so that the first call does not stall a frame."""
    prepare((remix_materials,), progress)
