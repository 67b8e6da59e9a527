"""Training on any of Gymnasium's spaces, in any units."""

import gymnasium
import numpy as np
import onnxruntime
import pytest
from conftest import SOURCE
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import FrameStackObservation
from numpy.testing import assert_allclose, assert_array_equal

import weft

BRISK = {
    "environments": 16,
    "rollout_steps": 16,
    "batch_size": 64,
    "epochs": 4,
    "learning_rate": 0.003,
    "total_steps": 6000,
    "backend": "serial",
}
GLIMPSE = {"environments": 1, "rollout_steps": 8, "total_steps": 8}
ONE_HOT = Box(0, 1, (2,))


class Question(gymnasium.Env):
    """An episode shows one of two observations, and rewards the action of the same index."""

    def __init__(
        self, seen=ONE_HOT, shown=np.eye(2, dtype="f"), taken=Discrete(2), right=(0, 1)
    ):  # noqa: B008
        self.observation_space, self.shown = seen, shown
        self.action_space, self.right = taken, right

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.index = self.np_random.integers(2)
        return self.shown[self.index], {}

    def step(self, action):
        assert action in self.action_space
        assert np.isscalar(action) or action.dtype == self.action_space.dtype
        right = np.array(self.right, float)
        error = (
            np.abs(action - right[self.index]).sum() / np.abs(right[1] - right[0]).sum()
        )
        return self.shown[self.index], np.array([1 - error]), True, False, {}


def learnt(make, mark=0.95, **options):
    """The policy, once `play` and Python have both scored with it."""
    policy = weft.ppo(environment=make, **BRISK | options)
    assert weft.play(policy, environment=make, outputs="returns").mean() >= mark
    game = make()
    for seed in range(4):
        assert game.step(policy(game.reset(seed=seed)[0]))[1] >= mark
    return policy


def in_onnx(policy, folder, **inputs):
    weft.write(folder / "policy.onnx", policy)
    return onnxruntime.InferenceSession(folder / "policy.onnx").run(["action"], inputs)[
        0
    ]


@pytest.mark.parametrize(
    ("space", "right", "mark"),
    [
        (MultiDiscrete([3, 4], start=[-1, 5]), [[-1, 8], [1, 6]], 1),
        (MultiDiscrete([[2, 3], [3, 2]]), [[[0, 2], [1, 1]], [[1, 0], [2, 0]]], 1),
        (MultiBinary(3), [[1, 0, 1], [0, 1, 1]], 1),
        (Box(0, 1, (2,), bool), [[1, 0], [0, 1]], 1),
        (Box(-3, 3, (1,), np.int8), [[-3], [2]], 1),
        (Box(50, 900, (1,), np.int32), [[200], [700]], 0.8),
        (Box(10, 20, (2,)), [[12, 18], [18, 12]], 0.8),
        (Box(-0.3, 0.1, (), np.float64), [-0.3, 0.1], 0.95),
        (Box(1000, np.inf, (1,)), [[1000], [1002]], 0.8),
    ],
    ids=str,
)
def test_actions_are_learnt_and_lie_in_their_space(space, right, mark):
    learnt(
        lambda: Question(taken=space, right=right),
        mark,
        total_steps=6000 if mark == 1 else 20000,
    )


@pytest.mark.parametrize(("offset", "step"), [(0, 1e-9), (1, 5e-6), (1e9, 1e7)])
def test_the_units_of_a_reading_do_not_matter(offset, step):
    shown = np.array([[offset, 7], [offset + step, 7]], "f")
    learnt(lambda: Question(Box(-np.inf, np.inf, (2,)), shown))


def test_the_units_of_a_reward_do_not_matter():
    def make():
        return gymnasium.wrappers.TransformReward(
            Question(), lambda reward: 1e-12 * reward
        )

    learnt(make, 0.95e-12)


def halves(shape, axis=0, top=255):
    """Two pictures, with the one half lit or the other."""
    pictures = np.zeros((2, *shape), np.uint8)
    for i, picture in enumerate(pictures):
        np.array_split(picture, 2, axis)[i][...] = top
    return pictures


def test_a_grid_of_zeros_and_ones_is_learnt_as_one_of_black_and_white_is():
    def outputs(top):
        shown = halves((8, 8, 3), top=top)
        policy = learnt(
            lambda: Question(Box(0, 255, (8, 8, 3), np.uint8), shown), total_steps=2000
        )
        return np.abs(policy["policy.0.weight"]).mean() * top

    assert outputs(1) == pytest.approx(outputs(255), rel=0.2)


