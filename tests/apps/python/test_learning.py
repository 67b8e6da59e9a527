"""Training on environments of Python's, policies, and Weft's environments for Gymnasium."""

import dataclasses
import pickle

import gymnasium
import numpy as np
import pytest
from conftest import SOURCE, script
from gymnasium.spaces import Box, Dict, Discrete
from gymnasium.wrappers import vector as wrappers
from numpy.testing import assert_allclose, assert_array_equal

import weft


class Signpost(gymnasium.Env):
    """One step, which is rewarded if the action is the one that the observation names."""

    observation_space = Dict(sign=Discrete(3), weather=Box(0, 1, (2,)))
    action_space = Discrete(3, start=-1)
    open_count = 0

    def __init__(self):
        Signpost.open_count += 1

    def close(self):
        Signpost.open_count -= 1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = {
            "sign": self.np_random.integers(3),
            "weather": self.np_random.random(2, "f"),
        }
        return self.shown, {}

    def step(self, action):
        return self.shown, float(action == self.shown["sign"] - 1), True, False, {}


def test_a_function_makes_the_environments_and_the_policy_speaks_their_language(
    tmp_path,
):
    policy = weft.ppo(
        environment=lambda: Signpost(),
        total_steps=6000,
        environments=16,
        batch_size=128,
    )
    assert Signpost.open_count == 0
    weft.write(tmp_path / "policy.safetensors", policy)
    stored = weft.read(tmp_path / "policy.safetensors")
    with pytest.raises(ValueError, match="give that function"):
        weft.play(stored, outputs="returns")
    assert_array_equal(
        weft.play(stored, environment=Signpost, outputs="returns"), [1] * 10
    )
    stored.adapt_to(Signpost())
    for one in (policy, stored, pickle.loads(pickle.dumps(policy))):
        assert [
            one({"sign": sign, "weather": np.zeros(2, "f")}) for sign in range(3)
        ] == [-1, 0, 1]


def test_a_policy_takes_a_batch_of_any_space():
    for name in ("FrozenLake-v1", "Blackjack-v1"):
        policy = weft.ppo(
            environment="gym:" + name, total_steps=256, environments=2
        ).copy()
        games = gymnasium.make_vec(name, 16, "sync")
        games.observation_space.seed(0)
        batch = games.observation_space.sample()
        singles = gymnasium.vector.utils.iterate(games.observation_space, batch)
        assert policy(batch).tolist() == [policy(one) for one in singles]


def test_an_id_means_what_the_program_has_registered(monkeypatch):
    short = dataclasses.replace(gymnasium.spec("CartPole-v1"), max_episode_steps=5)
    monkeypatch.setitem(gymnasium.registry, "CartPole-v1", short)
    steps = rollout(weft.gym.make_vec("gym:CartPole-v1", 2), 5)
    assert [step[5].all() for step in steps] == [False] * 4 + [True]


def test_an_environments_options_may_be_a_dict():
    policy = weft.ppo(
        environment="pong", environment_options={"screen_size": 42}, total_steps=1
    )
    assert policy.attributes["environment-options"] == "screen-size=42"


def test_an_exception_in_an_environment_comes_out_as_it_is():
    class Broken(Signpost):
        def step(self, action):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as error:
        weft.ppo(environment=Broken, total_steps=100)
    assert error.traceback[-1].name == "step"
    with pytest.raises(TypeError, match="a function that makes one"):
        weft.ppo(environment=Signpost())
    with pytest.raises(TypeError, match="has made a int"):
        weft.ppo(environment=lambda: 3)
    with pytest.raises(ValueError, match="a new environment at each call"):
        weft.ppo(environment=lambda only=Signpost(): only)


def test_an_id_runs_in_this_python_whether_or_not_the_program_has_registered_it():
    script("""
        import os, gymnasium, weft
        from test_learning import Signpost

        os.environ["PATH"] = ""  # No other Python can be found.
        os.environ.pop("WEFT_PYTHON", None)
        gymnasium.register("Signpost-v0", lambda: Signpost(), disable_env_checker=True)
        for name in ("Signpost-v0", "FrozenLake-v1", "Pendulum-v1"):
            policy = weft.ppo(environment="gym:" + name, total_steps=256, environments=2)
            game = gymnasium.make(name)
            assert policy(game.reset()[0]) in game.action_space
    """)


@pytest.mark.parametrize(
    "file", ["policy", "cnn/resumed-policy", "continuous/resumed-policy"]
)
def test_a_stored_policy_acts_as_it_does_in_play(file):
    """`play` and this test both give the policy the same environment, which notes its actions."""
    policy = weft.read(SOURCE / f"tests/data/ppo/{file}.safetensors")
    kind, sides = policy.attributes["observations"].split()
    shape = tuple(map(int, sides.split("x")))
    action_kind, count = policy.attributes["actions"].split()
    steps = []

    class Recorder(gymnasium.Env):
        observation_space = (
            Box(0, 255, shape, kind) if kind == "uint8" else Box(-1, 1, shape)
        )
        action_space = (
            Discrete(int(count))
            if action_kind == "discrete"
            else Box(-1, 1, (int(count),))
        )

        def reset(self, *, seed=None, options=None):
            self.observation_space.seed(len(steps))
            self.shown = self.observation_space.sample()
            return self.shown, {}

        def step(self, action):
            steps.append((self.shown, action))
            return self.reset()[0], 0, len(steps) == 40, False, {}

    weft.play(policy, environment=Recorder, episodes=1, outputs="returns")
    policy.adapt_to(Recorder())
    observations, actions = map(np.array, zip(*steps))
    assert_allclose(policy(observations), actions, atol=1e-5)
    assert_allclose(policy(observations[0]), actions[0], atol=1e-5)
    if kind == "uint8":
        assert_array_equal(policy(observations.transpose(0, 2, 3, 1)), actions)
    with pytest.raises(ValueError, match="must have the shape"):
        policy(np.zeros(99))


