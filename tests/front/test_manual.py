"""The examples in the pages about the sandbox and the pygame kit run as written."""

import re
from pathlib import Path

import pygame
import pytest

DOCS = Path(__file__).parents[2] / "docs"


def blocks_of(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("page", ["sandbox.md", "pygame.md", "tutorial.md", "notebooks.md"])
def test_the_examples_run(page, monkeypatch):
    frames = []

    def events():
        frames.append(None)
        space = pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE)
        click = pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=(400, 300), button=1)
        return [pygame.event.Event(pygame.QUIT)] if len(frames) % 5 == 0 else [space, click]

    monkeypatch.setattr(pygame.event, "get", events)
    try:
        exec("\n".join(blocks_of(page)), {"__name__": "__main__"})
    finally:
        pygame.quit()
    assert len(frames) >= 5


def test_the_tutorial_adds_up_to_the_game():
    game = (DOCS.parent / "examples" / "bricks.py").read_text(encoding="utf-8")
    steps = [block for block in blocks_of("tutorial.md")[2:] if "show(" not in block]
    assert "\n\n".join(steps) == game.partition('"""\n\n')[2]