@pytest.mark.parametrize(
    ("shape", "options", "expected"),
    [
        ((16, 12, 12), [], "16x12x12"),
        ((12, 12, 16), [], "16x12x12"),
        ((4, 2, 2), [], "4x2x2"),
        ((10, 14, 3), [], "3x10x14"),
        ((10, 14), [], "1x10x14"),
        ((2, 10, 14, 3), [], "6x10x14"),
        ((20, 6, 7), ["picture-layout=channels-first"], "20x6x7"),
        ((16, 12, 12), ["plain-spaces=true"], "12x16x12"),
    ],
)
def test_a_pictures_channels_are_found(shape, options, expected):
    def make():
        return Question(Box(0, 255, shape, np.uint8), halves(shape))

    policy = weft.ppo(environment=make, environment_options=options, **GLIMPSE)
    assert policy.attributes["observations"] == "uint8 " + expected
    assert policy(halves(shape)).shape == (2,)


def stacked():
    game = Question(Box(0, 255, (8, 5), np.uint8), halves((8, 5)))
    return FrameStackObservation(gymnasium.wrappers.TransformReward(game, sum), 8)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "make",
    [
        stacked,
        lambda num_envs: SyncVectorEnv([stacked] * num_envs),
        lambda num_envs: AsyncVectorEnv([stacked] * num_envs),
    ],
)
def test_gymnasiums_stack_of_frames_has_its_channels_first(make):
    policy = weft.ppo(environment=make, **GLIMPSE)
    assert policy.attributes["observations"] == "uint8 8x8x5"


@pytest.mark.parametrize("network", ["small-cnn", "mlp"])
def test_a_picture_and_numbers_are_both_learnt_from(network, tmp_path):
    class Both(Question):
        """The picture shows the first part of the action, and a reading the second."""

        def __init__(self):
            self.observation_space = Dict(
                view=Box(0, 255, (9, 7, 3), np.uint8),
                rest=Tuple([Discrete(2), Box(0, 9000, (1,))]),
            )
            self.action_space = MultiDiscrete([2, 2])

        def reset(self, *, seed=None, options=None):
            gymnasium.Env.reset(self, seed=seed)
            self.right = self.np_random.integers([2, 2])
            reading = np.array([5000 + 10 * self.right[1]], "f")
            self.shown = {
                "view": halves((9, 7, 3))[self.right[0]],
                "rest": (1, reading),
            }
            return self.shown, {}

        def step(self, action):
            return self.shown, np.mean(action == self.right), True, False, {}

    policy = learnt(Both, network=network, total_steps=12000, learning_rate=0.0005)
    assert policy.attributes["observations"] == "uint8 3x9x7 + float32 3"
    pixels = halves((9, 7, 3)).transpose(0, 3, 1, 2)
    numbers = np.array([[0, 1, 5010], [0, 1, 5000]], "f")
    assert_array_equal(
        in_onnx(policy, tmp_path, pixels=pixels, numbers=numbers), [[0, 1], [1, 0]]
    )


class Ruled(Question):
    """Choice 2 would pay the most, and is never legal. Nor is choice 3 in the first question."""

    def __init__(self, has_method):
        super().__init__(taken=Discrete(4))
        self.has_method = has_method
        if has_method:
            self.action_masks = self.legal

    def legal(self):
        return np.array([1, 1, 0, self.index], np.int8)

    def reset(self, **options):
        observation, _ = super().reset(**options)
        return observation, {} if self.has_method else {"action_mask": self.legal()}

    def step(self, action):
        assert self.legal()[action]
        return self.shown[0], float(action == 3 * self.index), True, False, {}


@pytest.mark.parametrize("has_method", [True, False])
def test_an_illegal_action_is_never_taken(has_method, tmp_path):
    def make():
        return gymnasium.wrappers.TimeLimit(Ruled(has_method), 9)

    policy = weft.ppo(environment=make, **BRISK)
    assert weft.play(policy, environment=make, outputs="returns").min() == 1
    weft.play(policy, environment=make, sample=True, episodes=100, outputs="returns")
    shown, masks = np.eye(2, dtype="f"), np.array([[0, 1, 0, 0], [1, 1, 0, 1]], bool)
    assert policy(shown, masks).tolist() == [1, 3]
    assert in_onnx(policy, tmp_path, observation=shown, mask=masks).tolist() == [1, 3]
    with pytest.raises(ValueError, match="give `mask`"):
        policy(shown)


