"""The pygame kit: draw a world, hear it, attach sprites to it and record it."""

import os

# Set before anything below imports pygame, which otherwise prints a banner.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from carom.view.camera import Camera
from carom.view.drawing import draw
from carom.view.recording import record
from carom.view.sounds import Sounds
from carom.view.sprite import BodySprite

__all__ = ["BodySprite", "Camera", "Sounds", "draw", "record"]
