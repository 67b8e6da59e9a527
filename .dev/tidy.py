"""Runs clang-tidy on every unit of a build, but not on input that has passed before.

A unit is what the compiler gets: all the sources of a target in a unity build, or else one source.
The cache has an empty file for each pass. Its name is a hash of clang-tidy's version, configuration
and arguments, and of every file that the unit includes. The clone's own path is left out of the
hash, so that all clones share the cache.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG = "clang++-22"
CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
SECONDS_TO_KEEP = 30 * 24 * 3600


@dataclass(frozen=True)
class Job:
    unit: Path
    flags: tuple[str, ...]
    config: Path
    only_check: str = ""

    def command(self) -> list[str]:
        checks = [f"--checks=-*,{self.only_check}"] if self.only_check else []
        options = ["--quiet", f"--config-file={self.config}", *checks]
        return [CLANG_TIDY, *options, str(self.unit), "--", *self.flags]


def config_for(source: Path) -> Path:
    """Returns the nearest .clang-tidy above a source."""
    configs = (folder / ".clang-tidy" for folder in source.parents)
    return next(config for config in configs if config.exists())


def flags_of(command: str) -> tuple[str, ...]:
    """Drops the compiler, the output and the input from a compile command."""
    words = shlex.split(command)
    return tuple(words[1 : words.index("-o")])


def sources_in(unit: Path) -> list[Path]:
    if "Unity" not in unit.parts:
        return [unit]
    names = re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE)
    return [Path(name).resolve() for name in names]


def list_jobs(build: Path, sources: list[Path]) -> list[Job]:
    jobs = []
    covered: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit, flags = Path(entry["file"]).resolve(), flags_of(entry["command"])
        if unit.suffix == ".c":
            continue
        included = sources_in(unit)
        covered.update(included)
        ours = [source for source in included if source in sources]
        config = config_for(ours[0] if ours else ROOT / "run")
        jobs.append(Job(unit, flags, config))
        # This one check looks only at the main file, and so misses the sources of a unity build.
        # It ignores the indented declarations, which are in classes and functions.
        for source in ours:
            if source != unit and re.search(r"(?m)^using \w*::", source.read_text()):
                jobs.append(Job(source, flags, config, "misc-unused-using-decls"))

    # No target builds the examples. They get the include folders of all targets.
    folders = {flag for job in jobs for flag in job.flags if flag.startswith("-I")}
    flags = ("-std=c++20", '-DWEFT_FAMILY="cpu"', *sorted(folders))
    rest = [source for source in sources if source not in covered]
    return jobs + [Job(source, flags, config_for(source)) for source in rest]


def without_root(text: bytes) -> bytes:
    return text.replace(os.fsencode(ROOT), b"")


@functools.cache
def hash_of_file(path: str) -> bytes:
    return hashlib.sha256(without_root(Path(path).read_bytes())).digest()


@functools.cache
def tool_identity(config: Path) -> bytes:
    """Returns a hash of clang-tidy itself, and the whole configuration that it would use."""
    dump = [CLANG_TIDY, "--dump-config", f"--config-file={config}", str(config), "--"]
    settings = re.sub(rb"(?m)^User:.*", b"", subprocess.check_output(dump))
    return hash_of_file(shutil.which(CLANG_TIDY) or CLANG_TIDY) + settings


def key_of(job: Job) -> str | None:
    """Returns the name of the job's pass in the cache, or None if its includes cannot be listed."""
    command = [CLANG, *job.flags, "-w", "-M", "-D__clang_analyzer__", str(job.unit)]
    listing = subprocess.run(command, capture_output=True, text=True)
    if listing.returncode != 0:
        return None
    key = hashlib.sha256(tool_identity(job.config))
    key.update(without_root(os.fsencode(shlex.join(job.command()))))
    for path in shlex.split(listing.stdout.replace("\\\n", " "))[1:]:
        key.update(without_root(os.fsencode(path)) + hash_of_file(path))
    return key.hexdigest()


def run(job: Job, cache: Path) -> str:
    """Returns "cached", "passed" or "failed", and prints the findings."""
    key = key_of(job)
    if key and (cache / key).exists():
        (cache / key).touch()
        return "cached"
    start = time.time()
    result = subprocess.run(job.command(), capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{job.unit}:\n{result.stdout}{result.stderr}", flush=True)
        return "failed"
    print(f"{os.path.relpath(job.unit)}: {time.time() - start:.1f} s", flush=True)
    if key:
        (cache / key).touch()
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a configured folder")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--only", default=".", help="a pattern for the units' paths")
    parser.add_argument(
        "sources", type=Path, nargs="+", help="all that must be covered"
    )
    arguments = parser.parse_args()

    jobs = list_jobs(arguments.build, [path.resolve() for path in arguments.sources])
    jobs = [job for job in jobs if re.search(arguments.only, os.path.relpath(job.unit))]
    if not jobs:
        sys.exit(f"No unit's path matches '{arguments.only}'.")
    # With the largest units first, no core waits long at the end.
    jobs.sort(
        key=lambda job: -sum(path.stat().st_size for path in sources_in(job.unit))
    )

    arguments.cache.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda job: run(job, arguments.cache), jobs))
    for entry in arguments.cache.iterdir():
        if entry.stat().st_mtime < time.time() - SECONDS_TO_KEEP:
            entry.unlink(missing_ok=True)

    cached, failed = outcomes.count("cached"), outcomes.count("failed")
    print(f"clang-tidy: {len(jobs)} units, {cached} unchanged, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
