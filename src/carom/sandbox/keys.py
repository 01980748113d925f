"""The names of keys, on any keyboard layout."""

from __future__ import annotations

import string

import pygame
from pygame.event import Event

COMMAND = pygame.KMOD_CTRL | pygame.KMOD_GUI
# What a US keyboard has at each place. Scancodes run through the alphabet, then the digits.
_DIGITS = dict(enumerate("1234567890", pygame.KSCAN_1))
_PLACES = {
    **dict(enumerate(string.ascii_lowercase, pygame.KSCAN_A)),
    pygame.KSCAN_COMMA: ",",
    pygame.KSCAN_PERIOD: ".",
}


def name_of(event: Event) -> str:
    """pygame's name for a key, or else for the key in its place on a US keyboard.

    pygame has none for a Russian letter. On AZERTY the digits and the full stop need Shift.
    """
    name, place = pygame.key.name(event.key), getattr(event, "scancode", 0)
    if place in _DIGITS:
        return _DIGITS[place]
    if getattr(event, "unicode", "") in (",", ".") and len(name) == 1:  # not the keypad's "[.]"
        return str(event.unicode)
    return name or _PLACES.get(place, "")


def chord(event: Event, name: str) -> str:
    """A key's name with the modifiers that change its meaning. Command counts as Ctrl."""
    held = getattr(event, "mod", 0)
    if not held & COMMAND or held & pygame.KMOD_RALT:  # Windows reports AltGr as Ctrl and Alt
        return name
    return f"ctrl+{'shift+' if held & pygame.KMOD_SHIFT else ''}{name}"
