"""What a run says about how to make an environment, and how to read its spaces."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterable
from typing import Any

from .protocol import Refusal


def value_of(word: str) -> Any:
    """A Python literal, `true`, `false`, `inf`, `-inf` or `nan`, or else the text itself."""
    if word in ("true", "false"):
        return word == "true"
    if word in ("inf", "-inf", "nan"):
        return float(word)
    try:
        return ast.literal_eval(word)
    except (ValueError, SyntaxError, TypeError):
        return word


@dataclasses.dataclass
class Settings:
    keywords: dict[str, Any] = dataclasses.field(default_factory=dict)
    """For gymnasium.make()."""
    is_plain: bool = False
    layout: str = "auto"

    @staticmethod
    def parse(options: Iterable[str]) -> Settings:
        """Each option is KEY=VALUE, as in --environment-options."""
        settings = Settings()
        for option in options:
            key, has_value, word = option.removeprefix("keywords=").partition("=")
            if not has_value:
                raise Refusal(f"a keyword is given as KEY=VALUE, not as '{key}'")
            if key == "plain-spaces":
                settings.is_plain = bool(value_of(word))
            elif key == "picture-layout":
                settings.layout = word
            else:
                settings.keywords[key.replace("-", "_")] = value_of(word)
        return settings
