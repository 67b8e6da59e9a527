"""`atari` and `weft.atari` against ale-py. `./run bench` makes a longer comparison."""

import sys

import numpy as np
import pytest
from conftest import SOURCE, command

import weft
import weft.gym

ale_py = pytest.importorskip("ale_py")
sys.path.append(str(SOURCE / "tests/oracles"))

from ale import GAMES, first_difference, first_vector_difference  # noqa: E402
from cartridges import random_cartridge  # noqa: E402

rom_of = ale_py.roms.get_rom_path
SERIAL, EMULATED = {"backend": "serial"}, {"backend": "emulated"}

# One game for each kind of cartridge and controller, and one whose frames are short.
ON_EMULATOR = ("pong", "breakout", "qbert", "robotank", "tutankham", "solaris")


@pytest.mark.parametrize("game", GAMES)
def test_each_game_gives_the_frames_of_ale(game, emulator):
    backends = [SERIAL, EMULATED] if game in ON_EMULATOR else [SERIAL]
    found = first_difference(rom_of(game), 200, 150, sticky=0.25, backends=backends)
    assert found.difference is None


@pytest.mark.filterwarnings("ignore:the ROM")
@pytest.mark.parametrize("seed", range(8))
def test_a_random_cartridge_gives_the_frames_of_ale(seed, tmp_path, emulator):
    rom = tmp_path / "seaquest.bin"  # ALE loads only the names that it knows.
    rom.write_bytes(random_cartridge(seed))
    found = first_difference(rom, 12, 8, backends=[SERIAL, EMULATED], has_rules=False)
    assert found.difference is None


@pytest.mark.parametrize(
    ("game", "steps", "options"),
    [
        ("breakout", 220, {}),
        ("breakout", 70, {"episodic_life": True, "autoreset_mode": "SameStep"}),
        ("breakout", 70, {"life_loss_info": True, "grayscale": False}),
        ("breakout", 90, {"episodic_life": True, "frameskip": 2, "maxpool": False}),
        ("pong", 40, {"continuous": True, "repeat_action_probability": 0.25}),
        ("pong", 30, {"max_num_frames_per_episode": 28, "stack_num": 2}),
        ("skiing", 20, {"full_action_space": True, "reward_clipping": False}),
        ("double_dunk", 5, {"repeat_action_probability": 0.5, "use_fire_reset": False}),
        ("ms_pacman", 10, {"img_height": 105, "img_width": 80}),
        ("ms_pacman", 10, {"img_height": 64, "img_width": 96}),
    ],
)
def test_the_vector_environment_gives_the_results_of_ale(game, steps, options):
    assert first_vector_difference(game, steps, **options) is None


def test_a_partial_reset_is_that_of_ale():
    results = []
    for make in (weft.atari.AtariVectorEnv, ale_py.vector_env.AtariVectorEnv):
        games = make("breakout", 3)
        games.reset(seed=np.array([4, 9, 2]))
        games.step(np.array([1, 2, 3]))
        games.reset(seed=5, options={"reset_mask": np.array([False, True, True])})
        results.append(
            games.reset(options={"reset_mask": np.array([True, False, True])})
        )
    np.testing.assert_equal(*results)


def test_games_in_smaller_batches_go_as_they_do_together():
    together = weft.atari.AtariVectorEnv("pong", 3)
    expected = [together.reset(seed=1)[0]]
    expected += [together.step(np.array([2, 3, 0]))[0] for _ in range(9)]
    games = weft.atari.AtariVectorEnv("pong", 3, batch_size=2)
    observations, info = games.reset(seed=1)
    steps = np.zeros(3, int)
    for _ in range(9):
        for observation, i in zip(observations, info["env_id"]):
            assert (observation == expected[steps[i]][i]).all()
            steps[i] += 1
        games.send(np.array([2, 3, 0])[info["env_id"]])
        observations, *_, info = games.recv()
    assert steps.tolist() == [6, 6, 6]


def test_a_cloned_state_goes_on_alike_from_a_file(tmp_path):
    games = weft.atari.AtariVectorEnv("breakout", 2, repeat_action_probability=0.25)
    games.reset(seed=1)
    actions = np.random.default_rng(0).integers(4, size=(260, 2))
    seen = [games.step(action)[0] for action in actions[:20]][-1]
    weft.write(tmp_path / "state.npz", games.clone_state())
    expected = [games.step(action) for action in actions[20:]]
    assert any(result[2].any() for result in expected)
    assert (games.restore_state(weft.read(tmp_path / "state.npz")) == seen).all()
    np.testing.assert_equal([games.step(action) for action in actions[20:]], expected)


def test_a_refused_state_changes_nothing():
    games, twin = (weft.atari.AtariVectorEnv("pong", 2) for _ in range(2))
    other = weft.atari.AtariVectorEnv("breakout", 2)
    for one in (games, twin, other):
        one.reset(seed=1)
    with pytest.raises(ValueError, match="another game"):
        games.restore_state(other.clone_state())
    with pytest.raises(TypeError, match="clone_state"):
        games.restore_state("state.npz")
    np.testing.assert_equal(games.step([2, 3]), twin.step([2, 3]))


