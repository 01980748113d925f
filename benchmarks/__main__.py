"""The command line: `python -m benchmarks [command]`."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Callable, Collection
from importlib.util import find_spec
from pathlib import Path

from . import (
    accuracy,
    calls,
    chart,
    crate,
    craters,
    drawing,
    emitter,
    engines,
    envs,
    fluid,
    frame,
    gravity,
    rays,
    report,
    rooms,
    rough,
    rough_scenes,
    scale,
    slow_steps,
    speed,
    startup,
    sweeps,
    threads,
)

COMMANDS = {
    "speed": speed,
    "rough": rough,
    "sweeps": sweeps,
    "slow-steps": slow_steps,
    "threads": threads,
    "scale": scale,
    "calls": calls,
    "frame": frame,
    "crate": crate,
    "craters": craters,
    "rays": rays,
    "startup": startup,
    "drawing": drawing,
    "accuracy": accuracy,
    "rooms": rooms,
    "gravity": gravity,
    "emitter": emitter,
    "fluid": fluid,
    "envs": envs,
}
SCENES = {
    "speed": list(speed.BENCHMARKS),
    "rough": list(rough_scenes.SCENES),
    "all": [*speed.BENCHMARKS, *rough_scenes.SCENES],
    "slow-steps": list(slow_steps.SCENES),
}
DOCS = Path(__file__).parents[1] / "docs"


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be positive and finite")
    return float(text)


def one_of(names: Collection[str]) -> Callable[[str], str]:
    def check(name: str) -> str:
        if name not in names:
            raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(names)}")
        return name

    return check


def add_scenes_and_scales(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    """`--scale` takes every word after it, so it hands on those that name scenes."""

    class Scales(argparse.Action):
        def __call__(self, parser, args, words, option=None):
            args.scenes = [*args.scenes, *(word for word in words if word in names)]
            try:
                args.scales = [positive(word) for word in words if word not in names]
            except (ValueError, argparse.ArgumentTypeError):
                args.scales = []
            if not args.scales:
                parser.error(f"--scale takes positive numbers; the scenes are {', '.join(names)}")

    parser.add_argument(
        "scenes", nargs="*", action="extend", default=[], type=one_of(names), help=", ".join(names)
    )
    parser.add_argument(
        "--scale",
        dest="scales",
        metavar="FACTOR",
        nargs="+",
        action=Scales,
        default=[1.0],
        help="multiplies the number of bodies; a table for each (default: 1)",
    )


def chart_path(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in chart.FORMATS:
        raise argparse.ArgumentTypeError(f"must end in one of {', '.join(chart.FORMATS)}")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    if find_spec("matplotlib") is None:
        raise argparse.ArgumentTypeError("matplotlib is missing: pip install '.[bench]'")
    return path


def engine_list(text: str) -> list[str]:
    names = list(dict.fromkeys(text.lower().split(",")))
    for name in names:
        if name not in engines.NAMES:
            raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(engines.NAMES)}")
        if find_spec(name) is None:
            raise argparse.ArgumentTypeError(f"{name} is missing: pip install '.[bench]'")
    return names


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Measure Carom. The default command is speed."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    sub = {
        name: commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        for name, module in COMMANDS.items()
    }
    about = "The scenes of speed and of rough, with one geometric mean and one chart."
    sub["all"] = commands.add_parser("all", help=about, description=about)
    for name in ("speed", "all", "calls", "frame", "startup", "crate", "rays", "accuracy"):
        sub[name].add_argument(
            "--engines",
            type=engine_list,
            default=",".join(engines.NAMES),
            help="separated by commas (default: %(default)s)",
        )
    for name, steps in (("speed", None), ("threads", None), ("crate", 240)):
        sub[name].add_argument("--size", type=count, help="roughly how many bodies")
        sub[name].add_argument("--steps", type=count, default=steps, help="how many steps to time")
    for name, size, steps in (
        ("gravity", 10_000, 100),
        ("emitter", 100_000, None),
        ("fluid", 10_000, None),
    ):
        sub[name].add_argument("--size", type=count, default=size, help="default: %(default)s")
        sub[name].add_argument("--steps", type=count, default=steps, help="how many steps to time")
    sub["drawing"].add_argument("--steps", type=count, default=480, help="default: %(default)s")
    for name, scenes in SCENES.items():
        add_scenes_and_scales(sub[name], scenes)
    for name in ("rough", "all", "sweeps"):
        sub[name].add_argument("--steps", type=count, help="in place of each scene's own number")
    for name in ("speed", "rough", "all"):
        sub[name].add_argument("--chart", type=chart_path, metavar="PATH", help="draw a bar chart")
    sub["all"].set_defaults(size=None, shuffle=False)
    sub["sweeps"].add_argument(
        "parts", nargs="*", type=one_of(sweeps.SWEEPS), help=", ".join(sweeps.SWEEPS)
    )
    sub["sweeps"].add_argument(
        "--chart",
        type=chart_path,
        metavar="PATH",
        help="where to plot (default: docs/images/sweeps.png, if all is run in full)",
    )
    sub["slow-steps"].add_argument(
        "--limit", type=positive, default=30, help="seconds for a scene (default: %(default)s)"
    )
    sub["rooms"].add_argument("--first", type=int, default=0, help="seed (default: %(default)s)")
    sub["rooms"].add_argument("--count", type=count, default=200, help="default: %(default)s")
    sub["speed"].add_argument("--shuffle", action="store_true", help="create in random order")
    sub["scale"].add_argument(
        "parts", nargs="*", type=one_of(scale.PARTS), help=", ".join(scale.PARTS)
    )
    sub["scale"].add_argument(
        "--size", type=count, default=10_000, help="the smallest world (default: %(default)s)"
    )
    sub["scale"].add_argument(
        "--steps", type=count, help=f"how many steps to run; huge takes {scale.HUGE_STEPS} at most"
    )
    sub["envs"].add_argument(
        "parts", nargs="*", type=one_of(envs.PARTS), help=", ".join(envs.PARTS)
    )
    sub["calls"].add_argument("--size", type=count, default=10_000, help="default: %(default)s")
    sub["rays"].add_argument("--size", type=count, help="how many balls")
    sub["rays"].add_argument("--rays", type=count, default=10_000, help="how many rays")
    sub["accuracy"].add_argument(
        "--docs",
        type=Path,
        default=DOCS,
        help="the folder for accuracy.md and images/ (default: the project's docs)",
    )
    sub["accuracy"].add_argument(
        "--only", metavar="TEXT", help="print the cases with this in their title; write nothing"
    )
    return parser


def time_scenes(args: argparse.Namespace) -> None:
    """Run `speed`, `rough` or `all`."""
    names = args.scenes or SCENES[args.command]
    plain = [name for name in names if name in speed.BENCHMARKS]
    others = [name for name in names if name not in plain]
    if plain and args.chart and not set(args.engines) & set(engines.PEERS):
        sys.exit("--chart needs a peer among --engines to compare with")
    if args.command == "all" and not {"carom"} < set(args.engines):
        sys.exit("all needs carom and a peer among --engines")
    charted: report.Times = {}
    for factor in args.scales:
        if args.scales != [1]:
            print(f"### Scale {factor:g}\n")
        times: report.Times = {}
        if plain:
            times |= speed.run(plain, args.engines, args.size, args.steps, args.shuffle, factor)
            print()
        if others:
            times |= rough.run(others, factor, args.steps)
            print()
        if args.command == "all" and (ratios := rough.ratios(times)):
            print(report.summary(ratios, "the fastest peer"), end="\n\n")
        suffix = f" × {factor:g}" * (len(args.scales) > 1)
        charted |= {name + suffix: scene for name, scene in times.items()}
    if args.chart:
        chart.save(args.chart, charted)


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in (*COMMANDS, "all", "-h", "--help"):
        arguments = ["speed", *arguments]
    args = make_parser().parse_args(arguments)
    if args.command in ("rough", "all", "sweeps", "drawing", "fluid") and not find_spec("pyb2d3"):
        sys.exit("pyb2d3 is missing: pip install '.[bench]'")
    if args.command in ("speed", "rough", "all"):
        time_scenes(args)
    elif args.command == "sweeps":
        if not find_spec("matplotlib"):
            sys.exit("matplotlib is missing: pip install '.[bench]'")
        usual = None if args.parts or args.steps else DOCS / "images" / "sweeps.png"
        sweeps.run(args.parts or list(sweeps.SWEEPS), args.steps, args.chart or usual)
    elif args.command == "slow-steps":
        slow_steps.run(args.scenes or SCENES["slow-steps"], args.scales, args.limit)
    elif args.command == "rooms":
        rooms.run(args.first, args.count)
    elif args.command == "scale":
        scale.run(args.parts or list(scale.PARTS), args.size, args.steps)
    elif args.command == "envs":
        envs.run(args.parts or list(envs.PARTS))
    elif args.command == "calls":
        calls.run(args.engines, args.size)
    elif args.command == "crate":
        crate.run(args.engines, args.size, args.steps)
    elif args.command in ("threads", "gravity", "emitter"):
        COMMANDS[args.command].run(args.size, args.steps)
    elif args.command == "craters":
        craters.run()
    elif args.command == "rays":
        rays.run(args.engines, args.size, args.rays)
    elif args.command == "drawing":
        drawing.run(args.steps)
    elif args.command == "fluid":
        fluid.run(args.size, args.steps)
    elif args.command in ("startup", "frame"):
        COMMANDS[args.command].run(args.engines)
    else:
        accuracy.run(args.engines, args.docs, args.only)


if __name__ == "__main__":
    main(sys.argv[1:])