@pytest.mark.parametrize(
    ("mask", "message"),
    [([0] * 4, "allows no action"), ([1] * 3, "each of the 4 choices")],
)
def test_a_bad_mask_is_named(mask, message):
    def make():
        game = Ruled(True)
        game.action_masks = lambda: mask
        return game

    with pytest.raises(ValueError, match=message):
        weft.ppo(environment=make, **GLIMPSE)


@pytest.mark.parametrize("source", ["reset", "step"])
def test_a_mask_that_comes_only_at_times_is_refused(source):
    class Fitful(Question):
        def info_from(self, method):
            return {"action_mask": [1, 1]} if method == source else {}

        def reset(self, **options):
            return super().reset(**options)[0], self.info_from("reset")

        def step(self, action):
            return self.shown[0], 0, False, False, self.info_from("step")

    with pytest.raises(ValueError, match="from every step, or from none"):
        weft.ppo(environment=Fitful, **GLIMPSE)


class Memory(Question):
    """The question is shown at the start, and is answered two steps later."""

    def reset(self, **options):
        self.steps = 0
        return super().reset(**options)

    def step(self, action):
        self.steps += 1
        return (
            np.zeros(2, "f"),
            float(self.steps == 3 and action == self.index),
            self.steps == 3,
            False,
            {},
        )


def in_a_batch(mode):
    return lambda num_envs: SyncVectorEnv([Memory] * num_envs, autoreset_mode=mode)


@pytest.mark.parametrize(
    "make",
    [Memory, in_a_batch(AutoresetMode.NEXT_STEP), in_a_batch(AutoresetMode.SAME_STEP)],
)
def test_stacked_frames_are_remembered(make):
    scores = []
    for frames in (2, 3):
        policy = weft.ppo(environment=make, frame_stack=frames, **BRISK)
        scores.append(
            weft.play(policy, environment=make, episodes=100, outputs="returns").mean()
        )
    assert scores[0] < 0.7 and scores[1] == 1
    game = FrameStackObservation(Memory(), 3)
    for seed in range(4):
        observation, _ = game.reset(seed=seed)
        for _ in range(3):
            observation, reward, *_ = game.step(policy(observation))
        assert reward == 1


def test_a_vectorised_environment_is_stepped_as_one(monkeypatch):
    counts = []

    def make(num_envs, size):
        counts.append((num_envs, size))
        return in_a_batch(AutoresetMode.NEXT_STEP)(num_envs)

    spec = gymnasium.envs.registration.EnvSpec("Batch-v0", vector_entry_point=make)
    monkeypatch.setitem(gymnasium.registry, "Batch-v0", spec)
    weft.ppo(
        environment="gym:Batch-v0",
        environment_options=["size=[3", "4]"],
        environments=6,
        total_steps=60,
    )
    assert counts[-1] == (6, [3, 4])


def test_options_reach_gymnasium_and_are_kept_for_play():
    policy = weft.ppo(
        environment="gym:FrozenLake-v1",
        environment_options={
            "map_name": "8x8",
            "is_slippery": False,
            "max_episode_steps": 3,
        },
        **GLIMPSE,
    )
    assert policy.attributes["observations"] == "float32 64"
    assert weft.play(policy, outputs="report").metrics["steps"] == 30
    assert policy(63) in range(4)
    with pytest.raises(ValueError, match="'colour'; check --environment-options"):
        weft.ppo(environment="gym:FrozenLake-v1", environment_options={"colour": 1})


def test_a_policy_of_version_1_sees_its_environment_as_it_did():
    """It took a Dict as a row of floats, an integer Box as reals, and no masks."""
    policy = weft.read(SOURCE / "tests/data/ppo/continuous/resumed-policy.safetensors")
    size = int(policy.attributes["observations"].split()[1])
    space = Dict(view=Box(0, 255, (1, size), np.uint8))

    def make():
        shown = [{"view": np.ones((1, size), np.uint8)}] * 2
        return Question(space, shown, Box(-1, 1, (2,), np.int32), [[0, 0], [1, 1]])

    assert len(weft.play(policy, environment=make, outputs="returns")) == 10


