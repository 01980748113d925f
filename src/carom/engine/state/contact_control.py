"""Contacts that the user decides: who is listening, what is asked, and what is answered."""

from carom.native.formula import Vec
from carom.native.record import F32, I8, I32, Record
from carom.native.table import Scratch

LISTENED, IGNORED, STUCK, OWN_FRICTION, OWN_RESTITUTION, OWN_SURFACE_SPEED = 1, 2, 4, 8, 16, 32
"""The bits of `Contact.control`. All but the first are an answer, and last as long as the touch."""

DECIDES, HEARS_FIXED = 1, 2
"""A body's callbacks: it has `on_contact`; if kinematic, it meets static and kinematic bodies."""


class Answer(Record):
    control: int
    friction: F32
    restitution: F32
    surface_speed: F32


class Question(Record):
    """Two solid shapes as they meet."""

    a: I32
    b: I32
    shape_a: I32
    shape_b: I32
    point: Vec
    normal: Vec
    speed: float


class EndedAnswer(Record):
    """That of a touch which has just ended, in case it goes on with another piece."""

    a: I32
    b: I32
    shape_id_a: I32
    shape_id_b: I32
    answer: Answer


class CategoryPair(Record):
    first: int
    second: int


class ContactControl(Record):
    """Callbacks are in no copy of a world, and so neither is what follows from them."""

    callback: int  # during a step, the address of the function that fills in `answer`
    question: Question
    answer: Answer
    by_body: Scratch[I8]  # up to the last body that has a callback
    pairs: Scratch[CategoryPair]  # of the world's own callbacks; two zeros stand for all
    ended: Scratch[EndedAnswer]
