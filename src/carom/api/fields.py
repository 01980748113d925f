"""Fields: forces that the engine applies at every step, with no callback."""

from __future__ import annotations

from typing import Any, ClassVar

from carom import checks
from carom.api.body import Body
from carom.api.properties import ConfigurableHandle, Property, Values, optional, place, vector
from carom.engine.forces import tabletop
from carom.engine.forces.binding_energy import binding_energy
from carom.engine.forces.buoyancy import add_buoyancy, apply_pool_drag
from carom.engine.forces.drag import MAX_DRAG
from carom.engine.forces.n_body import apply_n_body, gravity_at
from carom.engine.forces.on_bodies import apply_fields, list_filtered, wake_in_field
from carom.engine.state.fields import ATTRACTOR, DRAG, JITTER, MUTUAL_GRAVITY, POOL, TABLETOP, WIND
from carom.geometry.material import Filter
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import VecLike
from carom.host.body_def import signed
from carom.host.core import Core
from carom.host.regions import add_rows, optional_region, region, write_region

EARTH_GRAVITY = 9.81


def check_filter(name: str, value: object) -> Filter | None:
    return None if value is None else checks.instance(name, value, Filter)


def filter_row(rules: Filter | None) -> tuple[int, int, int, bool]:
    """The fields of a `FieldFilter`."""
    if rules is None:
        return 0, 0, 0, False
    return signed(rules.category), signed(rules.mask), rules.group, True


def passes(rules: Filter | None, other: Filter) -> bool:
    """Whether a field or an explosion acts on particles that have the `other` filter."""
    if rules is None:
        return True
    if rules.group and rules.group == other.group:
        return rules.group > 0
    return bool(rules.category & other.mask and other.category & rules.mask)


class Field(ConfigurableHandle):
    """The base of all fields. Pass one to `world.add`.

    Each argument is a property too, and a change acts from the next step. A `region` is a shape
    in world coordinates, or None for everywhere. Fields move dynamic bodies and the particles of
    emitters.
    """

    __slots__ = ()
    _kernels: ClassVar[tuple[Any, ...]] = (apply_fields, wake_in_field, list_filtered)
    _kind: ClassVar[int]
    filter = Property(check_filter, "If given, it acts only on what this would collide with.")

    def __init__(self, **values: object) -> None:
        if type(self) is Field:
            raise TypeError("Field is a base class: make a Wind, Drag, Pool or the like")
        super().__init__(**values)

    def _fill(self, row: Any, core: Core) -> None:
        """Write its settings, but for the region, the filter and the body, into its row."""
        raise NotImplementedError

    def _append(self, core: Core) -> int:
        body = self._body_slot(core)
        row = add_rows(core, "fields.rows", 1)[0]
        row["kind"], row["body"], row["filter"] = self._kind, body, filter_row(self.filter)
        self._fill(row, core)
        core.memory.fields["fields"]["has_tabletop"] |= self._kind == TABLETOP
        write_region(core, row, self._details.get("region"))
        return core.memory.count("fields.rows")  # a slot is one more than its row

    def _enter(self, core: Core) -> int:
        slot = self._append(core)
        wake_in_field(core.state, slot - 1)
        return slot

    def _relist(self, leaving: bool) -> None:
        """Write all fields afresh, which keeps them in order with no gaps."""
        core = self._core
        for table in ("rows", "region_pieces", "vertices"):
            core.memory.resize(f"fields.{table}", 0)
        core.memory.fields["fields"]["has_tabletop"] = False
        for field in core.non_bodies:
            if isinstance(field, Field) and not (leaving and field is self):
                field._slot = field._append(core)

    def _leave(self) -> None:
        wake_in_field(self._core.state, self._slot - 1)
        self._relist(leaving=True)

    def _rewrite(self, old: Values) -> None:
        core = self._core
        if old.get("region") is not self._details.get("region") or old["filter"] != self.filter:
            wake_in_field(core.state, self._slot - 1)
            self._relist(leaving=False)
        row = core.memory.rows("fields.rows")[self._slot - 1]
        row["body"] = self._body_slot(core)
        self._fill(row, core)
        wake_in_field(core.state, self._slot - 1)


class Wind(Field):
    """The same force on every body whose centre of mass is in the region: light ones move more.

    >>> from carom import Circle, World
    >>> world = World((0, 0))
    >>> wind = world.add(Wind((6, 0)))
    >>> ball = world.add_body(Circle(0.5), mass=3)
    >>> world.step(1.0)
    >>> ball.velocity.x
    2.0
    """

    __slots__ = ()
    _kind = WIND
    force = Property(vector)
    region = Property(optional_region)

    def __init__(
        self, force: VecLike, *, region: Shape | None = None, filter: Filter | None = None
    ) -> None:
        super().__init__(force=force, region=region, filter=filter)

    def _fill(self, row: Any, core: Core) -> None:
        row["vector"] = self.force


class Drag(Field):
    """A force of constant + linear·v + quadratic·v² against a body's velocity v through `flow`.

    It acts on bodies whose centre of mass is in the region, and is stable at any strength.
    `constant` stops a body and then holds it. For a floor seen from above, use `Tabletop`.
    """

    __slots__ = ()
    _kind = DRAG
    constant = Property(checks.non_negative)
    linear = Property(checks.non_negative)
    quadratic = Property(checks.non_negative)
    flow = Property(vector)
    region = Property(optional_region)

    def __init__(
        self,
        *,
        constant: float = 0.0,
        linear: float = 0.0,
        quadratic: float = 0.0,
        flow: VecLike = (0.0, 0.0),
        region: Shape | None = None,
        filter: Filter | None = None,
    ) -> None:
        super().__init__(
            constant=constant,
            linear=linear,
            quadratic=quadratic,
            flow=flow,
            region=region,
            filter=filter,
        )

    def _fill(self, row: Any, core: Core) -> None:
        row["drag"] = self.constant, self.linear, self.quadratic, self.flow


