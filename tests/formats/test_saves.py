import json
import os
import random
import zipfile
from copy import deepcopy
from pathlib import Path

import numpy as np
import pygame
import pytest

import carom
from carom import (
    Body,
    Box,
    Character,
    Circle,
    Emitter,
    Fluid,
    FormatError,
    Hinge,
    Look,
    Material,
    Polygon,
    SoftBody,
    World,
    load,
)
from carom.api.persistence import members
from carom.formats import kinds
from carom.host import warm_state, warm_state_columns
from carom.host.handle import Handle

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # as for a cache that is dropped

DATA = Path(__file__).with_name("data")
ELL = Polygon([(0, 0), (0.6, 0), (0.6, 0.2), (0.2, 0.2), (0.2, 0.6), (0, 0.6)])


def run(world, steps):
    for _ in range(steps):
        world.step()
    return world


def motion(world):
    """Every number that a user could watch."""
    bodies = world.bodies
    found = [bodies.positions, bodies.angles, bodies.velocities, bodies.angular_velocities]
    found += [[body.asleep for body in bodies], world.time]
    for thing in members(world):
        names = ("positions", "velocities", "broken")
        found += [getattr(thing, name) for name in names if hasattr(thing, name)]
    return np.concatenate([np.ravel(values) for values in found])


def assert_goes_on_alike(world, copy, steps):
    for _ in range(steps):
        assert motion(copy).tobytes() == motion(world).tobytes()
        assert [j.force for j in copy.joints] == [j.force for j in world.joints]
        run(world, 1)
        run(copy, 1)
        assert len(copy.events.began) == len(world.events.began)


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def edit_model(path, change):
    contents = entries(path)
    model = json.loads(contents["model.json"])
    change(model)
    return repack(path, contents | {"model.json": json.dumps(model)})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.carom"


@pytest.fixture(scope="module")
def everything():
    return run(load(DATA / "everything.toml"), 40)


@pytest.fixture
def busy(everything, path):
    """A world with one of everything, in full swing and saved."""
    world = deepcopy(everything)
    world.save(path)
    return world


@pytest.fixture(params=["with its cache", "by another engine"])
def reopen(request, path):
    def reopen(world):
        world.save(path)
        if request.param == "by another engine":
            repack(path, entries(path) | {warm_state.DIGEST: b"other", "cache/order/bodies": b"?"})
        return load(path)

    return reopen


def test_scenes_and_saves_cover_every_public_member(busy):
    public = [getattr(carom, name) for name in carom.__all__]
    classes = {c for c in public if isinstance(c, type) and issubclass(c, Handle)}
    leaves = {c for c in classes if not any(c in other.__mro__[1:] for other in classes)}
    assert leaves - {Body} == {type(thing) for thing in members(busy)}


def test_every_integer_in_a_cached_table_has_a_rule():
    memory = World()._core.memory
    for table, listed in warm_state_columns.RULES.items():
        found = dict(warm_state_columns.columns(memory.rows(table)))
        assert [
            n for n, c in found.items() if warm_state_columns.rule_of(table, n, c.dtype) is None
        ] == []
        assert set(listed) <= {"*", *found, *(name.partition(".")[0] for name in found)}


def test_a_save_goes_on_bit_for_bit(busy, path):
    assert_goes_on_alike(busy, load(path), 120)


def meddle(world, rng):
    """One of the things that a game does between steps."""
    place = rng.uniform(-3, 3), rng.uniform(0.5, 4)
    shape = rng.choice([Circle(0.3), Box(0.5, 0.4), ELL, Circle(0.2, (0.3, 0), sensor=True)])
    a, b = rng.sample(list(world.bodies)[4:], 2)
    choice = rng.randrange(14)
    if choice < 2:
        world.add_body(shape, position=place, material=Material(restitution=rng.random() ** 4))
    elif choice == 2:
        world.add_bodies([shape, ELL], [place, (place[1], 5)], scales=[0.7, 1.1], angles=1)
    elif choice < 5 and len(world.bodies) > 10:
        world.remove(a)
    elif choice == 5:
        a.add_shape(shape)
        a.remove_shape(a.shapes[0])
    elif choice == 6:
        a.kind = rng.choice(["static", "kinematic", "dynamic"])
    elif choice == 7:
        world.add(Hinge(a, b, a.position, break_force=rng.choice([None, 5])))
    elif choice == 8 and world.joints:
        world.remove(rng.choice(world.joints))
    elif choice == 9:
        a.apply_force((3, 1), at=place)
    elif choice == 10 and a.kind == "dynamic":
        a.inertia, a.center_of_mass = 0.5, a.position
    elif choice == 11 and a.kind == "kinematic":
        a.move_to(a.position + carom.Vec2(0.01, 0))
    elif choice == 12 and a.kind != "static":
        a.asleep = True
    else:
        a.position = place


