"""Makes random calls of every public kind."""

import inspect
from contextlib import suppress
from unittest.mock import patch

from dice import Dice
from program import Program

from carom import (
    Bodies,
    Body,
    Character,
    Emitter,
    Fluid,
    Hinge,
    Slider,
    Snapshot,
    SoftBody,
    Walls,
)
from carom.host.handle import Handle

MOST_BODIES = 40
COPIES = (
    "copy.deepcopy(world)",
    "pickle.loads(pickle.dumps(world))",
    "world.save(path := f'{folder.name}/world.carom') or load(path)",
)
DECISIONS = (
    "None",
    "contact.ignore()",
    "contact.stick()",
    "contact.speed > 1 and contact.ignore()",
    "setattr(contact, 'friction', 0)",
    "setattr(contact, 'restitution', 1)",
    "setattr(contact, 'surface_speed', 2)",
)


class NothingSuitableError(Exception):
    """An action needs something that has not been made yet."""


def attributes(thing):
    """Its public attributes, and whether each can be assigned."""
    found = inspect.getmembers(type(thing), inspect.isdatadescriptor)
    return {name: getattr(how, "fset", 1) is not None for name, how in found if name[0] != "_"}


class Monkey(Program):
    def __init__(self, seed, wildness, journal=None):
        super().__init__(journal)
        self.dice = dice = Dice(seed)
        dice.wildness = wildness
        while not self.world:
            options = {"sleep": False, "y_down": True, "units_per_meter": dice.size()}
            self.run("world = " + dice.call("World", gravity=dice.vector(10), **options))
        if dice.chance(0.8):
            self.make("room", "world.add_walls((-4, -4), (4, 4))")
        for _ in range(dice.randint(2, 8)):
            self.add_body()

    def act(self, action, seed):
        self.dice.seed(seed)
        with suppress(NothingSuitableError):
            getattr(self, action)()

    def make(self, stem, source):
        self.run(f"{stem}{len(self.lines)} = {source}")

    def some(self, *kinds):
        """The name of something made so far; now and then, of something removed."""
        stale = self.dice.chance(0.05)
        names = [
            name
            for name, thing in self.names.items()
            if isinstance(thing, kinds) and (stale or not getattr(thing, "removed", False))
        ]
        if not names:
            raise NothingSuitableError
        return self.dice.choice(names)

    def body(self):
        count = len(self.world.bodies)
        if count and self.dice.chance(0.3):
            return f"world.bodies[{self.dice.randrange(count)}]"
        return self.some(Body)

    def group(self):
        if self.dice.flag():
            picks = ["", ".dynamic", "[::-2]", "[world.bodies.enabled]"]
            return "world.bodies" + self.dice.choice(picks)
        return self.some(Bodies)

    def value(self, source):
        return eval(source, self.names)

    def add_body(self):
        dice = self.dice
        if len(self.world.bodies) < MOST_BODIES:
            shapes = "".join(f"{dice.shape()}, " for _ in range(dice.choice([0, 1, 1, 1, 2, 3])))
            motion = dice.options(0.4, angle=dice.number(), velocity=dice.vector(10))
            options = f"position={dice.vector(1.5)}{motion}{dice.body_options()}"
            self.make("body", f"world.add_body({shapes}{options})")

    def add_bodies(self):
        dice, count = self.dice, self.dice.choice([0, 1, 3, 10])
        if len(self.world.bodies) < MOST_BODIES:
            sizes = {name: [dice.size() for _ in range(count)] for name in ("scales", "angles")}
            options = dice.options(0.4, velocities=dice.vectors(count, 5), **sizes)
            options += dice.body_options() if dice.flag() else f", masses={dice.size()}"
            places = dice.vectors(count, 1.5)
            self.make("group", f"world.add_bodies({dice.shape()}, {places}{options})")

    def add_joint(self):
        dice = self.dice
        a, b = self.body(), self.body() if dice.chance(0.7) else None
        here, there, *others = dice.vectors(4, 2)
        motor = {"limits": dice.like("limits", None), "motor_speed": dice.number(3)}
        spring = {"stiffness": dice.size(9), "damping": dice.size(), "angle": dice.number()}
        *joint, options = dice.choice(
            [
                ("Hinge", a, b, here, {**motor, "target_angle": 1, "max_torque": dice.size(9)}),
                ("Hinge", a, b, here, {**spring, "anchor_b": there}),
                ("Slider", a, b, here, there, {**motor, "max_force": dice.size(9)}),
                ("Wheel", a, b, here, there, dice.size(4), dice.size(), motor),
                ("Weld", a, b, here, {}),
                ("Rod", a, b, here, there, {}),
                ("Rope", a, b, here, there, {"length": dice.size(2), "min_length": dice.size(0.5)}),
                ("Spring", a, b, here, there, dice.size(50), {"damping": dice.size()}),
                ("Gear", a, b, dice.number(), {}),
                ("Pulley", a, b, here, there, *others, {"ratio": dice.size()}),
                ("Grab", a, here, {"max_force": dice.size(50)}),
            ]
        )
        options = options if joint[0] == "Grab" else {**options, "collide": True}
        breaking = {"break_force": dice.size(30), "break_torque": dice.size(30)}
        self.make("joint", f"world.add({dice.call(*joint, share=0.3, **breaking, **options)})")

    def add_coupling(self):
        dice = self.dice
        for _ in range(dice.randrange(3)):
            ends = f"{self.body()}, {self.body() if dice.flag() else None}, {dice.vector()}"
            joint = dice.choice([f"Hinge({ends})", f"Slider({ends}, {dice.vector()})"])
            self.make("joint", f"world.add({joint})")
        joints = self.some(Hinge, Slider), self.some(Hinge, Slider)
        source = dice.call("Coupling", *joints, dice.number(), break_torque=dice.size(30))
        self.make("joint", f"world.add({source})")

    def add_field(self):
        dice = self.dice
        region, center = {"region": dice.shape(0)}, dice.choice([dice.vector(), self.body()])
        drags = {name: dice.size() for name in ("constant", "linear", "quadratic")}
        *field, options = dice.choice(
            [
                ("Wind", dice.vector(5), region),
                ("Drag", {"flow": dice.vector(), **drags, **region}),
                ("Pool", dice.shape(0), {"density": dice.size(2), "drag": dice.size()}),
                ("Attractor", center, dice.number(5), {"softening": dice.size(), **region}),
                ("MutualGravity", dice.size(), {"softening": dice.size(), "theta": dice.size()}),
                ("Jitter", dice.size(5), region),
                ("Tabletop", dice.size(0.5), {"gravity": dice.size(10), **region}),
            ]
        )
        options = {**options, "filter": dice.filter()}
        self.make("field", f"world.add({dice.call(*field, share=0.5, **options)})")

    def add_particles(self):
        dice = self.dice
        here, there = dice.vectors(2, 1.5)
        source, rate = dice.choice([here, self.body()]), dice.like("rate", None)
        cloth = {"stiffness": dice.size(100), "tear_strain": dice.size(), "self_collision": True}
        liquid = {"density": dice.size(), "viscosity": dice.size(), "velocity": dice.vector(5)}
        *thing, options = dice.choice(
            [
                ("Emitter", source, rate, dice.size(), dice.size(4), {"bounce": dice.size(0.5)}),
                ("SoftBody", dice.shape(0), here, dice.size(0.4), {"pressure": dice.size()}),
                ("SoftBody.rope", here, there, {"segments": dice.randint(1, 9), **cloth}),
                ("SoftBody.cloth", here, there, dice.size(0.6), cloth),
                ("Fluid", dice.shape(0), dice.size(0.25), liquid),
            ]
        )
        self.make("particles", f"world.add({dice.call(*thing, share=0.5, **options)})")

    def add_character(self):
        dice = self.dice
        options = {"max_slope": dice.size(0.7), "step_height": dice.size(0.2), "mass": dice.size()}
        source = dice.call("Character", dice.vector(2), (dice.size(0.5), dice.size()), **options)
        self.make("character", f"world.add({source})")

    def command(self):
        dice, name = self.dice, self.some(Emitter, SoftBody, Fluid, Character)
        index, (here, there) = dice.randrange(2), dice.vectors(2, 2)
        calls = {
            Emitter: [f"burst({dice.randrange(30)})", "clear()"],
            Fluid: [f"pour({dice.shape(0)}, velocity={here})", f"drain({dice.shape(0)})"],
            Character: [
                *(f"walk({dice.number(4)})", f"jump({dice.size(5)})", "drop_through()"),
                *(f"climb({here})", "climb(None)", f"fits({dice.like('size', None)})"),
            ],
            SoftBody: [
                *(f"pin({index})", f"pin({index}, body={self.body()})", f"unpin({index})"),
                *(f"move_pin({index}, {here})", f"pin_force({index})"),
                *(f"cut({here}, {there})", f"nearest({here})"),
            ],
        }
        self.run(f"{name}.{dice.choice(calls[type(self.names[name])])}")

    def remove(self):
        thing = self.some(Bodies, Handle) if self.dice.flag() else self.body()
        self.run(f"world.remove({thing})")

    def assign(self):
        pick = self.dice.choice([self.body, self.body, self.group, lambda: self.some(Handle)])
        thing = "world" if self.dice.chance(0.1) else pick()
        names = [name for name, free in attributes(self.value(thing)).items() if free]
        if names and not getattr(self.value(thing), "removed", False):
            name = self.dice.choice(names)
            self.run(f"{thing}.{name} = {self.dice.like(name, self.value(f'{thing}.{name}'))}")

    def toggle(self):
        self.run(f"{self.body()}.enabled = {self.dice.chance(0.6)}")

    def read(self):
        others = [self.some(Handle), self.group(), "world", "world.events", "world.events.hits"]
        thing = self.dice.choice(others)
        self.run(
            f"repr({thing}), [getattr({thing}, n) for n in {[*attributes(self.value(thing))]}]"
        )

    def reshape(self):
        body = self.body()
        if self.dice.flag() or self.value(body).removed or not self.value(body).shapes:
            self.run(f"{body}.add_shape({self.dice.shape()})")
        elif self.dice.chance(0.3):
            self.run(f"{body}.replace_shape({body}.shapes[0], {self.dice.shape()})")
        elif self.dice.chance(0.4):
            place = f"{body}.position + {self.dice.vector(0.4)}"
            self.run(f"{body}.carve({self.dice.shape(0)}, {place}, {self.dice.number()})")
        else:
            self.run(f"{body}.remove_shape({body}.shapes[{self.dice.choice([0, -1])}])")

    def resize(self):
        far = (self.dice.size(3), self.dice.size(3))
        self.run(f"{self.some(Walls)}.resize({self.dice.vector(3)}, {far})")

    def push(self):
        dice, body = self.dice, self.body()
        calls = [
            dice.call(f"{body}.apply_force", dice.vector(50), share=0.5, at=dice.vector()),
            dice.call(f"{body}.apply_impulse", dice.vector(5), share=0.5, at=dice.vector()),
            dice.call(f"{body}.apply_torque", dice.number(20)),
            dice.call(f"{body}.move_to", dice.vector(), share=0.5, angle=dice.number()),
            dice.call(f"{self.group()}.apply_forces", dice.vector(50)),
            dice.call(f"{self.group()}.apply_impulses", dice.vector(5), at=dice.vector()),
            dice.call(f"{self.group()}.apply_torques", dice.number(20)),
            dice.call(
                "world.explode", dice.vector(), dice.size(3), dice.number(5), filter=dice.filter()
            ),
        ]
        self.run(dice.choice(calls))

    def query(self):
        dice, body = self.dice, self.body()
        here, there = dice.vectors(2, 3)
        query = dice.choice(
            [
                ("world.raycast", here, there),
                ("world.raycast_all", here, there),
                ("world.nearest", here, dice.size(2)),
                ("world.raycast_many", here, dice.vectors(5, 3)),
                ("world.shapecast", dice.shape(), here, there, dice.number()),
                ("world.at_point", here),
                ("world.overlapping", dice.shape(), here, dice.number()),
            ]
        )
        self.run(dice.call(*query, filter=dice.filter(), ignore=f"[{body}]", sensors=True))
        self.run(dice.call("overlap", dice.shape(), here, dice.shape(), there))
        self.run(f"{body}.velocity_at({body}.to_world({body}.to_local({here})))")

    def step(self):
        dice = self.dice
        for _ in range(dice.choice([1, 2, 5, 12])):
            self.run(f"world.step({abs(dice.number(0.05)) if dice.chance(0.2) else ''})")
        if self.world.dt > 1e-3:
            self.run(f"world.advance({abs(dice.number(0.05))})")

    def step_with_a_callback(self):
        dice = self.dice
        edit = dice.choice(
            [
                "world.remove(body)",
                "body.shapes and body.remove_shape(body.shapes[0])",
                f"setattr(body, 'kind', {dice.kind()})",
                "setattr(body, 'position', (1, 2))",
                f"len(world.bodies) < {MOST_BODIES} and world.add_body(Circle(0.3))",
            ]
        )
        source = self.body() if dice.chance(0.3) else "world"
        if getattr(self.value(source), "removed", False):
            return
        self.run(f"edit = lambda body: body.removed or {edit}")
        topic = dice.choice(["hit", "begin", "end"])
        self.run(f"listener = {source}")
        self.run(f"callback = listener.on_{topic}(lambda event: edit(event.{dice.choice('ab')}))")
        self.step()
        self.run("world.off(callback)")

    def draft(self, action):
        """The lines that an action would run."""
        lines = []
        with patch.object(self, "run", lines.append), suppress(NothingSuitableError):
            getattr(self, action)()
        return lines

    def step_with_a_decision(self):
        """Whatever else `on_contact` tries, only its decision has any effect."""
        dice = self.dice
        tries = [line for action in dice.sample(MID_STEP, 5) for line in self.draft(action)]
        tries = [line for line in tries if ".name =" not in line and ".data =" not in line]
        count = len(self.world.bodies)
        source = f".bodies[{dice.randrange(count)}]" if count and dice.chance(0.3) else ""
        self.run(f"twin = {dice.choice(COPIES)}")
        self.run(f"decide = twin{source}.on_contact(lambda contact: {dice.choice(DECISIONS)})")
        meddler = f"lambda contact: (meddle(globals(), {tries}), decide(contact))"
        self.run(f"callback = world{source}.on_contact({meddler})")
        self.race(8)
        self.run("world.off(callback)")

    def snapshot(self):
        self.make("state", "world.snapshot()")

    def restore(self):
        self.run(f"world.restore({self.some(Snapshot)})")

    def race_a_copy(self):
        self.run(f"twin = {self.dice.choice(COPIES)}")
        self.race(3)

    def race(self, steps):
        for _ in range(steps):
            self.run("world.step()")
            self.run("twin.step()")
        self.run("assert motion(twin) == motion(world)")


MID_STEP = (
    *("add_body", "add_joint", "add_field", "add_particles", "add_character", "remove", "reshape"),
    *("resize", "command", "assign", "assign", "assign", "push", "toggle", "read", "read", "query"),
)
ACTIONS = (
    *("add_coupling", "toggle", "toggle", "step_with_a_decision", "step_with_a_decision"),
    *("add_body", "add_bodies", "add_joint", "add_joint", "remove", "reshape", "resize"),
    *(
        "add_field",
        "add_particles",
        "add_character",
        "command",
        "command",
        "assign",
        "assign",
        "assign",
    ),
    *("read", "push", "query", "step", "step", "step", "step_with_a_callback"),
    *("snapshot", "restore", "race_a_copy"),
)