class Tabletop(Field):
    """The dry friction of a floor seen from above. It brakes both sliding and spin.

    It holds a body still under any push below friction * mass * gravity. Where tabletops overlap,
    only the one added last counts, so a patch of ice can be laid on a floor.

    Args:
        friction: The coefficient. The bodies' own materials play no part.
        region: Where it is. A body is on it when its centre of mass is.
        gravity: The acceleration into the floor, in world units. None is 9.81 m/s².

    >>> from carom import Circle, World
    >>> world = World((0, 0))
    >>> table = world.add(Tabletop(0.5, gravity=10))
    >>> puck = world.add_body(Circle(0.1), velocity=(5, 0))
    >>> for _ in range(90):
    ...     world.step()
    >>> round(puck.position.x, 6)
    2.5
    """

    __slots__ = ()
    _kernels = (
        *Field._kernels,
        *(tabletop.apply_tabletops, tabletop.brake_body),
        *(tabletop.prepare_tabletops, tabletop.solve_tabletops),
    )
    _kind = TABLETOP
    friction = Property(checks.non_negative)
    region = Property(optional_region)
    gravity = Property(optional(checks.non_negative))

    def __init__(
        self,
        friction: float,
        region: Shape | None = None,
        gravity: float | None = None,
        *,
        filter: Filter | None = None,
    ) -> None:
        super().__init__(friction=friction, region=region, gravity=gravity, filter=filter)

    def _fill(self, row: Any, core: Core) -> None:
        gravity = EARTH_GRAVITY * core.units_per_meter if self.gravity is None else self.gravity
        row["strength"] = min(self.friction * gravity, MAX_DRAG)


class Pool(Field):
    """Still or flowing liquid that buoys up and slows the part of each body that is in it.

    Args:
        region: Where the liquid is.
        density: Mass per square world unit. A body of the default material floats half under.
        drag: A rate, per second. Each submerged bit of a body is held back by `drag` times the
            mass that it displaces times its velocity through the liquid.
        flow: The velocity of the liquid.
    """

    __slots__ = ()
    _kernels = (*Field._kernels, add_buoyancy, apply_pool_drag)
    _kind = POOL
    region = Property(region)
    density = Property(checks.positive)
    drag = Property(checks.non_negative)
    flow = Property(vector)

    def __init__(
        self,
        region: Shape,
        *,
        density: float = 2.0,
        drag: float = 2.0,
        flow: VecLike = (0.0, 0.0),
        filter: Filter | None = None,
    ) -> None:
        super().__init__(region=region, density=density, drag=drag, flow=flow, filter=filter)

    def _fill(self, row: Any, core: Core) -> None:
        row["strength"], row["drag"] = self.density, (0.0, self.drag, 0.0, self.flow)


class Attractor(Field):
    """An acceleration of strength / r² towards a point. Nothing pulls back on it.

    Args:
        position: A point, or a body whose centre of mass it follows and with which it is removed.
        strength: G times the mass that it stands for. A negative one repels.
        softening: A length within which the pull fades: r² becomes r² + softening².
        region: Where it acts.
    """

    __slots__ = ()
    _kind = ATTRACTOR
    position = Property(place)
    strength = Property(checks.number)
    softening = Property(checks.non_negative)
    region = Property(optional_region)

    def __init__(
        self,
        position: VecLike | Body,
        strength: float,
        *,
        softening: float = 0.0,
        region: Shape | None = None,
        filter: Filter | None = None,
    ) -> None:
        super().__init__(
            position=position, strength=strength, softening=softening, region=region, filter=filter
        )

    def _fill(self, row: Any, core: Core) -> None:
        position = self.position
        point = position.center_of_mass if isinstance(position, Body) else position
        row["vector"] = row["last_wake_position"] = point
        row["strength"], row["softening"] = self.strength, self.softening


def _theta(name: str, value: object) -> float:
    theta = checks.number(name, value)
    if not 0 <= theta <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {theta:g}")
    return theta


class MutualGravity(Field):
    """Newton's gravity between all dynamic bodies: exact for up to 512, a tree code for more.

    Args:
        G: The gravitational constant, in the world's units. A negative one repels.
        softening: A length within which the pull fades: r² becomes r² + softening².
        theta: The tree takes bodies as one lump if they span less than this angle. Smaller is
            more exact and slower; 0 sums every pair, however many there are.
    """

    __slots__ = ()
    _kernels = (*Field._kernels, apply_n_body, gravity_at, binding_energy)
    _kind = MUTUAL_GRAVITY
    G = Property(checks.number)
    softening = Property(checks.non_negative)
    theta = Property(_theta)

    def __init__(
        self,
        G: float,  # noqa: N803
        *,
        softening: float = 0.0,
        theta: float = 0.5,
        filter: Filter | None = None,
    ) -> None:
        super().__init__(G=G, softening=softening, theta=theta, filter=filter)

    def _fill(self, row: Any, core: Core) -> None:
        row["strength"], row["softening"], row["theta"] = self.G, self.softening, self.theta


class Jitter(Field):
    """An acceleration of one size, in a new random direction for each body at each step.

    The directions come from the world's seed, so a replay has the same ones.
    """

    __slots__ = ()
    _kind = JITTER
    acceleration = Property(checks.non_negative)
    region = Property(optional_region)

    def __init__(
        self, acceleration: float, *, region: Shape | None = None, filter: Filter | None = None
    ) -> None:
        super().__init__(acceleration=acceleration, region=region, filter=filter)

    def _fill(self, row: Any, core: Core) -> None:
        row["strength"] = self.acceleration
