"""One small adapter per engine, all with the interface of `Engine`."""

from collections.abc import Mapping
from importlib import import_module

from .base import Array, Engine, UnsupportedError

__all__ = ["NAMES", "PEERS", "Array", "Engine", "UnsupportedError", "fastest_peer", "load"]

PEERS = ("pymunk", "pyb2d3")
NAMES = ("carom", *PEERS)


def fastest_peer(times: Mapping[str, float]) -> float | None:
    """The least of the peers' times, if any peer was timed."""
    return min((times[peer] for peer in PEERS if peer in times), default=None)


def load(name: str) -> type[Engine]:
    """The adapter of one of NAMES; its engine is imported only now."""
    return import_module(f"{__name__}.{name}").Adapter
