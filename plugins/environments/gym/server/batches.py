"""Steps a batch of environments: one after another, or all at once if they are vectorised."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import iterate

from .actions import Actions
from .observations import Observations, stacks_frames
from .protocol import Refusal
from .settings import Settings

Shown = tuple[bytes, bytes, bytes]
"""An observation's pixels and numbers, and its mask of legal actions."""


class Spaces:
    """Those of an environment, or of each one in a VectorEnv."""

    def __init__(self, game: Any, settings: Settings) -> None:
        prefix = "single_" if hasattr(game, "num_envs") else ""
        self.actions = Actions(
            getattr(game, prefix + "action_space"), settings.is_plain
        )
        space = getattr(game, prefix + "observation_space")
        self.observations = Observations(space, stacks_frames(game, space), settings)


def mask_method(game: Any) -> Callable[[], Any] | None:
    """`action_masks()` of the environment, or of the outermost wrapper that has it, or of each member."""
    while not hasattr(game, "action_masks") and hasattr(game, "env"):
        game = game.env
    method = getattr(game, "action_masks", None)
    if callable(method):
        return method  # type: ignore[no-any-return]
    # Gymnasium's own VectorEnvs reach their members with call().
    if (
        hasattr(game, "num_envs")
        and hasattr(game, "call")
        and all(game.call("has_wrapper_attr", "action_masks"))
    ):
        return lambda: game.call("action_masks")
    return None


def in_columns(rows: list[Shown]) -> list[bytes]:
    return [b"".join(column) for column in zip(*rows)]


class Batch:
    """reset() gives all pixels, all numbers and all masks. step() gives the rewards, the two flags,
    those three, and then the last pixels and numbers of each episode that has ended."""

    resets_late = False

    def __init__(self, games: list[Any], settings: Settings) -> None:
        self.games = games
        self.spaces = Spaces(games[0], settings)
        self.methods = [mask_method(game) for game in games]
        self.heeds_masks = bool(self.spaces.actions.choices) and not settings.is_plain
        self.has_masks = self.heeds_masks and (
            bool(self.methods[0]) or "action_mask" in games[0].reset(seed=0)[1]
        )

    def reset(self, seeds: list[int]) -> list[bytes]:
        raise NotImplementedError

    def step(self, actions: bytes) -> list[bytes]:
        raise NotImplementedError

    def render(self) -> Any:
        return self.games[0].render()

    def close(self) -> None:
        for game in self.games:
            game.close()

    def mask(self, i: int, info: dict[str, Any]) -> Any:
        """None if the environment has no masks."""
        if not self.heeds_masks:
            return None
        if method := self.methods[i]:
            return method()
        if self.has_masks != ("action_mask" in info):
            raise ValueError(
                'info["action_mask"] must come from reset() and from every step, or from none'
            )
        return info.get("action_mask")


class Singles(Batch):
    """With `pauses`, an environment leaves out the step after an episode has ended."""

    def __init__(self, games: list[Any], settings: Settings, pauses: bool) -> None:
        super().__init__(games, settings)
        self.pauses = pauses
        self.paused: dict[int, Shown] = {}  # The starts of new episodes.

    def show(self, i: int, observation: Any, info: dict[str, Any]) -> Shown:
        mask = self.mask(i, info)
        flags = self.spaces.actions.encode_mask(mask) if self.has_masks else b""
        return *self.spaces.observations.encode(observation), flags

    def reset(self, seeds: list[int]) -> list[bytes]:
        self.paused.clear()
        return in_columns(
            [
                self.show(i, *game.reset(seed=seeds[i]))
                for i, game in enumerate(self.games)
            ]
        )

    def step(self, actions: bytes) -> list[bytes]:
        count = len(self.games)
        decoded = self.spaces.actions.decode(actions, count)
        choices = decoded.tolist() if self.spaces.actions.is_single else None
        # A reward may be an array of one number.
        rewards = np.zeros((count, 1), np.float32)
        terminated, truncated = bytearray(count), bytearray(count)
        shown: list[Shown] = []
        finals: list[bytes] = []
        for i, game in enumerate(self.games):
            if i in self.paused:
                shown.append(self.paused.pop(i))
                continue
            action = choices[i] if choices else decoded[i, ...]
            observation, rewards[i], has_ended, is_cut, info = game.step(action)
            if has_ended or is_cut:
                terminated[i], truncated[i] = bool(has_ended), bool(is_cut)
                finals += self.spaces.observations.encode(observation)
                shown.append(self.show(i, *game.reset()))
                if self.pauses:
                    self.paused[i] = shown[-1]
            else:
                shown.append(self.show(i, observation, info))
        flags = [bytes(terminated), bytes(truncated)]
        return [rewards.tobytes(), *flags, *in_columns(shown), *finals]


class Vectorised(Batch):
    """One VectorEnv. Most of them begin a new episode only in the step after the last has ended."""

    def __init__(self, game: Any, settings: Settings) -> None:
        mode = AutoresetMode(
            game.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        )
        if mode == AutoresetMode.DISABLED:
            raise Refusal("it must reset itself, and its autoreset mode is Disabled")
        super().__init__([game], settings)
        self.game, self.resets_late = game, mode == AutoresetMode.NEXT_STEP

    def show(self, batch: Any, info: dict[str, Any]) -> list[bytes]:
        observations, masks = self.spaces.observations, b""
        given = self.mask(0, info)
        if self.has_masks:
            rows = [self.spaces.actions.convert_mask(row) for row in given]
            masks = self.checked(np.array(rows), sum(self.spaces.actions.choices))
        if observations.is_row:
            numbers = np.asarray(batch, np.float32)
            return [self.checked(numbers, observations.number_count), masks]
        each = iterate(self.game.observation_space, batch)
        return [*in_columns([(*observations.encode(one), b"") for one in each]), masks]

    def checked(self, array: Any, width: int = 1) -> bytes:
        if array.size != self.game.num_envs * width:
            raise ValueError(
                f"an array has the shape {array.shape}, and not {self.game.num_envs} rows of {width}"
            )
        return bytes(array.tobytes())

    def reset(self, seeds: list[int]) -> list[bytes]:
        return self.show(*self.game.reset(seed=seeds[0]))

    def step(self, actions: bytes) -> list[bytes]:
        decoded = self.spaces.actions.decode(actions, self.game.num_envs)
        batch, rewards, *flags, info = self.game.step(decoded)
        terminated, truncated = (np.asarray(one, bool) for one in flags)
        answer = [
            self.checked(one)
            for one in (np.asarray(rewards, "f"), terminated, truncated)
        ]
        answer += self.show(batch, info)
        ended = np.flatnonzero(terminated | truncated)
        if len(ended) > 0:
            each = iterate(self.game.observation_space, batch)
            finals = list(each) if self.resets_late else info["final_obs"]
            for i in ended:
                answer += self.spaces.observations.encode(finals[i])
        return answer

    def render(self) -> Any:
        pictures = self.game.render()
        return None if pictures is None else pictures[0]