@pytest.mark.parametrize("seed", range(8))
def test_a_save_goes_on_bit_for_bit_after_any_edits(seed, path):
    rng, world = random.Random(seed), World()
    world.add_walls((-4, 0), (6, 7))
    world.add_bodies(Box(0.5, 0.5), [(x, 0.25 + y / 2) for x in (-3, 0, 3) for y in range(3)])
    for _ in range(4):
        for _ in range(12):
            run(world, rng.choice([0, 0, 1, 20]))
            meddle(world, rng)
        world.save(path)
        assert_goes_on_alike(world, load(path), 15)


def test_particles_go_on_alike_after_others_were_removed(busy, path):
    busy.remove(busy.soft_bodies[0])
    busy.soft_bodies[0].pin(0)  # after the pins of later soft bodies
    busy.soft_bodies[-1].cut((4, 10.7), (5.7, 10.7))
    busy.add(Emitter((0, 5), 30, 1, 2))
    busy.remove(busy.emitters[0])
    run(busy, 5).save(path)
    copy = load(path)
    for world in (busy, copy):
        world.add(Emitter((1, 5), 30, 1, 2))
    assert_goes_on_alike(busy, copy, 20)


def test_jitter_goes_on_alike_after_a_soft_body_was_removed(path):
    world = World()
    world.add(carom.Jitter(5))
    world.remove(world.add(SoftBody(Box(1, 1), (0, 0), 0.3)))
    world.add(SoftBody(Box(1, 1), (0, 0), 0.3))
    run(world, 1).save(path)
    assert_goes_on_alike(world, load(path), 10)


def test_an_emptied_world_opens_and_fills_again(path):
    world = World()
    ball = world.add_body(Circle(1))
    run(world, 1).remove(ball)
    world.save(path)
    copy = load(path)
    for each in (world, copy):
        each.add_bodies(ELL, [(0, 0), (0.1, 0.1)])
    assert_goes_on_alike(world, copy, 10)


@pytest.mark.parametrize(("data", "kept"), [({"score": 5}, {"score": 5}), (object(), None)])
def test_the_end_of_a_removed_bodys_touch_is_still_reported(data, kept, reopen):
    world, ends = World(), []
    world.add_body(Box(9, 9, sensor=True), kind="static", name="goal")
    coin = world.add_body(Circle(0.5), name="coin", data=data)
    run(world, 2).remove(coin)
    copy = reopen(reopen(world))
    copy.bodies[0].on_end(ends.append)
    (touch,) = run(copy, 2) and ends
    assert (touch.a.name, touch.shape_a) == ("goal", Box(9, 9, sensor=True))
    assert (touch.b.removed, touch.b.name, touch.b.data) == (True, "coin", kept)


def test_fluids_go_on_alike_after_pouring_in_turns(path):
    world = World()
    world.add_walls((0, 0), (2, 3))
    gone, water = (world.add(Fluid(Box(2, 0.4, (1, y)), 0.15)) for y in (2.5, 0.2))
    gone.viscosity = 1
    world.remove(gone)
    oil = world.add(Fluid(Box(2, 0.4, (1, 0.7)), 0.2, density=1, viscosity=0.02))
    world.add_bodies(Box(0.3, 0.3), [(0.5, 1.1), (1.5, 1.1)])
    run(world, 20)
    water.pour(Circle(0.3, (1, 2)))
    world.remove(world.bodies[4])
    for _ in range(2):
        world.save(path)
        assert_goes_on_alike(world, copy := load(path), 20)
        assert members(copy)[1].region == water.region
        if not oil.removed:
            world.remove(oil)


def test_soft_bodies_go_on_alike_in_water_and_inside_each_other(path):
    world = World()
    world.add_walls((0, 0), (2, 3))
    world.add(SoftBody(Box(0.6, 0.6), (1, 0.5), 0.2))
    world.add(SoftBody(Circle(0.3), (1.15, 0.6), 0.2, pressure=5))
    world.add(SoftBody.rope((0.2, 1.2), (0.6, 0.4), segments=4)).pin(0)
    world.add(Fluid(Box(2, 1, (1, 0.5)), 0.15))
    for _ in range(4):
        run(world, 1).save(path)
        assert_goes_on_alike(world, load(path), 6)


