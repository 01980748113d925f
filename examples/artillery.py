"""Artillery: blast the crates off the island. Shells carve craters out of the terrain.

The arrow keys walk and jump. The left button fires a shell, which bursts as it lands, and the right
one a sticky bomb, which bursts two seconds later. The farther the mouse, the harder the shot.
"""

import numpy as np
import pygame

from carom import Box, Character, Circle, Filter, Look, Material, Vec2, World, trace
from carom.view import draw

WIDTH, HEIGHT = 1200, 600
SKY, SEA = "#131722", "#24507a"
CRATER, BLAST, FUSE = 45, 130, 2.0
MAX_SHOT = 1200
OURS = Filter(group=-1)  # shots pass through the gunner
WOOD = Material(friction=0.8)


def island():
    """Rows of solid pixels. A picture with a clear background would do as well."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    top = 360 + 70 * np.sin(x / 130) + 18 * np.sin(x / 41)
    shore = np.abs(x - WIDTH / 2) < 470 + (y - 300) / 3
    caves = np.sin(x / 70) * np.sin(y / 30) > 0.85
    return (y > top) & shore & ~(caves & (y > top + 40))


class Game:
    def __init__(self):
        self.world = world = World(units_per_meter=100, y_down=True)
        self.ground = world.add_body(
            *trace(island()),
            kind="static",
            position=(WIDTH / 2, HEIGHT / 2),
            look=Look(color="#5d7a45"),
        )
        self.gunner = world.add(Character(self.above(230, 30), (18, 30), filter=OURS, mass=2000))
        places = [self.above(x, 16 + 30 * row) for x in (612, 850, 1000) for row in range(3)]
        self.crates = world.add_bodies(Box(22, 22, radius=3), places, material=WOOD)
        self.fuses = {}  # when each sticky bomb bursts
        self.flashes = []
        world.on_step(self.tick)

    def above(self, x, height):
        return self.world.raycast((x, 0), (x, HEIGHT)).point - (0, height)

    def fire(self, target, sticky=False):
        aim = Vec2(*target) - self.gunner.position
        shot = self.world.add_body(
            Circle(5, filter=OURS),
            position=self.gunner.position,
            velocity=aim * (MAX_SHOT / max(aim.length, MAX_SHOT / 3)),
            look=Look(color="#ff5d8f" if sticky else "#ffd166", trail=0.4),
        )
        if sticky:
            shot.on_contact(lambda contact: contact.stick())
            self.fuses[shot] = self.world.time + FUSE
        else:
            shot.on_begin(lambda touch: self.burst(shot, touch.point))

    def burst(self, shot, point):
        self.world.remove(shot)
        self.ground.carve(Circle(CRATER), point)
        self.world.explode(point, BLAST, 6e5)
        self.flashes.append((point, self.world.time))

    def tick(self, _dt):
        for bomb, due in list(self.fuses.items()):
            if due <= self.world.time:
                del self.fuses[bomb]
                if not bomb.removed:
                    self.burst(bomb, bomb.position)
        bodies = self.world.bodies.dynamic
        for body in bodies[bodies.positions[:, 1] > HEIGHT + 50]:
            if body is self.gunner.body:
                self.gunner.position = (WIDTH / 2, 0)
            else:
                self.world.remove(body)

    def paint(self, screen, font):
        screen.fill(SKY)
        screen.fill(SEA, (0, HEIGHT - 30, WIDTH, 30))
        draw(self.world, screen)
        self.flashes = [flash for flash in self.flashes if self.world.time - flash[1] < 0.2]
        for point, start in self.flashes:
            pygame.draw.circle(
                screen, "#fff3c4", point, CRATER + 300 * (self.world.time - start), 3
            )
        status = f"Crates left: {len(self.crates)}" if self.crates else "Cleared! R plays again."
        screen.blit(font.render(status, True, "white"), (16, 14))


def main():
    pygame.init()
    pygame.display.set_caption("Artillery")
    screen = pygame.display.set_mode((WIDTH, HEIGHT))
    font, clock, game = pygame.font.Font(None, 32), pygame.time.Clock(), Game()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.MOUSEBUTTONDOWN and event.button in (1, 3):
                game.fire(event.pos, sticky=event.button == 3)
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_UP:
                game.gunner.jump(420)
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_r:
                game = Game()
        keys = pygame.key.get_pressed()
        game.gunner.walk(130 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]))
        game.world.advance(clock.tick(60) / 1000)
        game.paint(screen, font)
        pygame.display.flip()


if __name__ == "__main__":
    main()
