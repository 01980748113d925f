"""The exceptions that are Carom's own. A bad argument is a plain ValueError or TypeError."""

from collections.abc import Iterable
from typing import Any


class RemovedError(RuntimeError):
    """An object was used after it was removed from its world."""


class FormatError(ValueError):
    """A file could not be understood. The message names the file and the place."""


class RunawayError(RuntimeError):
    """The motion of some bodies left the range that can be simulated; `bodies` holds them."""

    def __init__(self, message: str, bodies: Iterable[Any] = ()) -> None:
        super().__init__(message)
        self.bodies: tuple[Any, ...] = tuple(bodies)
