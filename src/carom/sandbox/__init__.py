"""The sandbox: a window in which to watch a world and play with it."""

import carom.view  # noqa: F401 - first, because it silences pygame's banner
from carom.sandbox.launch import show

__all__ = ["show"]
