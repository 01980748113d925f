"""Bricks: knock the wall down and catch the stars. The tutorial builds this game step by step."""

import math

import pygame

from carom import Box, Circle, Look, Material, Polygon, Vec2, World, trace
from carom.view import BodySprite, Sounds, draw

WIDTH, HEIGHT = 800, 600
BALL_SPEED = 480
ELASTIC = Material(restitution=1, friction=0)


def add_paddle(world):
    dome = [(60 * math.cos(math.pi * i / 12), -16 * math.sin(math.pi * i / 12)) for i in range(13)]
    return world.add_body(
        Polygon(dome), kind="kinematic", position=(WIDTH / 2, HEIGHT - 30), name="paddle"
    )


def steer(paddle, x):
    paddle.move_to((min(max(x, 60), WIDTH - 60), HEIGHT - 30))


def serve(world, paddle):
    return world.add_body(
        Circle(9),
        position=paddle.position - (0, 30),
        velocity=Vec2(1, -2).with_length(BALL_SPEED),
        material=ELASTIC,
        gravity_scale=0,
        look=Look(color="white", trail=0.3),
        name="ball",
    )


def keep_pace(ball):
    x, y = ball.velocity
    y = math.copysign(max(abs(y), 0.4 * abs(x), 1), y)  # a level ball would never come down
    ball.velocity = Vec2(x, y).with_length(BALL_SPEED)


def add_wall(world):
    for row, color in enumerate(["#ff6368", "#ff9248", "#3edba4", "#40c4ff", "#ab82ff"]):
        places = [(85 + 70 * column, 100 + 28 * row) for column in range(10)]
        world.add_bodies(Box(64, 22), places, kind="static", look=Look(color=color), name="brick")


def knock_loose(brick, hit):
    brick.kind, brick.name = "dynamic", "rubble"
    brick.mass = 40  # far lighter than the ball, which bats it aside
    brick.apply_impulse(hit.normal * 6000, at=hit.point)


def star_picture():
    picture = pygame.Surface((160, 160), pygame.SRCALPHA)
    spokes = [Vec2.from_angle(math.tau * i / 10, length=(78, 36)[i % 2]) for i in range(10)]
    pygame.draw.polygon(picture, "gold", [(80 + x, 80 + y) for x, y in spokes])
    return pygame.transform.smoothscale(picture, (40, 40))


STAR = star_picture()
STAR_SHAPES = trace(STAR, sensor=True)


def drop_star(world, position, group):
    star = world.add_body(
        *STAR_SHAPES,
        position=position,
        angular_velocity=3,
        gravity_scale=0.2,
        look=Look(color=(0, 0, 0, 0)),  # invisible to `draw`: the sprite shows it
        name="star",
    )
    BodySprite(star, STAR, group)


class Game:
    def __init__(self):
        self.world = world = World.screen(WIDTH, HEIGHT)
        self.paddle, self.ball = add_paddle(world), None
        self.stars = pygame.sprite.Group()
        self.score, self.lives = 0, 3
        add_wall(world)
        self.bricks = sum(body.name == "brick" for body in world.bodies)
        self.sounds = Sounds(world)
        self.sounds.assign(self.paddle, 220)
        world.on_step(self.before_step)
        world.walls.bottom.on_begin(self.on_floor)
        self.paddle.on_begin(self.on_paddle)

    @property
    def over(self):
        return not (self.lives and self.bricks)

    def launch(self):
        if self.ball is None and not self.over:
            self.ball = serve(self.world, self.paddle)
            self.ball.on_hit(self.on_ball_hit)

    def before_step(self, dt):
        if self.ball is not None:
            keep_pace(self.ball)

    def on_ball_hit(self, hit):
        if hit.b.name == "brick":
            knock_loose(hit.b, hit)
            self.score += 10
            self.bricks -= 1
            if self.bricks % 5 == 0:
                drop_star(self.world, hit.point, self.stars)

    def on_paddle(self, touch):
        if touch.b.name == "star":
            self.score += 50
            self.world.remove(touch.b)

    def on_floor(self, touch):
        if touch.b is self.ball:
            self.ball = None
            self.lives -= bool(self.bricks)
        self.world.remove(touch.b)

    def paint(self, screen, font):
        screen.fill("#131722")
        draw(self.world, screen)
        self.stars.update()
        self.stars.draw(screen)
        status = f"Score {self.score}    Lives {self.lives}"
        screen.blit(font.render(status, True, "white"), (16, 14))
        if self.over or self.ball is None:
            news = "You win! " if not self.bricks else "" if self.lives else "Game over. "
            label = font.render(f"{news}Click to play.", True, "white")
            screen.blit(label, label.get_rect(center=(WIDTH / 2, 380)))


def main():
    pygame.init()
    pygame.display.set_caption("Bricks")
    screen = pygame.display.set_mode((WIDTH, HEIGHT))
    font, clock, game = pygame.font.Font(None, 32), pygame.time.Clock(), Game()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.MOUSEBUTTONDOWN:
                game = Game() if game.over else game
                game.launch()
        steer(game.paddle, pygame.mouse.get_pos()[0])
        game.world.advance(clock.tick(60) / 1000)
        game.sounds.play()
        game.paint(screen, font)
        pygame.display.flip()


if __name__ == "__main__":
    main()
