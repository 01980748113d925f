"""A game to freeze. It has no console, so it writes what it did to `report.json`."""

import json
import sys
from pathlib import Path

sys.stdout = sys.stderr = None  # as under `pythonw`, or PyInstaller's `--windowed`


def play():
    import pygame

    import carom
    from carom import scenes

    for scene in scenes.gallery():
        scene.build().step()

    world = carom.World((0, -10))
    ball = world.add_body(carom.Circle(1), look=carom.Look(color="tomato"))
    for _ in range(60):
        world.step()
    world.save("game.carom")
    carom.record(scenes.find("logo").build(), "logo.gif", seconds=0.1, progress=True)
    frames = []

    def leave_soon(elapsed):
        frames.append(elapsed)
        if len(frames) == 3:
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    fall = ball.position.y
    carom.show(world, on_frame=leave_soon)
    return {
        "scenes": [scene.name for scene in scenes.gallery()],
        "falls": [fall, carom.load("game.carom").bodies[0].position.y],
        "frames": len(frames),
    }


try:
    Path("report.json").write_text(json.dumps(play()))
finally:
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