def test_the_state_of_one_game_goes_to_all_with_their_own_seeds():
    one = weft.atari.AtariVectorEnv("pong", 1)
    one.reset(seed=1)
    games = weft.atari.AtariVectorEnv("pong", 2, repeat_action_probability=0.7)

    def played(seed):
        games.restore_state(one.clone_state(), seed)
        return np.stack([games.step([2 + step % 2] * 2)[0] for step in range(30)], 1)

    first, second = played(5), played(6)
    assert (first[1] == second[0]).all()
    assert (first[0] != second[0]).any()


def test_bad_calls_are_refused_and_change_nothing():
    with pytest.raises(ValueError, match="did you mean 'breakout'"):
        weft.atari.AtariVectorEnv("brekout", 1)
    with pytest.raises(ValueError, match="stack_num"):
        weft.atari.AtariVectorEnv("pong", 1, stack_num=0)
    games = weft.atari.AtariVectorEnv("pong", 2)
    with pytest.raises(Exception, match="call reset"):
        games.step(np.array([0, 0]))
    frames = games.reset(seed=1)[1]["frame_number"]
    for actions in ([0, 6], [-1, 0], [0], [0.5, 1]):
        with pytest.raises((ValueError, TypeError), match="action"):
            games.step(np.array(actions))
    assert (games.step([0, 5])[4]["frame_number"] == frames + 4).all()


def test_the_first_cached_start_is_the_first_of_ale_and_the_others_differ():
    def first_ram(**options):
        games = weft.Operation("atari", id="YarsRevenge", observation="ram", **options)
        games.start(outputs="ram")
        return games.result()

    assert (first_ram(start_states=1) == first_ram(start_states=0)).all()
    assert len(np.unique(first_ram(start_states=5, environments=64), axis=0)) == 5


def test_the_state_of_pong_says_where_things_are_in_the_picture():
    def game(observation):
        games = weft.gym.make_vec(
            "atari:pong", observation=observation, sticky_actions=0, frame_skip=1
        )
        games.reset(seed=1)
        # The player moves up for four frames, and then rests while the ball flies.
        actions = [0] * 70 + [2] * 4 + [0] * 16
        return np.array([games.step([action])[0][0] for action in actions])

    states, picture = game("state"), game("rgb")[-1][-3:].transpose(1, 2, 0)

    def corner(colour):
        return np.argwhere((picture[34:194] == colour).all(axis=2))[0] + (34, 0)

    ball_x, ball_y, player, opponent, _, goal, is_odd = states[:, :7].T
    shown = [
        *corner((236, 236, 236)),
        corner((92, 186, 92))[0],
        corner((213, 130, 74))[0],
    ]
    np.testing.assert_allclose(
        [ball_y[-1], ball_x[-1], player[-1], opponent[-1]], shown, atol=2
    )
    assert (goal[75:] == player[-1]).all()
    assert player[75] > player[-1]
    assert (is_odd[1:] != is_odd[:-1]).all()
    assert (states[75:, 7:] == np.diff(states[74:, :7], axis=0)).all()


def test_the_command_trains_on_a_real_game_and_films_it(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_PYTHON", sys.executable)
    train = "ppo -e atari:breakout --environments 2 --total-steps 64 -o"
    options = "--environment-options", "start-states=1,max-frames=80"
    assert command(*train.split(), tmp_path / "run", *options).returncode == 0
    policy, video = tmp_path / "run/policy.safetensors", tmp_path / "game.gif"
    played = command("play", "-p", policy, "--episodes", 1, "--video", video)
    assert played.returncode == 0, played.stderr
    image = pytest.importorskip("PIL.Image").open(video)
    assert image.size == (160, 210)
    assert image.convert("RGB").getpixel((80, 58)) == (200, 72, 72)  # The top bricks.


@pytest.mark.parametrize("action", [0, 3], ids=["NOOP", "LEFT"])
def test_play_serves_for_a_policy_that_never_fires(action, tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_PYTHON", sys.executable)
    tensors = {
        "policy.0.weight": np.zeros((4, 128), np.float32),
        "policy.0.bias": np.eye(4, dtype=np.float32)[action],
    }
    weft.write(tmp_path / "policy.safetensors", tensors)
    line = "-e atari:breakout --observation ram --episodes 2 --max-steps 2000".split()
    play = ("play", "-p", tmp_path / "policy.safetensors", *line)
    done = command(*play)
    assert done.returncode == 0, done.stderr
    stalled = command(*play, "--environment-options", "fire-after=0")
    assert stalled.returncode == 1 and "has not ended" in stalled.stderr


@pytest.mark.parametrize("where", [SERIAL, EMULATED])
def test_fire_after_presses_fire_only_when_the_game_has_been_idle(where, emulator):
    def rams(actions, **options):
        games = weft.gym.make_vec(
            "atari:breakout",
            1,
            observation="ram",
            sticky_actions=0,
            start_states=1,
            **options,
        )
        games.reset(seed=0)
        return [games.step(np.array([action]))[0].tolist() for action in actions]

    left, fire = [3], [1]
    by_hand = rams(2 * (5 * left + fire), **SERIAL)
    assert rams(12 * left, fire_after=20, **where) == by_hand != rams(12 * left)
    often = 3 * (4 * left + fire)
    assert rams(often, fire_after=20, **where) == rams(often, **SERIAL)
