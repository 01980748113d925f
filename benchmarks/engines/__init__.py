"""One small adapter per engine, all with the interface of `Engine`."""

from importlib import import_module

from .base import Array, Engine, UnsupportedError

__all__ = ["NAMES", "PEERS", "Array", "Engine", "UnsupportedError", "load"]

PEERS = ("pymunk", "pyb2d3")
NAMES = ("carom", *PEERS)


def load(name: str) -> type[Engine]:
    """The adapter of one of NAMES; its engine is imported only now."""
    return import_module(f"{__name__}.{name}").Adapter
