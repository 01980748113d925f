"""Hits made audible."""

from __future__ import annotations

import io
import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pygame

from carom import Body, Hit, Material, World, checks
from carom.view import synth
from carom.view.bodies import reach_of
from carom.view.camera import Camera
from carom.view.extent import room
from carom.view.silence import quietly

Source = float | str | os.PathLike[str] | pygame.mixer.Sound | None

_WALL_PITCHES = {"bottom": 130.8, "left": 196.0, "right": 261.6, "top": 329.6}  # a C major chord
_PENTATONIC = tuple(392.0 * 2 ** (step / 12) for step in (0, 2, 5, 7, 9, 12, 14, 17, 19, 21))
_DEEPEST_REACH = 0.6  # metres; a shape this large gets the lowest note
_STEPS_PER_HALVING = 3  # up the scale, for a shape of half the size
_SOFTEST, _LOUDEST = 0.3, 10.0  # approach speeds, in metres a second
_BURST, _PER_SECOND = 4, 20  # how many sounds may start at once, and in the long run
_REST = 0.08  # seconds that a moving body stays quiet after it has sounded
_CANDIDATES = 16  # only the hardest hits of a frame are looked at


@dataclass(frozen=True)
class Note:
    """A sound that `Sounds.play` chose: its source, volume (0 to 1) and pan (-1 to 1)."""

    source: Source
    volume: float
    pan: float


class Sounds:
    """Plays a world's hits: louder for harder ones, panned, and only a few at once.

    Call `play` after each `advance` or `step`. By default each wall has its own note, and
    larger bodies sound deeper. With no audio device it is silent.
    """

    __slots__ = (
        "_allowance",
        "_assigned",
        "_last",
        "_loaded",
        "_time",
        "_volume",
        "_world",
        "camera",
    )

    def __init__(self, world: World, *, camera: Camera | None = None, volume: float = 1.0) -> None:
        self._world = checks.instance("world", world, World)
        self.camera = None if camera is None else checks.instance("camera", camera, Camera)
        self.volume = volume
        self._assigned: dict[Body | Material, Source] = {}
        self._loaded: dict[Source, pygame.mixer.Sound] = {}
        self._last: dict[Body, float] = {}
        self._allowance = float(_BURST)
        self._time = -math.inf
        if not pygame.mixer.get_init():
            try:
                with quietly():
                    pygame.mixer.init()
                pygame.mixer.set_num_channels(24)
            except pygame.error:
                pass  # no audio device

    @property
    def audible(self) -> bool:
        """Whether there is an audio device to play on."""
        return bool(pygame.mixer.get_init())

    @property
    def volume(self) -> float:
        """The volume of the hardest hits, from 0 to 1."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        if checks.non_negative("volume", volume) > 1:
            raise ValueError(f"volume must be from 0 to 1, got {volume}")
        self._volume = float(volume)

    def assign(self, target: Body | Material, sound: Source) -> None:
        """Give a body or material its sound: a file, a pygame Sound, a pitch in Hz, or None.

        None is silence. A body's sound comes before a material's.
        """
        if not isinstance(target, Body | Material):
            raise TypeError(f"target must be a Body or a Material, not {type(target).__name__}")
        if isinstance(sound, str | os.PathLike):
            if not Path(sound).is_file():
                raise FileNotFoundError(f"sound {os.fspath(sound)!r} does not exist")
        elif sound is not None and not isinstance(sound, pygame.mixer.Sound):
            sound = checks.positive("sound", sound)
            if not 20 <= sound <= 20_000:
                raise ValueError(f"sound must be a pitch from 20 to 20,000 Hz, got {sound}")
        if self.audible and sound is not None:
            self._load(sound)
        self._assigned[target] = sound

    def play(self) -> list[Note]:
        """Play the hits of the last `step` or `advance`, and return the notes chosen."""
        now, hits = self._world.time, self._world.events.hits
        if now == self._time:
            return []
        self._allowance = min(self._allowance + abs(now - self._time) * _PER_SECOND, _BURST)
        self._last = {body: then for body, then in self._last.items() if 0 <= now - then < _REST}
        self._time = now
        notes = []
        speeds = hits.speeds / self._world.units_per_meter
        for index in np.argsort(-speeds)[:_CANDIDATES].tolist():
            if speeds[index] < _SOFTEST or self._allowance < 1:
                break
            hit = hits[index]
            if hit.a in self._last or hit.b in self._last or (source := self._source(hit)) is None:
                continue
            self._allowance -= 1
            for body in (hit.a, hit.b):
                if not body.removed and body.kind == "dynamic":
                    self._last[body] = now
            loudness = min(float(speeds[index]) / _LOUDEST, 1.0)
            notes.append(Note(source, self._volume * loudness, self._pan(hit.point)))
        if self.audible:
            for note in notes:
                self._sound(note)
        return notes

    def _source(self, hit: Hit) -> Source:
        pairs = ((hit.a, hit.shape_a), (hit.b, hit.shape_b))
        materials = [shape.material or (None if b.removed else b.material) for b, shape in pairs]
        for target in (hit.a, hit.b, *materials):
            if target in self._assigned:
                return self._assigned[target]
        if (walls := self._world.walls) is not None:
            for side, pitch in _WALL_PITCHES.items():
                if getattr(walls, side) in (hit.a, hit.b):
                    return pitch
        meters = min(reach_of(hit.shape_a), reach_of(hit.shape_b)) / self._world.units_per_meter
        step = round(-_STEPS_PER_HALVING * math.log2(max(meters, 1e-6) / _DEEPEST_REACH))
        return _PENTATONIC[min(max(step, 0), len(_PENTATONIC) - 1)]

    def _pan(self, point: tuple[float, float]) -> float:
        if self.camera is not None:
            across = self.camera.to_screen(point).x / self.camera.size[0]
        elif walls := room(self._world):
            across = (point[0] - walls[0].x) / (walls[1].x - walls[0].x)
        else:
            return 0.0
        return min(max(2 * across - 1, -1.0), 1.0)

    def _load(self, source: Source) -> pygame.mixer.Sound:
        if isinstance(source, pygame.mixer.Sound):
            return source
        if source not in self._loaded:
            file = io.BytesIO(synth.knock(source)) if isinstance(source, float) else source
            try:
                self._loaded[source] = pygame.mixer.Sound(file)  # type: ignore[arg-type]
            except pygame.error as error:
                raise ValueError(f"sound {str(source)!r} cannot be read: {error}") from None
        return self._loaded[source]

    def _sound(self, note: Note) -> None:
        if not (note.volume > 0 and (channel := self._load(note.source).play())):
            return
        _, _, speakers = pygame.mixer.get_init() or (0, 0, 0)
        if speakers == 2:
            turn = (1 + 0.8 * note.pan) * math.pi / 4  # equal power, and never in one ear only
            channel.set_volume(note.volume * math.cos(turn), note.volume * math.sin(turn))
        else:  # SDL would ignore two volumes, or take them for a direction
            channel.set_volume(note.volume)
