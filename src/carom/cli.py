"""The `carom` command. Each subcommand imports only what it needs."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from carom import FormatError, __version__, checks, compile_kernels, scenes


class UsageError(Exception):
    """A mistake on the command line, to be reported in one line."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser, commands = _parser()
    try:
        if words and not words[0].startswith("-") and words[0] not in commands:
            raise UsageError(_unknown_command(words[0], commands))
        options = parser.parse_args(words)
        options.command(options)
    except (UsageError, FormatError, OSError) as error:
        text = str(error)
        if isinstance(error, OSError) and error.filename:
            text = f"{error.filename}: {error.strerror}"
        print(f"carom: {text}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="carom", description="A 2D physics engine. With no command, open the sandbox."
    )
    parser.add_argument("--version", action="version", version=f"carom {__version__}")
    parser.set_defaults(command=_sandbox)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    scene = "a name from `carom list`, or a scene, save or Tiled map"

    commands.add_parser("list", help="list the gallery").set_defaults(command=_list)

    commands.add_parser("new", help="open an empty scene, paused").set_defaults(command=_new)

    run = commands.add_parser("run", help="open a scene in the sandbox")
    run.add_argument("scene", metavar="SCENE", help=scene)
    run.set_defaults(command=_run)

    record = commands.add_parser("record", help="write a scene to a file; needs no display")
    record.add_argument("scene", metavar="SCENE", help=scene)
    record.add_argument("out", metavar="OUT", type=Path, help=".gif, .mp4, .png, .csv or .npz")
    record.add_argument("--seconds", metavar="S", type=float, default=5, help="default: 5")
    record.add_argument("--fps", type=float, help="frames or samples a second")
    record.add_argument("--size", metavar="WxH", type=_size, help="in pixels, such as 640x400")
    record.set_defaults(command=_record)

    compile_ = commands.add_parser("compile", help="compile every kernel ahead of time")
    compile_.set_defaults(command=_compile)
    return parser, list(commands.choices)


def _unknown_command(word: str, commands: list[str]) -> str:
    options = {name: f"carom {name}" for name in commands}
    options |= {scene.name: f"carom run {scene.name}" for scene in scenes.gallery()}
    near = " or ".join(f"`{options[name]}`" for name in checks.nearest(word, options))
    hint = f"did you mean {near}?" if near else f"choose from {', '.join(commands)}"
    return f"there is no command {word!r}; {hint}"


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d+)[xX×](\d+)", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"expected a size such as 640x400, not {text!r}")


def _scene(name: str) -> scenes.Scene:
    """A gallery name wins over a file of the same name, which ./name reaches."""
    path = Path(name)
    try:
        return scenes.find(name)
    except ValueError as error:
        if not (path.suffix or path.name != name or path.is_file()):
            raise UsageError(error) from None
    from carom.formats.loading import load

    path.stat()  # A missing file is reported before any window opens.
    return scenes.Scene(path.stem, str(path), lambda: load(path), file=path)


def _sandbox(options: argparse.Namespace) -> None:
    from carom.sandbox.launch import play

    play(_scene(scenes.DEFAULT), invisible_ok=False)


def _list(options: argparse.Namespace) -> None:
    width = max(len(scene.name) for scene in scenes.gallery())
    for scene in scenes.gallery():
        print(f"{scene.name:{width}}  {scene.description}")


def _new(options: argparse.Namespace) -> None:
    from carom.sandbox.launch import play_new

    play_new()


def _run(options: argparse.Namespace) -> None:
    scene = _scene(options.scene)
    from carom.sandbox.launch import play

    play(scene)


def _record(options: argparse.Namespace) -> None:
    scene = _scene(options.scene)
    from carom.view.recording import check_suffix, record

    try:
        check_suffix(options.out)  # before building the world, which may have to compile
        world = scene.build()
        hooks = {k: v for k, v in scene.callbacks(world).items() if k in ("on_frame", "on_draw")}
        given = {name: getattr(options, name) for name in ("seconds", "fps", "size")}
        record(world, options.out, overlays=scene.overlays, **given, **hooks)
    except FormatError:
        raise
    except (ValueError, ImportError) as error:
        raise UsageError(error) from None
    print(f"Wrote {options.out}")


def _compile(options: argparse.Namespace) -> None:
    from carom.native.discovery import all_kernels

    all_kernels()  # imports them: the view has kernels of its own
    compile_kernels()
    print("Every kernel is compiled.")