def test_the_best_policy_is_kept_beside_the_last():
    class Souring(Question):
        """Training comes to reward the wrong answer. Evaluation, with its few steps, never does."""

        steps = 0

        def step(self, action):
            self.steps += 1
            return super().step(1 - action if self.steps > 32 else action)

    last, best, report = weft.ppo(
        environment=Souring,
        evaluate_every=512,
        outputs=("policy", "best_policy", "report"),
        **BRISK,
    )
    assert (
        report.metrics["evaluation_return"],
        report.metrics["best_evaluation_return"],
    ) == (0, 1)
    assert_array_equal([last(np.eye(2)), best(np.eye(2))], [[1, 0], [0, 1]])
    unwatched = weft.ppo(environment=Souring, **BRISK)
    assert_allclose(last["policy.0.weight"], unwatched["policy.0.weight"], rtol=0)


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_an_actions_noise_is_normal_and_has_the_correlation_asked_for(correlation):
    actions = []

    class Endless(Question):
        def step(self, action):
            actions.append(action[0])
            return self.shown[self.index], 0, False, False, {}

    steps = {"rollout_steps": 4000, "total_steps": 4000}
    weft.ppo(
        environment=lambda: Endless(taken=Box(-np.inf, np.inf, (1,))),
        noise_correlation=correlation,
        action_std=1,
        **GLIMPSE | steps,
    )
    assert np.std(actions) == pytest.approx(1, abs=0.08)
    assert np.corrcoef(actions[1:], actions[:-1])[0, 1] == pytest.approx(
        correlation, abs=0.05
    )


def test_a_reading_that_leaps_from_its_noise_does_not_end_the_run():
    class Late(Question):
        steps = 0

        def reset(self, **options):
            picture, _ = super().reset(**options)
            self.steps += 1
            reading = (
                self.index if self.steps > 100 else 1e-15 * self.np_random.random()
            )
            return {"view": picture, "reading": np.array([reading], "f")}, {}

        def step(self, action):
            return self.observation_space.sample(), *super().step(action)[1:]

    space = Dict(view=Box(0, 255, (4, 4), np.uint8), reading=Box(0, 1, (1,)))
    policy = weft.ppo(environment=lambda: Late(space, halves((4, 4))), **BRISK)
    assert [policy({"view": halves((4, 4))[i], "reading": [i]}) for i in (0, 1)] == [
        0,
        1,
    ]


def test_a_grid_of_zeros_and_ones_is_learnt_beside_a_bright_picture():
    space = Dict(grid=Box(0, 1, (8, 8), np.uint8), lamp=Box(0, 255, (6, 6), np.uint8))
    shown = [
        {"grid": grid, "lamp": 255 * np.eye(6, dtype=np.uint8)}
        for grid in halves((8, 8), top=1)
    ]
    learnt(lambda: Question(space, shown), total_steps=2000)


def test_the_masks_of_a_batchs_members_are_heeded():
    def make(num_envs):
        return SyncVectorEnv(
            [lambda: Ruled(True)] * num_envs, autoreset_mode=AutoresetMode.SAME_STEP
        )

    assert weft.ppo(environment=make, **BRISK).attributes["masked"] == "true"


def test_values_with_commas_are_rejoined_only_if_they_close():
    given = {}

    def make(**keywords):
        given.update(keywords)
        return Question()

    weft.ppo(
        environment=make, environment_options=['a="x', 'y"', "b=(", "c-d=3"], **GLIMPSE
    )
    assert given == {"a": "x,y", "b": "(", "c_d": 3}


def test_a_text_reaches_the_environment_as_text():
    given = {}
    options = {"a": "123", "b": "true", "c": "[1, 2]", "d": "it's", "e": 123, "f": True}
    options |= {"g": np.inf, "h": "inf"}

    def make(**keywords):
        given.update(keywords)
        return Question()

    weft.ppo(environment=make, environment_options=options, **GLIMPSE)
    assert given == options
    options = {"observation": "pixels", "screen_size": "42"}
    policy = weft.ppo(environment="pong", environment_options=options, **GLIMPSE)
    assert policy.attributes["observations"] == "uint8 4x42x42"


def test_an_environment_that_cannot_be_drawn_says_so():
    policy = weft.ppo(environment=Question, **GLIMPSE)
    with pytest.raises(ValueError, match="draws no picture"):
        weft.play(policy, environment=Question)