def test_characters_go_on_alike_after_one_was_removed(path):
    world = World()
    world.add_walls((0, 0), (9, 9))
    first, second, third = (world.add(Character((x, 0.5), (0.5, 1))) for x in (1, 3, 5))
    world.remove(first)
    world.add(Character((4, 2), (0.5, 1))).walk(0.3)
    world.remove(second)
    third.walk(-2)
    run(world, 10).save(path)
    assert_goes_on_alike(world, copy := load(path), 60)
    assert [c.body for c in members(copy)[1:]] == list(copy.bodies.dynamic)
    assert [c.speed for c in members(copy)[1:]] == [-2, 0.3]


def test_a_character_keeps_its_footing_and_its_jump(reopen):
    world = World((0, -10))
    world.add_walls((0, 0), (9, 9))
    world.add(Character((1, 0.5), (0.5, 1), name="hero")).walk(2)
    copy = reopen(run(world, 5))
    hero = members(copy)[1]
    assert (hero.name, hero.ground, hero.jump(5)) == ("hero", copy.walls.bottom, True)
    hero = members(run(reopen(run(copy, 10)), 20))[1]
    assert hero.position == pytest.approx((1 + 2 * 35 / 60, 0.5 + 5**2 / 20), abs=0.01)


def test_the_model_alone_holds_the_whole_world(busy, reopen, tmp_path):
    copy = reopen(busy)
    assert motion(copy) == pytest.approx(motion(busy), abs=1e-12)
    for ours, theirs in zip(busy.bodies, copy.bodies, strict=True):
        for name in ("name", "kind", "shapes", "material", "look", "data", "mass", "max_speed"):
            assert getattr(theirs, name) == getattr(ours, name)
    assert list(map(type, members(copy))) == list(map(type, members(busy)))
    assert copy.joints[0].angle == pytest.approx(busy.joints[0].angle)
    assert copy.joints[0].angle < -0.1
    assert [getattr(thing, "broken", False) for thing in members(copy)].count(True) == 1
    assert copy.walls.left is copy.bodies[0]
    assert run(copy, 10).bodies.positions == pytest.approx(run(busy, 10).bodies.positions, abs=0.01)


def test_settings_and_the_clock_are_kept(reopen):
    world = World((1, 2), units_per_meter=30, y_down=True, dt=0.01, substeps=2, sleep=False, seed=9)
    world.speed = 2
    world.advance(0.0175)
    copy = reopen(world)
    for name in (*kinds.keys_of(World), "speed", "time"):
        assert getattr(copy, name) == getattr(world, name)
    assert copy.advance(0.003) == world.advance(0.003) == 1


def test_what_is_pending_for_the_next_step_is_kept(reopen):
    world = World((0, 0))
    world.add_body(Circle(1), mass=2).apply_force((4, 0))
    world.add_body(Circle(1), kind="kinematic", position=(0, 5)).move_to((3, 5))
    copy = reopen(world)
    copy.step(1)
    assert copy.bodies.velocities.tolist() == [[2, 0], [3, 0]]
    copy = reopen(copy)
    copy.step(1)
    assert copy.bodies.velocities.tolist() == [[2, 0], [0, 0]]


def test_a_sleeping_stack_stays_asleep_until_it_is_disturbed(reopen):
    world = World()
    world.add_walls((-5, 0), (5, 9))
    world.add_bodies(Box(1, 1), [(0, 0.5), (0, 1.5)])
    copy = run(reopen(run(world, 90)), 1)
    low, high = copy.bodies.dynamic
    assert (low.asleep, high.asleep) == (True, True)
    copy.remove(low)
    assert run(copy, 90).bodies[4].position.y == pytest.approx(0.5, abs=0.01)


def test_a_room_may_lack_a_wall_and_a_body_may_be_far_away(reopen):
    world = World.screen(100, 100, gravity=(0, 0))
    world.remove(world.walls.top)
    world.add_body(Circle(1), position=(9e17, 0), velocity=(1e12, 0))
    world.step(1e6)
    copy = reopen(world)
    assert (copy.walls.top.removed, copy.bodies[3].position.x) == (True, pytest.approx(1.9e18))
    copy.walls.resize((0, 0), (50, 50))
    assert copy.walls.right.position.x == 50


def test_pictures_are_kept(reopen):
    world, surface = World(), pygame.image.frombytes(bytes(range(24)), (3, 2), "RGBA")
    for image in (surface, "a.png", Path("art/b.png")):
        world.add_body(look=Look(image=image))
    picture, *paths = [body.look.image for body in reopen(world).bodies]
    assert (picture.get_size(), pygame.image.tobytes(picture, "RGBA")) == ((3, 2), bytes(range(24)))
    assert paths == ["a.png", Path("art/b.png")]


