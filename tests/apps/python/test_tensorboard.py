"""A training run's event files, as TensorBoard's own reader sees them."""

import csv
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import DROP, PROGRAMS, command

import weft

accumulators = pytest.importorskip(
    "tensorboard.backend.event_processing.plugin_event_accumulator"
)

TRAIN = "ppo -e cartpole -o run --environments 8 --rollout-steps 8 --hidden 8".split()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(line):
    done = command(*TRAIN, *line.split())
    assert done.returncode == 0, done.stderr


def event_files(run="run"):
    return sorted(Path(run).glob("*tfevents*"))


def board_for(run="run"):
    return accumulators.EventAccumulator(run, tensor_size_guidance={"scalars": 0})


def points_on(board):
    board.Reload()
    return {
        tag: [(event.step, event.tensor_proto.float_val[0]) for event in events]
        for tag in board.PluginTagToContent("scalars")
        if (events := board.Tensors(tag))
    }


def points_in_table(run="run"):
    rows = list(csv.DictReader(Path(run, "progress.csv").read_text().splitlines()))
    return {
        name: [
            (int(float(row["steps"])), pytest.approx(float(row[name]), 1e-5))
            for row in rows
            if row[name]
        ]
        for name in rows[0].keys() - {"report", "steps"}
    }


@pytest.mark.parametrize("more", ["", "--repeat 2"])
def test_every_metric_is_a_scalar_against_the_steps(more):
    train(f"--total-steps 2000 {more}")
    points = points_on(board_for())
    assert points == points_in_table()
    assert points["mean_return"][-1][0] == 2000


def test_a_run_can_be_followed_while_it_goes_on():
    Path("run.toml").write_text(
        "operation = 'ppo'\nenvironment = 'cartpole'\noutput = 'run'\ntotal-steps = 40000\n"
    )
    board, counts = board_for(), []

    def look():
        if event_files():
            counts.append(len(points_on(board)["episodes"]))

    weft.run("run.toml", should_save=look, checkpoint_every=0)
    assert len(set(counts)) >= 4
    assert points_on(board) == points_in_table()


def test_resuming_discards_the_points_after_the_checkpoint():
    train("--total-steps 1000")
    shutil.copy("run/checkpoint.safetensors", "early.safetensors")
    train("--total-steps 3000 --resume")
    running = board_for()
    assert points_on(running) == points_in_table()
    shutil.copy("early.safetensors", "run/checkpoint.safetensors")  # As after a kill.
    with event_files()[-1].open("ab") as torn:
        torn.write(b"\x40\0\0")
    train("--total-steps 2000 --resume --rollout-steps 20")
    assert points_in_table()["episodes"][-1][0] == 2000
    assert points_on(running) == points_on(board_for()) == points_in_table()


def test_resuming_makes_deleted_events_from_the_table():
    train("--total-steps 1000")
    event_files()[0].unlink()
    train("--total-steps 2000 --resume")
    assert points_on(board_for()) == points_in_table()


@pytest.mark.parametrize("has_list", [True, False])
def test_a_used_folder_loses_its_own_events_and_no_others(has_list):
    train("--total-steps 1000")
    train("--total-steps 1500 --resume")
    if not has_list:
        Path("run/.weft-files").unlink()
    train("--total-steps 500")
    assert points_on(board_for()) == points_in_table()
    assert points_on(board_for("run/earlier-1")) == points_in_table("run/earlier-1")
    [second] = event_files()
    assert second.name > event_files("run/earlier-1")[-1].name
    foreign = Path(shutil.copy(second, "run/events.out.tfevents.1700000000.laptop"))
    train("--total-steps 500 --overwrite")
    assert foreign.exists() and not second.exists()
    assert not Path("run/earlier-2").exists()


@pytest.mark.skipif(
    "mpi" not in weft.backends() or not os.environ.get("WEFT_MPIEXEC"),
    reason="it needs the backend mpi, and WEFT_MPIEXEC",
)
def test_two_ranks_write_one_file_at_each_start():
    launch = [*shlex.split(os.environ["WEFT_MPIEXEC"]), "-np", "2", PROGRAMS / "weft"]
    for starts in (1, 2):
        line = f"-b mpi --resume --total-steps {starts}000".split()
        subprocess.run([*launch, *TRAIN, *line], check=True, timeout=100)
        assert len(event_files()) == starts
        assert points_on(board_for()) == points_in_table()


def test_a_bake_has_no_events():
    Path("drop.toml").write_text("operation = 'flip'\n")
    weft.run("drop.toml", output="run", **DROP)
    assert Path("run/frames.csv").exists() and not event_files()
