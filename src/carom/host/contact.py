"""`Contact`: what `on_contact` is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from carom.engine.state.contact_control import OWN_FRICTION, OWN_RESTITUTION, OWN_SURFACE_SPEED
from carom.geometry.material import check_surface
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2

if TYPE_CHECKING:
    from carom.api.body import Body


class Meeting(NamedTuple):
    a: Body
    b: Body
    shape_a: Shape
    shape_b: Shape
    point: Vec2
    normal: Vec2
    speed: float

    def _flipped(self) -> Meeting:
        a, b, shape_a, shape_b, point, normal, speed = self
        return Meeting(b, a, shape_b, shape_a, point, -normal, speed)


@dataclass(slots=True)
class Decision:
    """What the callbacks of one meeting have said so far."""

    friction: float
    restitution: float
    surface_speed: float
    changed: int = 0  # bits of `Contact.control`
    ignored: bool = False
    stuck: Meeting | None = None  # as the callback that said so saw it
    is_open: bool = True


class Contact:
    """Two solid shapes that meet, and have yet to push. What is decided holds until they part."""

    __slots__ = ("_decision", "_meeting")

    def __init__(self, meeting: Meeting, decision: Decision) -> None:
        self._meeting, self._decision = meeting, decision

    def __repr__(self) -> str:
        return f"<Contact of {self.a!r} and {self.b!r}>"

    def _open(self) -> Decision:
        if not self._decision.is_open:
            raise RuntimeError("a contact can be decided only inside the on_contact that it is for")
        return self._decision

    def _set(self, name: str, value: object, bit: int) -> None:
        setattr(self._open(), name, check_surface(name, value))
        self._decision.changed |= bit

    @property
    def a(self) -> Body:
        """In a body's own callback, that body."""
        return self._meeting.a

    @property
    def b(self) -> Body:
        """The other body."""
        return self._meeting.b

    @property
    def shape_a(self) -> Shape:
        """The shape of `a` that is met."""
        return self._meeting.shape_a

    @property
    def shape_b(self) -> Shape:
        """The shape of `b` that is met."""
        return self._meeting.shape_b

    @property
    def point(self) -> Vec2:
        """Where they meet."""
        return self._meeting.point

    @property
    def normal(self) -> Vec2:
        """From `a` to `b`."""
        return self._meeting.normal

    @property
    def speed(self) -> float:
        """How fast they close along the normal."""
        return self._meeting.speed

    @property
    def friction(self) -> float:
        """At first, what their materials mix to."""
        return self._decision.friction

    @friction.setter
    def friction(self, value: float) -> None:
        self._set("friction", value, OWN_FRICTION)

    @property
    def restitution(self) -> float:
        """At first, what their materials mix to."""
        return self._decision.restitution

    @restitution.setter
    def restitution(self, value: float) -> None:
        self._set("restitution", value, OWN_RESTITUTION)

    @property
    def surface_speed(self) -> float:
        """That of a belt around either shape, clockwise as seen. At first, the sum of the two."""
        return self._decision.surface_speed

    @surface_speed.setter
    def surface_speed(self, value: float) -> None:
        self._set("surface_speed", value, OWN_SURFACE_SPEED)

    def ignore(self) -> None:
        """Let them pass through each other. Their begin and end are still reported."""
        self._open().ignored = True

    def stick(self) -> None:
        """Weld them as they met, unless they are ignored. The `Weld` is there after the step."""
        self._open().stuck = self._meeting