def test_a_polygon_keeps_its_pieces_however_it_would_be_cut_now(path):
    world, halves = World(), [[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]]
    world.add_body(Polygon([(0, 0), (1, 0), (1, 1), (0, 1)]))
    world.save(path)
    repack(path, {"model.json": entries(path)["model.json"]})
    edit_model(
        path, lambda model: next(v for v in model["values"] if "pieces" in v).update(pieces=halves)
    )
    assert len(load(path).bodies[0].shapes[0].pieces) == 2


def looped():
    data = []
    data += [data, data]
    return data


@pytest.mark.parametrize("data", [object(), {1: 2}, [float("nan")], {"a": {1}}, b"x", looped()])
def test_data_that_is_not_json_names_its_body_and_writes_nothing(data, path):
    world = World()
    world.add_body(name="hero", data=data)
    with pytest.raises(TypeError, match=r"'hero'.* is not JSON"):
        world.save(path)
    assert not list(path.parent.iterdir())


def test_data_is_never_taken_for_a_reference(reopen):
    world = World()
    world.add_body(data={"body": 0, "number": "inf"})
    assert reopen(world).bodies[0].data == {"body": 0, "number": "inf"}


def test_an_interrupted_save_leaves_the_old_file_whole(busy, path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run(busy, 1).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_cut_or_corrupt_save_is_refused(busy, path):
    data, rng = path.read_bytes(), random.Random(0)
    for size in (0, 1, 30, len(data) // 2, len(data) - 1):
        path.write_bytes(data[:size])
        with pytest.raises(FormatError, match=r"level.carom: .*damaged"):
            load(path)
    for _ in range(60):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:  # A zip has some bytes that mean nothing.
            assert motion(load(path)).tobytes() == motion(busy).tobytes()
        except FormatError:
            continue


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(version=2), "needs a newer Carom"),
        (lambda m: m.update(format="other"), "not a Carom save"),
        (lambda m: m["members"][1].update(a={"body": 999}), r"members\[1\]: body must be from"),
        (lambda m: m["members"][1].update(a={"body": -1}), r"members\[1\]: body must be from"),
        (lambda m: m["bodies"][5].update(mass=-1), r"bodies\[5\]: mass must be positive"),
        (lambda m: m.update(touches=[{"a": -1}]), r"touches\[0\]"),
        (lambda m: m.update(bodies=[0] * (10**6 + 1)), "too many bodies"),
    ],
)
def test_a_wrong_model_is_refused(change, message, busy, path):
    with pytest.raises(FormatError, match=message):
        load(edit_model(path, change))


def test_a_save_that_has_lost_entries_is_refused(busy, path):
    data = bytearray(path.read_bytes())
    second = data.index(b"PK\x01\x02", data.index(b"PK\x01\x02") + 1)
    data[second + 33] = 0x7F  # a comment so long that it swallows the entries after it
    path.write_bytes(data)
    with pytest.raises(FormatError, match="damaged"):
        load(path)


def test_a_zip_bomb_is_refused_before_it_is_unpacked(path):
    repack(path, {"model.json": bytes(2**25)})
    with pytest.raises(FormatError, match="too large when unpacked"):
        load(path)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "order/bodies",
            "order/shapes",
            "order/joints.rows",
            "order/soft.pins",
            "order/fluids.particles",
            "order/characters.rows",
            "order/emitters.rows",
            "order/emitters.particles",
            "order/fluids.materials",
        ),
        *(
            f"{table}/{column}"
            for table in warm_state_columns.RULES
            for column, values in warm_state_columns.columns(World()._core.memory.rows(table))
            if warm_state_columns.rule_of(table, column, values.dtype) == warm_state_columns.LINK
            and values.dtype == np.int32
        ),
    ],
)
def test_a_cache_with_a_wrong_index_is_dropped(name, busy, path):
    contents = entries(path)
    load(repack(path, contents))  # with no warning
    for wrong in (10**6, -1):
        indices = np.frombuffer(contents[f"cache/{name}"], np.int32)
        changed = np.full(max(len(indices), 1), wrong, np.int32).tobytes()
        with pytest.warns(UserWarning, match="dropped the solver's cache"):
            copy = load(repack(path, contents | {f"cache/{name}": changed}))
        assert motion(copy) == pytest.approx(motion(busy), abs=1e-12)
