"""What must hold of a world's tables between any two calls, checked by brute force."""

import itertools
from collections import Counter
from contextlib import suppress

import numpy as np

from carom import RemovedError
from carom.engine.contacts.coloring import OVERFLOW
from carom.engine.state.records import DYNAMIC, FREE, KINEMATIC, NONE, STATIC, UNSOLVED
from carom.host.body_rows import scaled_details
from carom.host.enabling import is_suspended

KINDS = {"static": STATIC, "kinematic": KINEMATIC, "dynamic": DYNAMIC}


def chain(first, following):
    """The items of a linked list, which must end."""
    items, item = {}, int(first)
    while item != NONE:
        assert item not in items, "a list loops"
        items[item], item = None, int(following(item))
    return list(items)


def members(words):
    return set(np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")).tolist())


def in_use(mask):
    return [row for row in np.flatnonzero(mask).tolist() if row != NONE]


class Tables:
    def __init__(self, world):
        self.core, self.rows = world._core, world._core.memory.rows
        self.bodies, self.shapes = self.rows("bodies"), self.rows("shapes")
        self.contacts, self.proxies = self.rows("contacts"), self.rows("broad.proxies")
        self.joints = self.rows("joints.rows")
        self.slots = in_use(self.bodies["kind"] != FREE)
        self.pieces = in_use(self.shapes["body"] != NONE)
        self.in_play = [
            row for row in self.pieces if self.core.handle_by_row[self.shapes["body"][row]].enabled
        ]
        self.pairs = in_use(self.contacts["b"]["body"] != NONE)
        self.links = in_use(self.joints["active"])

    def end(self, edge):
        return self.contacts["b" if edge & 1 else "a"][edge >> 1]

    def handles_match_rows(self):
        assert sorted(body._slot for body in self.core.bodies) == self.slots
        for body in self.core.bodies:
            assert self.core.handle_by_row[body._slot] is body
            kinds = self.bodies[["kind", "disabled_kind"]][body._slot].item()
            assert kinds == (
                (KINDS[body.kind], FREE) if body.enabled else (STATIC, KINDS[body.kind])
            )
            ours = self.shapes["shape_id"][self.shapes["body"] == body._slot].tolist()
            parts = zip(body._details.shape_ids, body._details.shapes, strict=True)
            assert Counter(ours) == {part: len(shape.pieces) for part, shape in parts}
        joints = self.core.world.joints
        assert sorted(joint._slot for joint in joints if not is_suspended(joint)) == self.links

    def each_row_is_used_or_free(self):
        used = {"bodies": self.slots, "shapes": self.pieces, "contacts": self.pairs}
        for name, rows in used.items():
            every = list(range(1, len(self.rows(name))))
            assert sorted(rows + self.rows(f"free_{name}").tolist()) == every, name
        runs = np.sort(self.shapes["convex"][self.pieces], order="start")
        assert (runs["stop"][:-1] <= runs["start"][1:]).all(), "shapes share vertices"

    def poses_are_finite(self):
        for field in ("center", "rotation"):
            assert np.isfinite(self.bodies["pose"][field]).all(), field
        assert np.isfinite(self.bodies["angle"]).all()
        assert not np.isnan(self.bodies["velocity"]).any()
        assert not np.isnan(self.bodies["angular_velocity"]).any()

    def bodies_list_what_is_theirs(self):
        for slot in self.slots:
            body, joints = self.bodies[slot], self.joints
            shapes = chain(body["first_shape"], self.shapes["next"].__getitem__)
            assert sorted(shapes) == in_use(self.shapes["body"] == slot)

            links = chain(body["first_edge"], lambda edge: self.end(edge)["next"])
            ends = np.column_stack([self.contacts[side]["body"] for side in "ab"])
            ends[ends[:, 1] == NONE] = NONE
            assert sorted(links) == in_use(ends.ravel() == slot)
            assert [self.end(edge)["previous"] for edge in links] == [NONE, *links][:-1]

            following = np.where(joints["a"] == slot, joints["next_a"], joints["next_b"])
            ours = joints["active"] & ((joints["a"] == slot) | (joints["b"] == slot))
            assert sorted(chain(body["first_joint"], following.__getitem__)) == in_use(ours)

    def grid_holds_each_piece_once(self):
        assert in_use(self.proxies["in_grid"]) == self.in_play
        buckets, levels = self.rows("broad.buckets"), self.rows("broad.levels")
        lists = {"next_in_bucket": buckets, "next_in_level": levels["first"]}
        for field, firsts in lists.items():
            following = self.proxies[field].__getitem__
            held = [row for first in firsts[firsts != NONE] for row in chain(first, following)]
            assert sorted(held) == self.in_play, field
        assert sorted(self.rows("broad.used_levels")) == np.flatnonzero(levels["count"]).tolist()

    def proxies_cover_their_pieces(self):
        points = self.rows("vertices")["point"] @ (1, 1j)
        for row in self.in_play:
            start, stop, radius = self.shapes["convex"][row].item()
            center, rotation = (
                complex(*part) for part in self.bodies["pose"][self.shapes["body"][row]].item()
            )
            arms = points[start:stop] * rotation
            corners = (center + arms).view(float).reshape(-1, 2)
            reach = radius - 1e-9 * (radius + abs(arms).max()) - 1e-14 * abs(center)
            proxy = self.proxies[row]
            assert (proxy["low"] <= corners - reach).all(), "a shape has left its proxy"
            assert (proxy["high"] >= corners + reach).all(), "a shape has left its proxy"

    def _may_collide(self, first, second):
        a, b = self.shapes[first], self.shapes[second]
        slots = {int(a["body"]), int(b["body"])}
        kinds = set(self.bodies["kind"][list(slots)].tolist())
        sensed = (a["sensor"] or b["sensor"]) and kinds != {STATIC}
        heard = any(
            body.kind == "kinematic" and any(own.topic != "hit" for own in body._listeners)
            for body in self.core.handle_by_row.take(np.array(list(slots)))
        )
        if len(slots) == 1 or not (DYNAMIC in kinds or sensed or heard):
            return False
        for joint in self.joints[self.links]:
            if {joint["a"], joint["b"]} == slots and not joint["collide"]:
                return False
        if a["group"] == b["group"] != 0:
            return a["group"] > 0
        return a["category"] & b["mask"] and b["category"] & a["mask"]

    def contacts_are_where_proxies_overlap(self):
        low, high = self.proxies["low"][self.in_play], self.proxies["high"][self.in_play]
        before = (low[:, None] <= high[None]).all(axis=2)
        near = np.array(self.in_play, int)[np.argwhere(np.triu(before & before.T, 1))].tolist()
        found = [sorted(int(self.end(2 * row + s)["shape"]) for s in (0, 1)) for row in self.pairs]
        assert sorted(found) == [pair for pair in near if self._may_collide(*pair)]

    def no_body_has_two_contacts_of_a_colour(self):
        held = {slot: [] for slot in self.slots}
        for contact in self.contacts[self.pairs]:
            if contact["color"] not in (UNSOLVED, OVERFLOW):
                for side in "b" if contact["a_is_fixed"] else "ab":
                    held[contact[side]["body"]].append(int(contact["color"]))
        for slot, colors in held.items():
            assert len(set(colors)) == len(colors)
            marked = int(self.bodies["color_mask"][slot]) & ~(1 << OVERFLOW)
            assert marked == sum(1 << color for color in colors)

    def sleepers_are_in_rings_and_the_rest_are_listed(self):
        awake = set(in_use(self.bodies["awake"]))
        assert members(self.rows("awake_set")) == awake
        ends = {row: {int(self.end(2 * row + s)["body"]) for s in (0, 1)} for row in self.pairs}
        assert members(self.rows("awake_contact_set")) == {row for row in ends if ends[row] & awake}
        asleep = in_use((self.bodies["kind"] > STATIC) & ~self.bodies["awake"])
        assert sorted(self.bodies["next_asleep"][asleep]) == asleep

    def touches(self):
        """How many pairs of users' shapes touch, for each pair of bodies."""
        shapes = set()
        for row in self.pairs:
            if self.contacts["touching"][row]:
                ends = [self.shapes[self.end(2 * row + side)["shape"]] for side in (0, 1)]
                shapes.add(frozenset((end["body"], end["shape_id"]) for end in ends))
        handles = self.core.handle_by_row
        return Counter(frozenset(handles[slot] for slot, _ in pair) for pair in shapes)


def check(world):
    tables = Tables(world)
    tables.handles_match_rows()
    tables.each_row_is_used_or_free()
    tables.poses_are_finite()
    tables.bodies_list_what_is_theirs()
    tables.grid_holds_each_piece_once()
    tables.proxies_cover_their_pieces()
    tables.contacts_are_where_proxies_overlap()
    tables.no_body_has_two_contacts_of_a_colour()
    tables.sleepers_are_in_rings_and_the_rest_are_listed()


def everything(world):
    """All of a world's state, to compare before and after a call that must change nothing."""
    core = world._core
    handles = [(thing, thing._slot) for thing in itertools.chain(core.bodies, core.non_bodies)]
    all_details = [scaled_details(body) for body in core.bodies]
    for joint in core.handles_in("joints.rows"):
        all_details.append(joint._details._replace(settings=dict(joint._details.settings)))
    return core.memory.copy_out(), handles, all_details, core.dt, core.speed, core.accumulator


def meddle(names, lines):
    """Run lines in mid-step, where each must either be refused or only read."""
    for line in lines:
        before = everything(names["world"])
        with suppress(RuntimeError, ValueError, RemovedError):
            exec(line, dict(names))
        assert everything(names["world"]) == before, f"on_contact changed the world: {line}"


def motion(world):
    """The bits of all that moves, to compare between worlds."""
    group = world.bodies
    arrays = [group.positions, group.angles, group.velocities, group.angular_velocities]
    for thing in world._core.non_bodies:
        if hasattr(thing, "positions"):
            arrays += [thing.positions, thing.velocities]
    return b"".join(array.tobytes() for array in arrays)
