"""Plays a game in Weft and in ale-py, and says where they first differ."""

from collections import namedtuple

import ale_py
import numpy as np
import weft
from ale_py.vector_env import AtariVectorEnv

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)

GAMES = """alien amidar assault asterix asteroids atlantis bank_heist battle_zone beam_rider berzerk
bowling boxing breakout centipede chopper_command crazy_climber defender demon_attack double_dunk
enduro fishing_derby freeway frostbite gopher gravitar hero ice_hockey jamesbond kangaroo krull
kung_fu_master montezuma_revenge ms_pacman name_this_game phoenix pitfall pong private_eye qbert
riverraid road_runner robotank seaquest skiing solaris space_invaders star_gunner surround tennis
time_pilot tutankham up_n_down venture video_pinball wizard_of_wor yars_revenge zaxxon""".split()  # noqa: SIM905


Comparison = namedtuple("Comparison", "difference ended_games")


def random_actions(count, frames, seed):
    """Each action is held for 1 to 40 frames, since many games ignore shorter presses."""
    random = np.random.default_rng(seed)
    actions = random.integers(count, size=frames)
    return np.repeat(actions, random.integers(1, 41, frames))[:frames]


def first_difference(
    rom, frames, max_frames, *, sticky=0.0, backends=({},), has_rules=True
):
    """Compares the RAM, the pixels, the reward, the lives and the end, after each frame.

    Each of `backends` has the options of one instance of Weft. A game is reset when it is over,
    and after `max_frames`.
    """
    ale = ale_py.ALEInterface()
    ale.setInt("random_seed", 1)
    ale.setFloat("repeat_action_probability", sticky)
    ale.loadROM(str(rom))
    ale.reset_game()

    action = np.zeros(1, np.int32)
    options = {
        "rom": str(rom),
        "observation": "ram",
        "frame_skip": 1,
        "start_states": 0,
    }
    options |= {"sticky_actions": sticky, "seed": 1, "full_action_space": True}
    options |= {"max_frames": max_frames, "autoreset": "next-step", "steps": 0}
    consoles = [weft.Operation("atari", **options, **backend) for backend in backends]
    names = [
        "ram",
        "picture",
        *(["rewards", "lives", "terminated"] if has_rules else []),
    ]
    for console in consoles:
        console.start(actions=action, outputs=names)

    legal, reward, played, ends = ale.getLegalActionSet(), 0, 0, 0
    for frame, action[0] in enumerate(random_actions(len(legal), frames, 1)):
        expected = [
            ale.getRAM(),
            ale.getScreenRGB(),
            reward,
            ale.lives(),
            ale.game_over(),
        ]
        for backend, console in zip(backends, consoles):
            for name, own, theirs in zip(names, console.result(), expected):
                if (own != theirs).any():
                    places = np.argwhere(own != theirs)[:4].tolist()
                    where = f"in frame {frame}, at {places}, with {backend}"
                    return Comparison(f"the {name} and ALE's differ {where}", ends)
            console.step()
        if ale.game_over() or played == max_frames:
            ends += ale.game_over()
            ale.reset_game()
            reward, played = 0, 0
        else:
            reward, played = ale.act(legal[action[0]]), played + 1
    return Comparison(None, ends)


def first_vector_difference(game, steps, count=2, seed=3, **options):
    """The same for the two classes AtariVectorEnv. Returns None if all their results are equal."""
    theirs = AtariVectorEnv(game, count, **options)
    own = weft.atari.AtariVectorEnv(game, count, **options)
    if (own.observation_space, own.action_space) != (
        theirs.observation_space,
        theirs.action_space,
    ):
        return "the spaces differ"
    theirs.action_space.seed(seed)
    found, expected = own.reset(seed=seed), theirs.reset(seed=seed)
    for step in range(steps):
        found, expected = (
            {**dict(enumerate(all[:-1])), **all[-1]} for all in (found, expected)
        )
        if found.keys() != expected.keys():
            return f"step {step} gives {list(found)}, and not {list(expected)}"
        for key, value in expected.items():
            # ale-py leaves rubbish in the final observations of games that go on.
            is_new = ~expected[0][:, 0].reshape(count, -1).any(axis=1)
            rows = (
                is_new & (expected[2] | expected[3])
                if key == "final_obs"
                else slice(None)
            )
            if found[key].dtype != value.dtype or not np.array_equal(
                found[key][rows], value[rows]
            ):
                return f"result {key} differs in step {step}, at {np.argwhere(found[key] != value)[:3].tolist()}"
        if step % 3 == 0:
            actions = theirs.action_space.sample()
        found, expected = own.step(actions), theirs.step(actions)
    return None
