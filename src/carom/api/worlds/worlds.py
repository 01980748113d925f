"""`Worlds`: many copies of one world, stepped in one call."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.bodies import Floats, column
from carom.api.body import Body
from carom.api.character import Character
from carom.api.joints.base import Joint
from carom.api.queries import Ignored, set_filter
from carom.api.world import MAX_SUBSTEPS, World
from carom.api.worlds import conversion, pictures
from carom.api.worlds.arguments import FINITE, as_array, check_mask, check_seeds, refuse_value
from carom.api.worlds.chains import ChainRows
from carom.api.worlds.members import BodyCopies, CharacterCopies, Flags, JointCopies, MemberCopies
from carom.engine.batch import jobs, properties
from carom.engine.batch.arrays import first_outside
from carom.engine.state.records import NONE
from carom.geometry.look import Look, channels
from carom.geometry.material import Filter
from carom.host.batch import MAX_CACHED_VIEWS, MAX_THREADS, BatchCore
from carom.host.events import frozen
from carom.host.handle import Handle
from carom.host.memory_array import MemoryArray
from carom.host.query_buffer import buffer
from carom.native.machine import processors

if TYPE_CHECKING:
    from carom.view import Camera

_VIEWS = {Body: BodyCopies, Joint: JointCopies, Character: CharacterCopies}


class BatchRayHits(NamedTuple):
    """What k rays hit in each of n copies, as read-only arrays.

    `fractions` has shape (n, k), and is inf for a miss. `points` and `normals` have shape
    (n, k, 2); for a miss they are the ray's own end, and zero.
    """

    fractions: Floats
    points: Floats
    normals: Floats


class BatchSnapshot:
    """All the copies at one moment, for `Worlds.restore`."""

    __slots__ = ("_copies", "_model")

    def __init__(self, model: World, copies: MemoryArray) -> None:
        self._model, self._copies = model, copies


class _Settings(MemberCopies):
    """Stands for the copies themselves, as if each were its row of no body."""

    __slots__ = ()

    def _member(self, thing: Any) -> tuple[int, float]:
        return NONE, 0.0


class Worlds:
    """`n` copies of a world as it is now, which are stepped, read and written in one call each.

    Index it with a body, joint or character of the template, or with a list of one kind. Copy i
    gives the bits that the template would give alone under the same calls, whatever `n` and
    `threads` are. Copies have no events or callbacks, and nothing can be added to them.

    Args:
        template: It is left as it is, and later changes to it do not reach the copies.
        n: How many copies.
        threads: The most threads that a call may use. None is one for each processor.
        seeds: A `World.seed` for each copy. None gives each the template's.

    Raises:
        MemoryError: So many copies would not fit.

    >>> from carom import Circle
    >>> world = World()
    >>> ball = world.add_body(Circle(0.5), position=(0, 20))
    >>> worlds = Worlds(world, 3)
    >>> worlds.gravity = [(0, -10), (0, -4), (0, 0)]
    >>> worlds.step(60)
    >>> worlds[ball].position[:, 1].round(9).tolist()
    [15.0, 18.0, 20.0]
    """

    __slots__ = (
        *("__weakref__", "_chains", "_core", "_model", "_settings"),
        *("_template", "_threads", "_twins", "_views"),
    )

    def __init__(
        self, template: World, n: int, *, threads: int | None = None, seeds: ArrayLike | None = None
    ) -> None:
        core = checks.instance("template", template, World)._core
        n = checks.integer("n", n, 1, np.inf)
        threads = None if threads is None else checks.integer("threads", threads, 1, MAX_THREADS)
        seeds = template.seed if seeds is None else check_seeds(seeds, n)
        with core.lock:
            handles: list[Handle] = [*core.bodies, *core.non_bodies]
            model, twins = copy.deepcopy((template, handles))
        self._start(template, model, dict(zip(handles, twins, strict=True)), n, threads, seeds)

    def _start(
        self,
        template: World,
        model: World,
        twins: dict[Any, Any],
        n: int,
        threads: int | None,
        seeds: ArrayLike,
    ) -> None:
        """`model` is a copy of the template that never changes, and `twins` are its handles."""
        self._template, self._model, self._twins, self._threads = template, model, twins, threads
        self._core = core = BatchCore(
            conversion.to_copy(model), n, model.dt, threads or processors()
        )
        self._views: dict[Any, Any] = {}
        self._chains: dict[Body, ChainRows] = {}
        self._settings = _Settings(core, [None], True)
        core.seeds[:] = seeds
        core.reset(None)

    def __getstate__(self) -> tuple[Any, ...]:
        with self._core.lock:
            copies, seeds = self._core.copy_out(), self._core.seeds.copy()
        return self._template, self._model, self._twins, len(self), self._threads, seeds, copies

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._start(*state[:-1])
        self._core.copy_in(state[-1], None)

    def __len__(self) -> int:
        return self._core.count

    __iter__ = None  # or Python would try to index it with 0, 1, 2

    def __repr__(self) -> str:
        return f"<{len(self)} copies of a World of {len(self._model.bodies)} bodies>"

    def _twin(self, name: str, thing: Any, kind: type) -> Any:
        if not isinstance(thing, kind):
            raise TypeError(f"{name} must be a {kind.__name__}, not {checks.shown(thing)}")
        if thing not in self._twins:
            own = getattr(thing, "_core", None) is self._template._core
            why = "was not in the template when it was copied" if own else "is of another world"
            raise ValueError(f"{name} must be of the template, and {thing!r} {why}")
        return self._twins[thing]

    def _make_view(self, things: Sequence[Any], single: bool) -> MemberCopies:
        for kind, view in _VIEWS.items():
            if things and isinstance(things[0], kind):
                name = "the index" if single else "each of the index"
                return view(self._core, [self._twin(name, one, kind) for one in things], single)
        raise TypeError(
            "index Worlds with a body, joint or character of the template, or a list of them, not "
            f"{checks.shown(things[0] if single else list(things))}; copy(i) gives one copy"
        )

    @overload
    def __getitem__(self, index: Body | Iterable[Body]) -> BodyCopies: ...
    @overload
    def __getitem__(self, index: Joint | Iterable[Joint]) -> JointCopies: ...
    @overload
    def __getitem__(self, index: Character | Iterable[Character]) -> CharacterCopies: ...
    def __getitem__(self, index: Any) -> Any:
        try:
            return self._views[index]
        except (KeyError, TypeError):  # it is new, or a list
            single = not checks.is_row(index)
        key = index if single else tuple(index)
        with contextlib.suppress(KeyError, TypeError):  # what cannot be hashed is refused below
            return self._views[key]
        view = self._make_view([key] if single else key, single)
        if len(self._views) >= MAX_CACHED_VIEWS:
            self._views.clear()
        self._views[key] = view
        return view

    @property
    def template(self) -> World:
        """The world whose handles index it. A pickle of the copies brings its own."""
        return self._template

    @property
    def threads(self) -> int | None:
        """The most threads that a call may use."""
        return self._threads

    @property
    def gravity(self) -> Floats:
        """Shape (n, 2)."""
        return self._settings._read(properties.GRAVITY, (2,))

    @gravity.setter
    def gravity(self, value: ArrayLike) -> None:
        self._settings._write(properties.GRAVITY, "gravity", value, (2,), FINITE)

    @property
    def max_substeps(self) -> NDArray[np.int64]:
        """Shape (n,): each copy's `World.max_substeps`, with 0 for no limit."""
        return self._settings._read(properties.SUBSTEP_LIMIT, (), int)

    @max_substeps.setter
    def max_substeps(self, value: ArrayLike) -> None:
        counts, limits = as_array("max_substeps", value, "iu", "integers"), (0, 16 * MAX_SUBSTEPS)
        self._settings._write(properties.SUBSTEP_LIMIT, "max_substeps", counts, (), limits)

    @property
    def time(self) -> Floats:
        """Shape (n,): each copy's `World.time`."""
        with self._core.lock:
            return column(self._core.copies.records["world"]["time"].copy())

    @property
    def failed(self) -> Flags:
        """Shape (n,): where a body has run away. Such a copy is not stepped until it is reset."""
        with self._core.lock:
            return column(self._core.failed.copy())

    def step(
        self, repeat: int = 1, *, where: ArrayLike | None = None, hold_forces: bool = False
    ) -> None:
        """Do what `repeat` calls of `World.step` would do in each copy, without the GIL.

        Args:
            repeat: How many steps to take.
            where: A mask of shape (n,). The other copies stand still.
            hold_forces: Whether forces push through all the steps, as in `World.advance`, or
                only through the first.
        """
        core = self._core
        if type(repeat) is not int or not 0 <= repeat < 2**62:
            repeat = checks.integer("repeat", repeat, 0, 2**62 - 1)
        chosen = None if where is None else check_mask("where", where, core.count)
        held = hold_forces is not False and checks.flag("hold_forces", hold_forces)
        job = jobs.STEP_HOLDING_FORCES if held else jobs.STEP
        if repeat:
            with core.lock:
                core.run(job, chosen, repeat)

    def set_points(self, body: Body, points: ArrayLike, where: ArrayLike | None = None) -> None:
        """Give each copy its own terrain.

        Args:
            body: A static or kinematic body of one `Chain`.
            points: Shape (n, m, 2), in the body's frame, where the chain has m points.
            where: A mask of shape (n,). `points` may then have rows for those copies only.
        """
        twin, chosen = self._twin("body", body, Body), check_mask("where", where, len(self))
        with self._core.lock:
            if twin not in self._chains:
                self._chains[twin] = ChainRows(twin)
            self._chains[twin].set_points(self._core, points, chosen)

    def _load_rays(self, starts: ArrayLike, ends: ArrayLike) -> Floats:
        core, given = self._core, (as_array("starts", starts), as_array("ends", ends))
        count = max(array.shape[-2] if array.ndim > 1 else 1 for array in given)
        rays = core.buffer((core.count, count, jobs.RAY_VALUES))
        shapes = (core.count, count, 2), (core.count, 1, 2), (count, 2), (2,)
        for name, array in zip(("starts", "ends"), given, strict=True):
            if array.shape not in shapes:
                wanted = " or ".join(map(str, dict.fromkeys(shapes)))
                raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
        for xy in range(2):  # quicker than copying pairs
            rays[..., xy], rays[..., 2 + xy] = given[0][..., xy], given[1][..., xy]
        rays[..., 4] = 0.0
        bad = first_outside(core.handle, 0, rays.size, *FINITE)
        if bad >= 0:
            *place, axis = np.unravel_index(bad, rays.shape)
            raise refuse_value("starts" if axis < 2 else "ends", core.values[bad], place, FINITE)
        return rays

    def raycast(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> BatchRayHits:
        """`World.raycast_many` in every copy.

        `starts` and `ends` have shape (n, k, 2). Either may be (n, 1, 2), for a point in each
        copy, or (k, 2) or a single point, for the same in all.
        """
        core = self._core
        if isinstance(ignore, Body) or checks.is_row(ignore):
            bodies = [ignore] if isinstance(ignore, Body) else ignore
            ignore = [self._twin("each of ignore", body, Body) for body in bodies]
        with core.lock:
            set_filter(self._model._core, filter, ignore, sensors)
            rays = self._load_rays(starts, ends)
            for workspace in core.workspaces:
                jobs.prepare_rays(workspace.handle, buffer.context, rays.shape[1])
            core.run(jobs.CAST)
            rays = frozen(rays.copy())
        return BatchRayHits(rays[..., 4], rays[..., :2], rays[..., 2:4])

    def snapshot(self) -> BatchSnapshot:
        """Copy the whole state of every copy."""
        with self._core.lock:
            return BatchSnapshot(self._model, self._core.copy_out())

    def restore(self, state: BatchSnapshot, where: ArrayLike | None = None) -> None:
        """Take all the copies back to a snapshot, or those where a mask of shape (n,) is true."""
        if checks.instance("state", state, BatchSnapshot)._model is not self._model or (
            len(state._copies.words) != len(self)
        ):
            raise ValueError("state is a snapshot of other Worlds")
        chosen = check_mask("where", where, len(self))
        with self._core.lock:
            self._core.copy_in(state._copies, chosen)

    def reset(self, where: ArrayLike | None = None) -> None:
        """Make all the copies as the template was, or those where a mask of shape (n,) is true.

        Masses, materials, gravity and terrain go back too. Each copy keeps its seed.
        """
        core = self._core
        chosen = check_mask("where", where, core.count)
        with core.lock:
            core.reset(chosen)

    def render(
        self,
        size: Sequence[int],
        camera: Camera | None = None,
        *,
        background: str | Iterable[int] | None = None,
    ) -> NDArray[np.uint8]:
        """A picture of each copy's rigid bodies in flat colours, with shape (n, height, width, 3).

        Args:
            size: The width and height in pixels.
            camera: By default, one fitted to the template. If it follows a body of the template,
                each picture is centred on that body in its own copy.
            background: A colour, as `Look` takes it.
        """
        from carom.view import Camera, arguments, framing, palette

        core, size = self._core, arguments.pixel_size("size", size)
        color = channels(Look(color=background).color or palette.BACKGROUND)[:3]
        if camera is None:
            camera = Camera.fit(self._model, size, margin=0)
        target = checks.instance("camera", camera, Camera).following
        slot = NONE if target is None else self._twin("the camera's body", target, Body)._slot
        with core.lock:
            if not core.memory.count("picture.layers"):
                layers = pictures.layers_of(self._model)
                core.memory.resize("picture.layers", len(layers))[:] = layers
            return pictures.paint(core, framing.resized(camera, size), slot, color)

    def copy(self, i: int) -> World:
        """Copy i as an ordinary world of its own, to show, save or debug.

        Its bodies and joints are new handles, in the template's order.
        """
        i = checks.integer("i", i, -len(self), len(self) - 1)
        with self._core.lock:
            return conversion.to_world(self._model, self._core.copies.words[i])
