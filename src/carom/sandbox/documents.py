"""New, Open, Save and Export, and asking before work is lost."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from carom import Vec2, World
from carom.sandbox.graph import Graph
from carom.sandbox.scene_setup import Setup, read, write
from carom.sandbox.session import Program
from carom.writing import unused_name

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_READABLE = (".carom", ".toml", ".json", ".tmx", ".tmj")
_FIRST_VIEW = Vec2(-3, -1), Vec2(3, 3)  # in metres
_HINT = "Lay some Ground, add a Box or a Ball, and type its values on the right. Space runs it."


def empty_program() -> Program:
    """A world in metres with nothing in it, paused, and with the lab's tools out."""
    setup = Setup(paused=True, lab=True, grid=True, view=_FIRST_VIEW)
    # A sleeping body has no fresh forces to show, and a slow one would be stopped.
    return Program(World(sleep=False), "untitled", _HINT, setup=setup)


def program_in(path: Path) -> Program:
    """The world in a file, as it was left."""
    world, setup = read(path)
    return Program(world, path.stem, setup=setup)


def unless_unsaved(app: Sandbox, then: Callable[[], object]) -> None:
    """Do something that would lose the present world, after asking if there is work in it."""
    app.tool.cancel()
    if not app.session.editor.unsaved:
        then()
        return
    from carom.sandbox.dialogs import Question

    answers: dict[str, Callable[[], object]] = {
        "Save": lambda: save(app) and then(),
        "Don't save": then,
    }
    app.dialog = Question(app, "Unsaved work", f"Save your changes to {app.session.name}?", answers)


def new(app: Sandbox) -> None:
    """Begin an empty scene."""
    unless_unsaved(app, lambda: app.open(empty_program()))


def open_file(app: Sandbox) -> None:
    """Ask for a file, and open it. Save then writes to it, if it is a save."""

    def choose(path: Path) -> None:
        open_path(app, path, save_to=path.suffix.lower() == ".carom")

    _ask(app, "Open", "", _READABLE, choose)


def open_path(app: Sandbox, path: Path, *, save_to: bool = False) -> None:
    """Replace the world with a file's. One that cannot be read raises, before any question."""
    program, own = program_in(path), app.session.path
    is_own = own is not None and own.resolve() == path.resolve()

    def replace() -> None:
        app.open(program_in(path) if is_own else program)  # the answer may have been to save it
        if save_to or is_own:
            app.session.path = path

    app.close_dialog()
    unless_unsaved(app, replace)


def save(app: Sandbox) -> bool:
    """Write to the session's file, or else a new one, which the lab keeps to. Say if it worked."""
    path = app.session.path or unused_name(app.session.name, ".carom")
    if (saved := _report(app, path, lambda: _save(app, path))) and app.session.lab:
        app.session.path = path
    return saved


def save_as(app: Sandbox) -> None:
    """Ask for a name, which Save then keeps to."""

    def write_file(path: Path) -> None:
        _save(app, path)
        app.session.path = path

    _ask_to_write(app, "Save", f"{app.session.name}.carom", write_file)


def export_scene(app: Sandbox) -> None:
    """Write the scene as it was built, in TOML."""
    from carom.formats.scene_writer import write_scene

    def write_file(path: Path) -> str:
        with app.session.timeline.excursion():
            app.session.world.restore(app.session.timeline.start)
            app.session.let_go()
            left_out = write_scene(app.session.world, path)
        return f", without {' or '.join(left_out)}" if left_out else ""

    _ask_to_write(app, "Export", f"{app.session.name}.toml", write_file)


def export_graph(app: Sandbox, graph: Graph) -> None:
    """Write a graph's samples as CSV."""
    name = f"{app.session.name} {graph.quantity.name.lower()}.csv"
    _ask_to_write(app, "Export", name, graph.write_csv)


def _save(app: Sandbox, path: Path) -> None:
    app.tool.cancel()
    write(app.session, app.overlays, path)
    app.session.editor.mark_saved()


def _ask(
    app: Sandbox, verb: str, name: str, suffixes: tuple[str, ...], choose: Callable[[Path], object]
) -> None:
    from carom.sandbox.dialogs import FileChooser

    def remember(path: Path) -> None:
        choose(path)
        app.folder = path.parent

    app.tool.cancel()
    app.dialog = FileChooser(app, verb, app.folder / name, suffixes, remember)


def _ask_to_write(
    app: Sandbox, verb: str, name: str, write_file: Callable[[Path], str | None]
) -> None:
    from carom.sandbox.dialogs import Question

    suffix = Path(name).suffix

    def choose(path: Path) -> None:
        if path.suffix.lower() != suffix:
            path = path.with_name(path.name + suffix)
        if path.exists() and path != app.session.path:
            app.close_dialog()
            answers = {"Replace": lambda: _report(app, path, lambda: write_file(path))}
            app.dialog = Question(
                app, "Replace a file", f"{path.name} exists. Replace it?", answers
            )
        else:
            _announce(app, path, write_file(path))  # the dialog shows an error, and stays open
            app.close_dialog()

    _ask(app, verb, name, (suffix,), choose)


def _report(app: Sandbox, path: Path, write_file: Callable[[], str | None]) -> bool:
    try:
        remark = write_file()
    except (OSError, TypeError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        app.session.notify(f"Could not save {path}: {reason}", 10)
        return False
    _announce(app, path, remark)
    return True


def _announce(app: Sandbox, path: Path, remark: str | None) -> None:
    app.session.notify(f"Saved {path.name}{remark or ''}")
    print(f"Wrote {path.resolve()}")
