"""Cases with known answers on each engine, side by side; writes docs/accuracy.md."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import engines, report
from . import contact, fields, flight, fluids, joints, plots, soft
from .case import Case, Result

# To add a table, write a module with a SECTION and list it here.
SECTIONS = (
    flight.SECTION,
    contact.SECTION,
    joints.SECTION,
    fields.SECTION,
    fluids.SECTION,
    soft.SECTION,
)

METHOD = """\
## Method

`python -m benchmarks accuracy` writes the tables above; the cases are in `benchmarks/accuracy/`.

- Every engine gets the same scene, in metres, with g = 10 m/s² and steps of 1/60 s. Boxes are
  1 m wide and e is the restitution. Figures are computed from positions, velocities and events,
  by the same code for all, and a case fails when its figure is outside the stated tolerance.
- Each case runs with sleep off and with the engine's default for sleep (off in pymunk, on in the
  others), and must pass both. The figure is for sleep off, unless only the other run fails.
- Settings are the defaults, with no flag on any body, such as Box2D's `bullet`. pyb2d3 takes
  4 sub-steps and pymunk 10 iterations. Pymunk's slop is 5 mm, as its default is meant for pixels,
  and its coefficients are chosen so that their products are the scene's. Shorter steps or tuning
  would improve many of the peers' figures.
- The peers have no call to resize a room, so their walls are replaced. Pymunk has no hit event,
  so its `begin` callback counts as one.
- A hinge's target is a `GearJoint` in pymunk.
- What Carom still gets wrong, outside these cases, is in [Limits](limits.md#known-faults)."""
ROOMS = "\n## Random rooms\n"
"""The page's last section, which is kept as it is: its figures come from the `rooms` command."""


@dataclass(frozen=True)
class Cell:
    result: Result
    supported: bool = True

    def __str__(self) -> str:
        if not self.supported:
            return self.result.text
        return f"✓ {self.result.text}" if self.result.passed else f"**✗ {self.result.text}**"


def judge(case: Case, engine: str) -> Cell:
    try:
        awake, default = (
            case.measure(partial(engines.load(engine), sleep=sleep)) for sleep in (False, True)
        )
    except engines.UnsupportedError as missing:
        return Cell(Result(f"no {missing}", False), supported=False)
    if awake.passed and not default.passed:
        return Cell(Result(f"{default.text}, with sleep on", False, default.curve))
    return Cell(awake)


Rows = dict[Case, dict[str, Cell]]


def _measure(cases: Sequence[Case], names: Sequence[str]) -> Rows:
    rows = {}
    for case in cases:
        print(case.title, file=sys.stderr)
        rows[case] = {name: judge(case, name) for name in names}
    return rows


def _table(cases: Sequence[Case], rows: Rows, names: Sequence[str]) -> str:
    lines = [[case.title, case.right, *map(str, rows[case].values())] for case in cases]
    return report.table(["Case", "Right result", *names], lines)


def _summary(rows: Rows, names: Sequence[str]) -> str:
    scores = (f"{name} {sum(row[name].result.passed for row in rows.values())}" for name in names)
    lines = [f"Cases passed, of {len(rows)}: {', '.join(scores)}."]
    if "carom" in names:
        failures = [
            f"- {case.title}: {row['carom'].result.text} (right: {case.right})"
            for case, row in rows.items()
            if not row["carom"].result.passed
        ]
        if failures:
            lines += ["", "Carom fails these:", "", *failures]
    return "\n".join(lines)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.tmp")
    draft.write_bytes(content)
    draft.replace(path)


def run(names: Sequence[str], docs: Path, only: str | None) -> None:
    cases = [case for section in SECTIONS for case in section.cases]
    if only is not None:
        cases = [case for case in cases if only.lower() in case.title.lower()]
        if not cases:
            raise SystemExit(f"no case has {only!r} in its title")
        print(_table(cases, _measure(cases, names), names))
        return

    rows = _measure(cases, names)
    intro = "Scenes whose right result is known from physics, on each engine at its defaults."
    parts = ["# Accuracy", intro, _summary(rows, names)]
    for section in SECTIONS:
        parts += [f"## {section.title}", _table(section.cases, rows, names)]
        for case in section.cases:
            curves = {name: c.result.curve for name, c in rows[case].items() if c.result.curve}
            if case.plot and curves:
                image = f"images/accuracy-{case.plot.name}.png"
                _write(docs / image, plots.draw(case.plot, curves))
                parts += [f"{case.title}:", f"![{case.title}]({image})"]
    parts += [METHOD, f"Measured on {report.machine(names)}"]
    page = docs / "accuracy.md"
    kept = page.read_text("utf-8").partition(ROOMS)[1:] if page.exists() else ()
    _write(page, "".join(["\n\n".join(parts), "\n", *kept]).encode())
    print(f"{_summary(rows, names)}\n\nWrote {page}")
