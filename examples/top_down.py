"""A warehouse seen from above. The arrow keys walk, and Space sets off a blast.

A `Tabletop` is the floor. The player can push three small crates in a row, but not the big one.
"""

import pygame

from carom import ALL, Box, Circle, Filter, Look, Tabletop, Vec2, World
from carom.view import draw

WIDTH, HEIGHT = 900, 600
PLAYER = 2  # a category
ALL_BUT_PLAYER = Filter(mask=ALL & ~PLAYER)
SPEED, STRENGTH = 260, 40_000  # pixels a second; the floor holds a mass of 1 with 0.6 * 981


def build():
    world = World.screen(WIDTH, HEIGHT, gravity=(0, 0))
    world.add(Tabletop(0.6, filter=ALL_BUT_PLAYER))
    world.add(Tabletop(0.03, Circle(150, (690, 300)), filter=ALL_BUT_PLAYER))  # ice
    crates = [(x, y) for x in (330, 390, 450) for y in (180, 300, 420)]
    world.add_bodies(Box(44, 44), crates, masses=20, look=Look(color="burlywood"))
    world.add_body(Box(90, 90), position=(150, 130), mass=100, look=Look(color="sienna"))
    player = world.add_body(
        Circle(18, filter=Filter(category=PLAYER)),
        position=(150, 300),
        mass=10,
        fixed_rotation=True,
        look=Look(color="deepskyblue"),
    )
    return world, player


def walk(player, direction, dt):
    """Push towards the wanted velocity, with no more than the player's strength."""
    force = (direction.normalized() * SPEED - player.velocity) * (player.mass / dt)
    player.apply_force(force.normalized() * min(force.length, STRENGTH))


def blast(world, position):
    world.explode(position, radius=220, impulse=16_000, filter=ALL_BUT_PLAYER)


def main():
    world, player = build()

    @world.on_step
    def steer(dt):
        keys = pygame.key.get_pressed()
        across = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]
        walk(player, Vec2(across, keys[pygame.K_DOWN] - keys[pygame.K_UP]), dt)

    pygame.init()
    screen, clock = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.time.Clock()
    while not pygame.event.get(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                blast(world, player.position)
        world.advance(clock.tick(60) / 1000)
        screen.fill((19, 23, 34))
        draw(world, screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
