"""The command line: `python -m benchmarks [command]`."""

from __future__ import annotations

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from . import (
    accuracy,
    calls,
    chart,
    crate,
    drawing,
    emitter,
    engines,
    fluid,
    gravity,
    rays,
    scale,
    speed,
    startup,
    threads,
)

COMMANDS = {
    "speed": speed,
    "threads": threads,
    "scale": scale,
    "calls": calls,
    "crate": crate,
    "rays": rays,
    "startup": startup,
    "drawing": drawing,
    "accuracy": accuracy,
    "gravity": gravity,
    "emitter": emitter,
    "fluid": fluid,
}


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def scene(name: str) -> str:
    if name not in speed.BENCHMARKS:
        raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(speed.BENCHMARKS)}")
    return name


def part(name: str) -> str:
    if name not in scale.PARTS:
        raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(scale.PARTS)}")
    return name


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
    for name in ("speed", "calls", "crate", "rays", "accuracy"):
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
    sub["speed"].add_argument("scenes", nargs="*", type=scene, help=", ".join(speed.BENCHMARKS))
    sub["speed"].add_argument("--shuffle", action="store_true", help="create in random order")
    sub["speed"].add_argument("--chart", type=chart_path, metavar="PATH", help="draw a bar chart")
    sub["scale"].add_argument("parts", nargs="*", type=part, help=", ".join(scale.PARTS))
    sub["scale"].add_argument(
        "--size", type=count, default=10_000, help="the smallest world (default: %(default)s)"
    )
    sub["scale"].add_argument(
        "--steps", type=count, help=f"how many steps to run; huge takes {scale.HUGE_STEPS} at most"
    )
    sub["calls"].add_argument("--size", type=count, default=10_000, help="default: %(default)s")
    sub["rays"].add_argument("--size", type=count, help="how many balls")
    sub["rays"].add_argument("--rays", type=count, default=10_000, help="how many rays")
    sub["accuracy"].add_argument(
        "--docs",
        type=Path,
        default=Path(__file__).parents[1] / "docs",
        help="the folder for accuracy.md and images/ (default: the project's docs)",
    )
    sub["accuracy"].add_argument(
        "--only", metavar="TEXT", help="print the cases with this in their title; write nothing"
    )
    return parser


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["speed", *arguments]
    args = make_parser().parse_args(arguments)
    if args.command == "speed":
        names = args.scenes or list(speed.BENCHMARKS)
        if args.chart and not set(args.engines) & set(engines.PEERS):
            sys.exit("--chart needs a peer among --engines to compare with")
        speed.run(names, args.engines, args.size, args.steps, args.shuffle, args.chart)
    elif args.command == "scale":
        scale.run(args.parts or list(scale.PARTS), args.size, args.steps)
    elif args.command == "calls":
        calls.run(args.engines, args.size)
    elif args.command == "crate":
        crate.run(args.engines, args.size, args.steps)
    elif args.command in ("threads", "gravity", "emitter"):
        COMMANDS[args.command].run(args.size, args.steps)
    elif args.command == "rays":
        rays.run(args.engines, args.size, args.rays)
    elif args.command == "drawing":
        if find_spec("pyb2d3") is None:
            sys.exit("pyb2d3 is missing: pip install '.[bench]'")
        drawing.run(args.steps)
    elif args.command == "fluid":
        if find_spec("pyb2d3") is None:
            sys.exit("pyb2d3 is missing: pip install '.[bench]'")
        fluid.run(args.size, args.steps)
    elif args.command == "startup":
        startup.run()
    else:
        accuracy.run(args.engines, args.docs, args.only)


if __name__ == "__main__":
    main(sys.argv[1:])
