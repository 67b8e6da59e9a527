"""Starts a child. Its arguments are the name and then the source of each of the server's modules."""

from __future__ import annotations

import sys

# `-c` puts the working directory first on the path, where any random.py would shadow Python's own.
sys.path[:] = filter(None, sys.path)

import importlib  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402

PACKAGE = "weft_gym_server"


class Importer:
    def __init__(self, words: list[str]) -> None:
        self.sources = {PACKAGE: ""}
        for name, source in zip(words[::2], words[1::2]):
            self.sources[f"{PACKAGE}.{name}"] = source

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        return ModuleSpec(name, self, is_package=name == PACKAGE)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        exec(compile(self.sources[name], name, "exec"), vars(module))


if __name__ == "__main__":
    sys.meta_path.insert(0, Importer(sys.argv[1:]))
    del sys.argv[1:]
    importlib.import_module(f"{PACKAGE}.child").serve()
