"""The Gymnasium environments. They need the `envs` extra."""

import ast
import copy
import math
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env, data_equivalence  # noqa: E402
from gymnasium.vector import AutoresetMode  # noqa: E402

from carom.envs import lander, pusht, walker  # noqa: E402

LANDER, WALKER, PUSHT = "carom/LunarLander-v0", "carom/BipedalWalker-v0", "carom/PushT-v0"
SMALL = {"observation_width": 32, "observation_height": 24}
VARIANTS = [
    (LANDER, {}),
    (LANDER, {"continuous": True, "enable_wind": True, "gravity": -4.0}),
    (WALKER, {}),
    (PUSHT, {}),
    (PUSHT, {"obs_type": "environment_state_agent_pos", "damping": 0.01, "block_cog": (0, 30)}),
    (PUSHT, {"obs_type": "pixels"}),
    (PUSHT, {"obs_type": "pixels_agent_pos", **SMALL}),
]


@pytest.fixture(autouse=True)
def _no_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized")  # Push-T's actions
@pytest.mark.parametrize(("name", "options"), VARIANTS)
def test_check_env(name, options):
    check_env(gymnasium.make(name, **options).unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("name", "options"), [VARIANTS[index] for index in (0, 1, 2, 3, 6)])
def test_a_batch_plays_what_single_environments_play(name, options, mode):
    limit = 6 if name == PUSHT else lander.NOISE_BLOCK
    options = {**options, "max_episode_steps": limit + (mode is AutoresetMode.SAME_STEP) * 9}
    ours = gymnasium.make_vec(name, 3, autoreset_mode=mode, threads=2, **options)
    theirs = gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **options)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    ours.action_space.seed(0)
    assert data_equivalence(ours.reset(seed=7), theirs.reset(seed=7), exact=True)
    endings = 0
    for _ in range(2 * limit + 20):
        actions = ours.action_space.sample()
        result, expected = ours.step(actions), theirs.step(actions)
        assert data_equivalence(result[:4], expected[:4], exact=True)
        assert result[4].keys() == expected[4].keys()
        ended = result[2] | result[3]
        endings += ended.sum()
        if mode is AutoresetMode.SAME_STEP and ended.any():
            assert data_equivalence(result[4]["final_obs"], expected[4]["final_obs"], exact=True)
        if mode is AutoresetMode.DISABLED and ended.any():
            fresh = (envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs))
            assert data_equivalence(*fresh, exact=True)
    assert endings >= 6


@pytest.mark.parametrize("name", [LANDER, WALKER, PUSHT])
def test_a_copy_of_an_environment_replays_it(name):
    envs = gymnasium.make_vec(name, 2, render_mode="rgb_array")
    envs.reset(seed=[5, 3])
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(10)]
    envs.step(actions[0])
    twin = copy.deepcopy(envs)
    assert data_equivalence(*([env.step(a) for a in actions] for env in (envs, twin)), exact=True)
    first, second = envs.render()
    assert first.shape == ((680, 680, 3) if name == PUSHT else (400, 600, 3))
    assert (first != second).any()


@pytest.mark.parametrize(
    ("name", "action", "error"),
    [
        (LANDER, 4, ValueError),
        (LANDER, -1, ValueError),
        (LANDER, 1.5, TypeError),
        (WALKER, [0, 0, math.nan, 0], ValueError),
        (WALKER, [0, 0], ValueError),
        (PUSHT, "left", TypeError),
    ],
)
def test_a_bad_action_is_refused_and_changes_nothing(name, action, error):
    for env, bad in (
        (gymnasium.make(name).unwrapped, action),
        (gymnasium.make_vec(name, 2), [action] * 2),
    ):
        good = env.action_space.sample()
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(good)
        env.reset(seed=0)
        twin = copy.deepcopy(env)
        with pytest.raises(error, match="action"):
            env.step(bad)
        assert data_equivalence(env.step(good), twin.step(good), exact=True)


def test_the_manual_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "environments.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["observations"].shape == (256, 24)


def play(envs, pilot):
    """The score of each copy's first episode, its last reward, and its last observation."""
    observations, _ = envs.reset(seed=0)
    playing, (scores, last), end = (
        np.ones(envs.num_envs, bool),
        np.zeros((2, envs.num_envs)),
        observations,
    )
    while playing.any():
        observations, rewards, terminated, truncated, _ = envs.step(pilot(observations))
        scores += rewards * playing
        last, end = np.where(playing, rewards, last), np.where(playing[:, None], observations, end)
        playing &= ~(terminated | truncated)
    return scores, last, end