def test_a_policy_learns_cartpole_and_balances_gymnasiums():
    policy = weft.ppo(
        environment="cartpole", target_return=475, total_steps=2_000_000, backend="omp"
    )
    game = gymnasium.make("CartPole-v1")
    observation, _ = game.reset(seed=0)
    for _ in range(300):
        observation, _, has_fallen, _, _ = game.step(policy(observation))
        assert not has_fallen


def rollout(environments, steps, seed=0):
    environments.action_space.seed(seed)
    observations, _ = environments.reset(seed=seed)
    for _ in range(steps):
        actions = environments.action_space.sample()
        before = observations
        observations, *rest = environments.step(actions)
        assert observations in environments.observation_space
        yield before, actions, observations, *rest


def test_cartpole_steps_as_gymnasiums_vector_environment_does():
    theirs = gymnasium.make_vec("CartPole-v1", 50, "vector_entry_point")
    theirs.reset(seed=0)
    has_ended = np.zeros(50, bool)
    for before, actions, observations, rewards, terminated, truncated, _ in rollout(
        weft.gym.make_vec("cartpole", 50), 100
    ):
        theirs.state = before.T.astype(float)
        expected = theirs.step(actions)
        assert_allclose(observations[~has_ended], expected[0][~has_ended], atol=1e-6)
        assert (np.abs(observations[has_ended]) <= 0.05).all()
        for found, wanted in zip((rewards, terminated, truncated), expected[1:]):
            assert_array_equal(found, wanted, strict=True)
        has_ended = terminated | truncated


@pytest.mark.parametrize(
    ("name", "options", "steps"),
    [
        ("cartpole", {}, 60),
        ("pong", {}, 1500),
        ("pong", {"observation": "pixels", "screen_size": 42}, 1500),
        ("gym:CartPole-v1", {}, 60),
        ("docking", {"time_limit": 5}, 8),
    ],
)
def test_the_next_step_shows_what_the_same_step_would(kit, name, options, steps):
    """Up to the end of each environment's first episode, the two modes get the same actions."""
    same, later = (
        list(rollout(weft.gym.make_vec(name, 3, autoreset_mode=mode, **options), steps))
        for mode in ("SameStep", "NextStep")
    )
    for i in range(3):
        end = next(t for t, step in enumerate(same) if step[4][i] or step[5][i])
        for t in range(end + 1):
            assert [one[i] for one in later[t][3:6]] == [one[i] for one in same[t][3:6]]
        assert same[end][6]["_final_obs"][i]
        assert_array_equal(later[end][2][i], same[end][6]["final_obs"][i])
        assert_array_equal(later[end + 1][2][i], same[end][2][i])
        assert [one[i] for one in later[end + 1][3:6]] == [0, False, False]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_episode_statistics_add_up(mode):
    environments = wrappers.RecordEpisodeStatistics(
        weft.gym.make_vec("cartpole", 8, autoreset_mode=mode)
    )
    episodes = [
        (info["episode"]["r"][i], info["episode"]["l"][i])
        for *_, info in rollout(environments, 200)
        for i in np.flatnonzero(info.get("_episode", []))
    ]
    assert len(episodes) > 40
    assert all(8 <= length == reward for reward, length in episodes)


def test_wrappers_work_on_it(kit):
    environments = weft.gym.make_vec("docking", 4, time_limit=7)
    for wrap in (
        wrappers.NormalizeObservation,
        wrappers.NormalizeReward,
        wrappers.ClipAction,
        wrappers.FlattenObservation,
        wrappers.RecordEpisodeStatistics,
        wrappers.DictInfoToList,
    ):
        environments = wrap(environments)
    environments.reset(seed=0)
    infos = [environments.step(np.full((4, 2), 9, "f"))[4] for _ in range(15)]
    assert [t for t, info in enumerate(infos) if "episode" in info[0]] == [6, 14]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    "more", [{"render_mode": "rgb_array"}, {"backend": "emulated"}]
)
def test_neither_drawing_nor_a_gpu_changes_the_episodes(emulator, mode, more):
    usual, other = (
        rollout(weft.gym.make_vec("cartpole", 5, autoreset_mode=mode, **options), 80)
        for options in ({}, more)
    )
    for step, same in zip(usual, other):
        np.testing.assert_equal(step[:6], same[:6])
        np.testing.assert_equal(
            *(list(one[6].get("final_obs", [])) for one in (step, same))
        )


def test_seeds_pictures_and_refusals():
    environments = weft.gym.make_vec("cartpole", 4, render_mode="rgb_array")
    with pytest.raises(gymnasium.error.ResetNeeded):
        environments.step(np.zeros(4, int))
    first, second, again = (environments.reset(seed=seed)[0] for seed in (1, None, 1))
    assert_array_equal(first, again)
    assert (first != second).all()
    pictures = environments.render()
    assert np.shape(pictures) == (4, 128, 352, 3) and (pictures[0] != pictures[1]).any()
    for actions, error in (
        ([0, 1, 2, 0], ValueError),
        ([0], ValueError),
        ([0.5] * 4, TypeError),
    ):
        with pytest.raises(error):
            environments.step(actions)
        environments.reset()
    environments.step([0, 1, 1, 0])
    environments.close()
    with pytest.raises(ValueError, match="no environment"):
        weft.gym.make_vec("denoise", 4)
    with pytest.raises(ValueError, match="same-step"):
        weft.ppo(environment="cartpole", environment_options=["autoreset=next-step"])
