"""The package leaves its process as it finds it, and works beside threads, forks and signals."""

import io
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from conftest import DROP, blend_inputs, noise, script
from numpy.testing import assert_array_equal

import weft
from weft._core import progress_bar


def test_other_threads_run_during_a_step():
    image = noise(1500, 1500)
    denoise = weft.Operation("denoise", shifts=2, threads=1)
    turns = []
    is_done = threading.Event()

    def count():
        while not is_done.wait(0.001):
            turns.append(time.monotonic())

    counter = threading.Thread(target=count)
    counter.start()
    denoise.start(image)
    start = time.monotonic()
    denoise.step()
    end = time.monotonic()
    is_done.set()
    counter.join()
    quarter = (end - start) / 4
    assert any(start + quarter < turn < end - quarter for turn in turns)


def test_threads_get_their_own_results():
    shared = weft.Operation("denoise", wavelet="db2")

    def work(seed):
        image = noise(150, 150, seed=seed)
        bands = weft.pywt.wavedec2(image, "db2", level=2)
        return weft.denoise(image, wavelet="db2"), shared(image), bands[0]

    expected = [work(seed) for seed in range(24)]
    with ThreadPoolExecutor(6) as pool:
        for found, wanted in zip(pool.map(work, range(24)), expected):
            for one, other in zip(found, wanted):
                assert_array_equal(one, other)


def test_ctrl_c_raises_and_a_config_saves_its_checkpoint(tmp_path):
    (tmp_path / "job.toml").write_text(
        "operation = 'ppo'\nenvironment = 'pong'\ntotal-steps = 1e12\noutput = 'run'\n"
    )
    done = script(f"""
        import signal, weft
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for work in (
            lambda: weft.ppo(environment="pong", total_steps=10**12),
            lambda: weft.cartpole(steps=0),
            lambda: weft.run({str(tmp_path / "job.toml")!r}),
        ):
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            try:
                work()
            except KeyboardInterrupt:
                print("interrupted")
        print(weft.cartpole().shape)
    """)
    assert done.stdout.split() == ["interrupted"] * 3 + ["(1,", "4)"]
    assert (tmp_path / "run/checkpoint.safetensors").exists()


def test_a_forked_child_works_after_its_parent_has_used_threads():
    script("""
        import multiprocessing, cv2, numpy as np, pytest, weft
        from conftest import noise

        kept = weft.Operation("denoise", backend="omp", threads=2)
        games = weft.gym.make_vec("gym:CartPole-v1", 2)
        games.reset(seed=0)

        def work(is_child):
            if is_child and not games.closed:
                with pytest.raises(RuntimeError, match="before a fork"):
                    games.step(np.zeros(2, int))
                games.close()  # That must leave the parent's processes alone.
            image = noise(400, 400)
            policy = weft.ppo(environment="cartpole", total_steps=8192, backend="omp", threads=2)
            return kept(image), weft.denoise(image), weft.pywt.dwt2(image, "db2")[0], policy["policy.0.bias"]

        expected = work(False)
        cv2.blur(noise(400, 400), (5, 5))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            for found in pool.map(work, [True, True]):
                assert all(map(np.array_equal, found, expected))
        games.step(np.zeros(2, int))
    """)


def test_the_process_stays_as_it_is(tmp_path):
    done = script(f"""
        import ctypes, itertools, locale, os, numpy, gymnasium

        def state():
            libc = ctypes.CDLL(None)
            variables = ctypes.POINTER(ctypes.c_char_p).in_dll(libc, "environ")
            handlers = []
            for number in range(1, 32):
                action = (ctypes.c_void_p * 32)()
                libc.sigaction(number, None, action)
                handlers.append(action[0])
            blocked = [line for line in open("/proc/thread-self/status") if line.startswith("SigBlk")]
            return (list(itertools.takewhile(bool, (variables[i] for i in itertools.count()))), handlers,
                    blocked, locale.setlocale(locale.LC_ALL), os.getcwd(), os.sched_getaffinity(0),
                    numpy.float32(1e-40) * numpy.float32(0.5))

        before = state()
        import weft
        from conftest import DROP, blend_inputs
        weft.backends()
        weft.write({str(tmp_path / "a.png")!r}, weft.poisson(**blend_inputs(), backend="omp"))
        list(weft.flip(**DROP))
        weft.ppo(environment="gym:CartPole-v1", environments=2, total_steps=64)
        assert state() == before
    """)
    assert done.stdout + done.stderr == ""


def test_the_interpreter_exits_while_daemon_threads_are_at_work():
    done = script("""
        import threading, time, gymnasium, weft.pywt
        from conftest import noise

        def repeat(work):
            while True:
                work()

        for work in (
            lambda: weft.denoise(noise(64, 64)),
            lambda: weft.pywt.wavedec2(noise(128, 128), "db2"),
            lambda: weft.ppo(environment=lambda: gymnasium.make("CartPole-v1"), environments=4),
        ):
            threading.Thread(target=repeat, args=[work], daemon=True).start()
        time.sleep(0.3)
    """)
    assert done.stderr == ""


def test_it_needs_only_numpy():
    script("""
        import sys, numpy
        before = set(sys.modules)
        import weft, weft.cv2, weft.fpie, weft.pywt
        weft.denoise(numpy.ones(16))
        added = {name.partition(".")[0] for name in set(sys.modules) - before}
        assert added <= {"weft", "numpy", *sys.stdlib_module_names}, added
    """)


def test_a_function_follows_the_progress_and_can_stop_the_run():
    seen = []
    weft.poisson(**blend_inputs(), progress=seen.append)
    assert seen[-1].done and seen[-1].fraction == 1
    with pytest.raises(ZeroDivisionError):
        weft.cartpole(steps=0, progress=lambda _: 1 / 0)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "delay", "progress", "shows"),
    [
        (Terminal, 0, None, True),
        (Terminal, 1000, None, False),
        (Terminal, 0, False, False),
        (io.StringIO, 0, None, False),
        (io.StringIO, 1000, True, True),
    ],
)
def test_the_bar_shows_for_a_long_run_in_a_terminal(
    monkeypatch, stream, delay, progress, shows
):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress_bar, "SECONDS_BEFORE_SHOWING", delay)
    list(weft.flip(**DROP, progress=progress))
    shown = sys.stderr.getvalue()
    assert (
        (f"\rflip [{'#' * 20}] 100%" in shown and shown.endswith("\n"))
        if shows
        else not shown
    )


def test_the_bar_updates_one_output_of_a_notebook(monkeypatch):
    outputs = []

    def display(output, raw, display_id):
        outputs.append([output])
        return SimpleNamespace(update=lambda later, raw: outputs[-1].append(later))

    shell = SimpleNamespace(kernel=None)
    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell)
    )
    monkeypatch.setitem(
        sys.modules, "IPython.display", SimpleNamespace(display=display)
    )
    weft.ppo(environment="cartpole", total_steps=8192, progress=True)
    (updates,) = outputs
    assert '<progress value="1.0">' in updates[-1]["text/html"]
    assert "mean_return" in updates[-1]["text/plain"]
