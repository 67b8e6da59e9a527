"""The videos of `weft play`. FFmpeg's programs judge the files."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import PROGRAMS, command
from safetensors.numpy import save_file

import weft

MODULE = "lib/weft/formats/libweft_avformat.so"

if not (shutil.which("ffmpeg") and (PROGRAMS.parent / MODULE).exists()):
    pytest.skip("it needs FFmpeg's programs and libraries", allow_module_level=True)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEFT_PYTHON", sys.executable)


def play(environment, inputs, choices, *more):
    """Plays one episode with a policy that always takes action 0."""
    tensors = {
        "policy.0.weight": np.zeros((choices, inputs), np.float32),
        "policy.0.bias": np.zeros(choices, np.float32),
    }
    save_file(tensors, "policy.safetensors")
    line = f"play -p policy.safetensors -e {environment} --episodes 1 --report run.json"
    return command(*line.split(), *more)


def decoded(path):
    """The stream's properties, and its frames."""

    def output(line):
        return subprocess.run(line.split(), capture_output=True, check=True).stdout

    [stream] = json.loads(output(f"ffprobe -show_streams -of json {path}"))["streams"]
    samples = np.frombuffer(
        output(f"ffmpeg -i {path} -f rawvideo -pix_fmt rgb24 -"), "B"
    )
    return stream, samples.reshape(-1, stream["height"], stream["width"], 3)


def mean_error(frames, right):
    return np.abs(frames.astype(int) - right).mean()


@pytest.mark.parametrize(
    ("environment", "inputs", "choices", "rate"),
    [
        ("cartpole", 4, 2, "50/1"),
        ("pong", 8, 3, "15/1"),
        ("atari:breakout --observation ram", 128, 4, "15/1"),
    ],
)
def test_a_game_has_a_frame_for_each_step_at_its_own_rate(
    environment, inputs, choices, rate
):
    done = play(environment, inputs, choices, "--video", "game.mp4")
    assert done.returncode == 0, done.stderr
    stream, frames = decoded("game.mp4")
    assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")
    assert stream["avg_frame_rate"] == rate
    assert len(frames) == json.loads(Path("run.json").read_text())["metrics"]["steps"]


def test_a_renderer_of_gymnasium_is_recorded():
    pytest.importorskip("pygame")
    done = play("gym:FrozenLake-v1", 16, 4, "--video", "game.mp4")
    assert done.returncode == 0, done.stderr
    stream, frames = decoded("game.mp4")
    game = gymnasium.make("FrozenLake-v1", render_mode="rgb_array")
    game.reset()
    assert stream["avg_frame_rate"] == f"{game.metadata['render_fps']}/1"
    assert mean_error(frames[0], game.render()) < 6


@pytest.mark.parametrize("extension", ["mp4", "webm"])
@pytest.mark.parametrize(("rows", "columns"), [(33, 50), (32, 51), (1, 1), (601, 35)])
def test_odd_sides_are_padded_so_that_browsers_can_play_them(extension, rows, columns):
    t, y, x = np.mgrid[:3, :rows, :columns]
    frames = np.stack([200 - 40 * t, 20 + y // 3, 30 + 2 * x], -1).astype(np.uint8)
    weft.write(f"game.{extension}", frames, fps=12.5)
    stream, stored = decoded(f"game.{extension}")
    assert (stream["pix_fmt"], stream["r_frame_rate"]) == ("yuv420p", "25/2")
    padded = np.pad(frames, [(0, 0), (0, rows % 2), (0, columns % 2), (0, 0)], "edge")
    assert stored.shape == padded.shape and mean_error(stored, padded) < 3


@pytest.mark.parametrize(
    ("path", "cause"),
    [("policy.safetensors/game.mp4", "cannot write"), ("game.mpx", ".mp4 .webm")],
)
def test_a_bad_path_is_refused_before_the_environment_is_made(path, cause):
    done = play("gym:Absent-v0", 4, 2, "--video", path)
    assert done.returncode == 2 and cause in done.stderr
