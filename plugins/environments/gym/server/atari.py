"""The usual preprocessing for ALE's games."""

from __future__ import annotations

from typing import Any, SupportsFloat

import gymnasium as gym

FIRE = 1


class PressFire(gym.Wrapper[Any, Any, Any, Any]):
    """Presses FIRE after a reset and after a lost life, since some games wait for that."""

    lives = 0

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self.env.reset(**options)
        observation, _, _, _, info = self.env.step(FIRE)
        self.lives = info["lives"]
        return observation, info

    def step(
        self, action: Any
    ) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, reward, has_ended, is_cut, info = self.env.step(action)
        if info["lives"] < self.lives and not (has_ended or is_cut):
            observation, more, has_ended, is_cut, info = self.env.step(FIRE)
            reward = float(reward) + float(more)
        self.lives = info["lives"]
        return observation, reward, has_ended, is_cut, info


def make_game(name: str, keywords: dict[str, Any]) -> gym.Env[Any, Any]:
    """With `obs_type=ram`, the game shows its memory and no pictures."""
    frames = keywords.get("frameskip", 4)
    shows_ram = keywords.get("obs_type") == "ram"
    game = gym.make(name, **{**keywords, "frameskip": frames if shows_ram else 1})
    console: Any = game.unwrapped
    meanings = console.get_action_meanings() if not keywords.get("continuous") else []
    if not shows_ram:
        no_ops = 30 if meanings[:1] == ["NOOP"] else 0
        game = gym.wrappers.AtariPreprocessing(game, no_ops, frames, screen_size=84)
    if meanings[FIRE : FIRE + 1] == ["FIRE"]:
        game = PressFire(game)
    return game if shows_ram else gym.wrappers.FrameStackObservation(game, 4)
