"""A pool table, and the break.

Click to shoot the white ball at the pointer: the farther away, the harder.
"""

from carom import Body, Box, Circle, Filter, Look, Material, Vec2, World

LENGTH, WIDTH, RADIUS = 254, 127, 3.4  # centimetres
CUE_SPOT = (-LENGTH / 4, 0)
COLORS = ("gold", "royalblue", "red2", "mediumorchid", "gray20", "darkorange", "seagreen2", "brown")
IVORY = Material(density=0.0047, restitution=0.95, friction=0.05)  # a ball weighs 170 g


def build() -> World:
    world = World(gravity=(0, 0), units_per_meter=100)  # seen from above
    add_table(world)
    rack = [(row, place - row / 2) for row in range(5) for place in range(row + 1)]
    for number, (row, place) in enumerate(rack):
        position = (LENGTH / 4 + 3**0.5 * RADIUS * row, 2 * RADIUS * place)
        add_ball(world, position, Look(color=COLORS[number % len(COLORS)]))
    cue = add_ball(world, CUE_SPOT, Look(color="ivory", trail=0.6))
    cue.name, cue.velocity = "cue", (700, 4)
    return world


def add_table(world: World) -> None:
    for border, color in ((26, "#5a3825"), (8, "#14684a")):  # wood and cloth, which touch nothing
        slab = Box(LENGTH + border, WIDTH + border, filter=Filter(mask=0))
        world.add_body(slab, kind="static", look=Look(color=color))
    cushions = [Box(4, WIDTH - 18, (side * (LENGTH / 2 + 2), 0)) for side in (-1, 1)]
    for x in (-1, 1):
        for y in (-1, 1):
            cushions.append(Box(LENGTH / 2 - 16, 4, (x * (LENGTH / 4 - 1), y * (WIDTH / 2 + 2))))
    world.add_body(*cushions, kind="static", material=IVORY, look=Look(color="#1c8a62"))

    holes = [(x * LENGTH / 2, y * (WIDTH / 2 + 3 * (x == 0))) for x in (-1, 0, 1) for y in (-1, 1)]
    pockets = [Circle(7.5, hole, filter=Filter(mask=0)) for hole in holes]
    world.add_body(*pockets, kind="static", look=Look(color="#07090d"))

    def pocket(dt: float) -> None:
        for ball in world.bodies.dynamic:
            x, y = ball.position
            if abs(x) > LENGTH / 2 or abs(y) > WIDTH / 2:  # only a pocket lets a ball that far
                if ball.name == "cue":
                    ball.position, ball.velocity = CUE_SPOT, (0, 0)
                else:
                    world.remove(ball)

    world.on_step(pocket)


def add_ball(world: World, position: tuple[float, float], look: Look) -> Body:
    ball = world.add_body(Circle(RADIUS), position=position, material=IVORY, look=look)
    ball.linear_damping, ball.angular_damping = 0.55, 1.5  # the drag of the cloth
    return ball


def on_click(world: World, point: Vec2) -> None:
    for ball in world.bodies.dynamic:
        if ball.name == "cue":
            ball.velocity = (5 * (point - ball.position)).limited(700)
