"""The pygame kit: draw a world, hear it, attach sprites to it and record it."""

import os

# Set before anything below imports pygame, which otherwise prints a banner.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

# The two projects install the same package, so whichever came last has overwritten the other.
if not getattr(pygame, "IS_CE", False):
    raise ImportError(
        "Carom draws with pygame-ce, but classic pygame is installed over it. To mend that, run "
        "`pip uninstall pygame pygame-ce` and then `pip install pygame-ce`. "
        "Programs written for pygame run on pygame-ce too."
    )

from carom.view.camera import Camera
from carom.view.drawing import draw
from carom.view.recording import record
from carom.view.sounds import Sounds
from carom.view.sprite import BodySprite

__all__ = ["BodySprite", "Camera", "Sounds", "draw", "record"]
