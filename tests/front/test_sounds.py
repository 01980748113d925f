import io
import wave
from pathlib import Path

import numpy as np
import pygame
import pytest

from carom import Circle, Material, World
from carom.view import Sounds, synth

RUBBER = Material(restitution=1, friction=0)


@pytest.fixture(autouse=True)
def _mixer_off_afterwards():
    yield
    pygame.mixer.quit()


def thrown(velocity, position=(200, 200)):
    world = World.screen(400, 400, gravity=(0, 0))
    return world, world.add_body(Circle(10), position=position, velocity=velocity, material=RUBBER)


def listen(world, sounds, seconds):
    notes = []
    for _ in range(round(seconds * 60)):
        world.step()
        notes += sounds.play()
    return notes


def note_of(velocity):
    world, _ = thrown(velocity)
    (note,) = listen(world, Sounds(world), 250 / np.hypot(*velocity))
    return note


def test_each_wall_has_its_own_sound():
    notes = [note_of(velocity) for velocity in ((400, 0), (-400, 0), (0, 400), (0, -400))]
    assert len({note.source for note in notes}) == 4
    assert [note.pan for note in notes] == pytest.approx([1, -1, 0, 0], abs=0.05)
    assert pygame.mixer.get_busy()


def test_a_harder_hit_is_louder():
    assert note_of((0, 800)).volume > 2 * note_of((0, 200)).volume > 0


def test_a_pile_is_no_machine_gun():
    world = World.screen(400, 400)
    grid = [(12 + 15 * x + y % 2, 12 + 15 * y) for x in range(25) for y in range(16)]
    world.add_bodies(Circle(6), grid, material=Material(restitution=0.7))
    assert 10 < len(listen(world, Sounds(world), 2)) <= 44


def test_the_same_hit_is_not_played_twice():
    world, _ = thrown((0, 600), position=(200, 385))
    sounds = Sounds(world)
    world.step()
    assert (len(sounds.play()), len(sounds.play())) == (1, 0)


def test_a_bodys_sound_comes_before_its_materials_and_none_is_silence():
    Path("own.wav").write_bytes(synth.knock(500.0))
    world, ball = thrown((0, 760))
    sounds = Sounds(world)
    heard = []
    for target, sound in ((RUBBER, 880), (ball, "own.wav"), (ball, None)):
        sounds.assign(target, sound)
        heard.append([note.source for note in listen(world, sounds, 0.5)])
    assert heard == [[880], ["own.wav"], []]


def test_a_ball_removed_by_its_own_hit_is_still_heard():
    world, ball = thrown((0, 600))
    ball.on_hit(lambda hit: world.remove(ball))
    assert len(listen(world, Sounds(world), 0.5)) == 1


def test_bad_sounds_are_refused_at_once():
    world, ball = thrown((0, 0))
    sounds = Sounds(world)
    Path("text.wav").write_text("not a sound")
    with pytest.raises(FileNotFoundError, match=r"gone\.wav"):
        sounds.assign(ball, "gone.wav")
    with pytest.raises(ValueError, match=r"text\.wav"):
        sounds.assign(ball, "text.wav")
    with pytest.raises(ValueError, match="volume"):
        sounds.volume = 2


def test_without_an_audio_device_all_is_silent(monkeypatch, capfd):
    pygame.mixer.quit()
    monkeypatch.setenv("SDL_AUDIODRIVER", "absent")
    world, _ = thrown((0, 600))
    sounds = Sounds(world)
    assert len(listen(world, sounds, 0.5)) == 1
    assert not sounds.audible
    assert capfd.readouterr().err == ""


def test_a_knock_has_its_pitch():
    with wave.open(io.BytesIO(synth.knock(440.0))) as file:
        signal = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    assert np.abs(np.fft.rfft(signal, synth.RATE)).argmax() == pytest.approx(440, abs=2)


@pytest.mark.parametrize("speakers", [1, 4, 6])
def test_volume_is_heeded_by_a_mixer_that_is_not_stereo(speakers):
    pygame.mixer.init(channels=speakers, allowedchanges=0)
    world, _ = thrown((0, 600))
    listen(world, Sounds(world, volume=0.5), 0.5)
    assert pygame.mixer.Channel(0).get_volume() == pytest.approx(0.5 * 6 / 10, abs=0.01)