def gymnasium_pilot(module, name):
    """One of Gymnasium's heuristics, unchanged. Importing its module would need Box2D."""
    path = Path(gymnasium.__file__).parent / "envs" / "box2d" / f"{module}.py"
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if getattr(node, "name", None) == name]
    if not tree.body:
        pytest.skip(f"this release of Gymnasium has no {name}")
    names = {"np": np}
    exec(compile(tree, path, "exec"), names)
    return names[name]


@pytest.mark.parametrize("continuous", [False, True])
def test_gymnasiums_pilot_lands(continuous):
    pilot, env = (
        gymnasium_pilot("lunar_lander", "heuristic"),
        gymnasium.make(LANDER, continuous=continuous),
    )
    envs = gymnasium.make_vec(LANDER, 100, continuous=continuous)
    scores, last, end = play(
        envs, lambda rows: np.array([pilot(env, row) for row in rows.tolist()])
    )
    assert scores.mean() > 220
    assert (last == 100).mean() > 0.85
    on_the_pad = (last == 100) & (abs(end[:, 0]) < 0.1)
    assert end[on_the_pad, 1] == pytest.approx(-0.0006, abs=0.004)  # as tall as the original


def test_gymnasiums_walker_heuristic_does_as_well_as_on_the_original():
    kind = gymnasium_pilot("bipedal_walker", "BipedalWalkerHeuristics")
    pilots = [kind() for _ in range(48)]

    def act(rows):
        return np.array(
            [p.step_heuristic(row) for p, row in zip(pilots, rows.tolist(), strict=True)]
        )

    assert play(gymnasium.make_vec(WALKER, len(pilots)), act)[0].mean() > 60  # there, 83 ± 15


def test_a_lander_that_does_nothing_falls_freely_and_crashes():
    env = gymnasium.make(LANDER)
    before, _ = env.reset(seed=0)
    for _ in range(30):  # until its legs have settled
        before = env.step(0)[0]
    after = env.step(0)[0]
    assert (after - before)[2:4] == pytest.approx(
        [0, -10 / 50 * (400 / 60 / 50)], abs=1e-4
    )  # it spins, off its centre
    assert (play(gymnasium.make_vec(LANDER, 8), lambda _: np.zeros(8, int))[1] == -100).all()


def test_the_walkers_lidar_measures_its_height_and_standing_still_is_free():
    env = gymnasium.make(WALKER)
    observation, _ = env.reset(seed=0)
    height = env.unwrapped.task.worlds.copy(0).bodies[1].position.y - walker.GROUND_HEIGHT
    distances = np.minimum(height / np.cos(0.15 * np.arange(10)) / (160 / 30), 1)
    assert observation[14:] == pytest.approx(distances, abs=1e-6)
    assert observation[walker.JOINT_ANGLES] == pytest.approx([0.435, 0.115, 0.338, 0.116], abs=0.01)
    assert env.step(np.zeros(4))[1] == pytest.approx(0, abs=0.001)


@given(st.floats(150, 350), st.floats(150, 350), st.floats(-7, 7) | st.just(math.pi / 4))
def test_coverage_is_the_area_that_shapely_finds(x, y, angle):
    def tee(x, y, angle):
        points = pusht.OUTLINE * np.exp(1j * angle) + complex(x, y)
        return shapely.Polygon(np.column_stack([points.real, points.imag]))

    shared = shapely.intersection(tee(x, y, angle), tee(*pusht.GOAL), grid_size=1e-9).area
    (share,) = pusht.coverage(np.array([[x, y]]), np.array([angle]))
    assert share == pytest.approx(shared / pusht.AREA, abs=1e-8)


def test_pushing_the_block_straight_onto_the_goal_succeeds_and_it_never_coasts():
    env, along = gymnasium.make(PUSHT), np.array([-1, 1]) / math.sqrt(2)
    origin = 256 - 60 * along
    state = [*(origin - 30 * along), *(origin + 45 * along - (0, 45)), math.pi / 4]
    observation, _ = env.reset(options={"reset_to_state": state})
    assert observation[2:4] == pytest.approx(origin)
    for distance in 40, 0:
        for _ in range(12):
            observation, reward, terminated, _, info = env.step(256 - (15 + distance) * along)
        assert observation[2:] == pytest.approx([*(256 - distance * along), math.pi / 4], abs=0.2)
        assert terminated == info["is_success"] == (reward == 1) == (distance == 0)
