"""What several scenes draw over their worlds."""

import pygame

from carom.geometry.vec2 import VecLike
from carom.view import Camera, palette
from carom.view.text import rendered

INK, FAINT = "#e6ebf6", "#929db6"


def write(
    surface: pygame.Surface, camera: Camera, text: str, at: VecLike, height: float, color: str = INK
) -> None:
    """Centre some lines of text on a world point. Each is `height` world units high."""
    pixels, lines = round(min(max(height * camera.scale, 4), 96)), text.splitlines()
    x, y = camera.to_screen(at)
    for row, line in enumerate(lines):
        label = rendered(line, palette.rgba(color), pixels)
        down = 1.25 * pixels * (row - (len(lines) - 1) / 2)
        surface.blit(label, label.get_frect(center=(x, y + down)))


def glow(surface: pygame.Surface, strength: int) -> None:
    """Let all that is bright shine on its surroundings."""
    width, height = surface.get_size()
    light = pygame.transform.smoothscale(surface, (max(width // 8, 1), max(height // 8, 1)))
    light.fill(palette.BACKGROUND, special_flags=pygame.BLEND_RGB_SUB)
    blurred = pygame.transform.gaussian_blur(light, 4)
    light.fill("black")
    for _ in range(strength):
        light.blit(blurred, special_flags=pygame.BLEND_RGB_ADD)
    light = pygame.transform.smoothscale(light, (width, height))
    surface.blit(light, special_flags=pygame.BLEND_RGB_ADD)
