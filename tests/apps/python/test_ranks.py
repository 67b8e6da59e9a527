"""`backend="mpi"` under a launcher."""

import os
import shlex

import pytest
from conftest import script

import weft

if "mpi" not in weft.backends() or not os.environ.get("WEFT_MPIEXEC"):
    pytest.skip("it needs the backend mpi, and WEFT_MPIEXEC", allow_module_level=True)

TWO_RANKS = [*shlex.split(os.environ["WEFT_MPIEXEC"]), "-np", "2"]

EVERY_TOOL = """
        import numpy as np, weft
        from conftest import DROP, blend_inputs, noise

        def on_both(work):
            return work(backend="mpi"), work(backend="serial")

        blend, report = weft.poisson(**blend_inputs(), backend="mpi", outputs=("output", "report"))
        assert report.ranks == 2 and np.array_equal(blend, weft.poisson(**blend_inputs()))
        ours, alone = on_both(lambda **on: weft.dwt(noise(64, 40), wavelet="db2", **on))
        assert all(np.array_equal(ours[name], alone[name]) for name in alone)
        assert np.allclose(weft.idwt(ours, backend="mpi"), noise(64, 40))
        outputs = ("mesh", "particles", "preview")
        ours, alone = on_both(lambda **on: list(weft.flip(**DROP, outputs=outputs, **on))[-1])
        assert np.array_equal(ours.particles, alone.particles)
        assert np.array_equal(ours.mesh.vertices[ours.mesh.triangles], alone.mesh.vertices[alone.mesh.triangles])
        assert np.array_equal(ours.preview, alone.preview)
        policy = weft.ppo(environment="cartpole", total_steps=8192, backend="mpi")
        assert policy(np.zeros(4)) in (0, 1)
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("from mpi4py import MPI", "assert MPI.COMM_WORLD.allreduce(1) == 2"),
        ("", "from mpi4py import MPI; assert MPI.COMM_WORLD.allreduce(1) == 2"),
    ],
    ids=["without mpi4py", "mpi4py first", "mpi4py last"],
)
def test_every_rank_gets_the_whole_result(before, after):
    script(f"\n        {before}{EVERY_TOOL}        {after}", *TWO_RANKS)


def test_fpie_processors_share_the_problem_of_rank_0():
    script(
        """
        import numpy as np, weft.fpie
        from conftest import blend_inputs

        source, mask, target = blend_inputs().values()
        results = []
        for backend in ("mpi", "gcc"):
            processor = weft.fpie.GridProcessor(backend=backend)
            if processor.root:
                processor.reset(source, 255 * mask, target, (0, 0), (3, 4))
            processor.sync()
            results.append(processor.step(20))
        assert results[0] is None or np.array_equal(results[0][0], results[1][0])
        assert (results[0] is None) == (weft._native.rank("mpi") == 1)
        """,
        *TWO_RANKS,
    )


@pytest.mark.parametrize(
    ("signal", "message"),
    [
        ("noise(64, seed=rank)", "differ in the input"),
        ("[noise(64), 'text'][rank]", "must be an array"),
    ],
)
def test_a_fault_on_one_rank_raises_on_both(signal, message):
    script(
        f"""
        import pytest, weft
        from conftest import noise

        rank = weft._native.rank("mpi")
        with pytest.raises((ValueError, TypeError), match={message!r}):
            weft.denoise({signal}, backend="mpi")
        """,
        *TWO_RANKS,
    )


@pytest.mark.parametrize("before", ["", "from mpi4py import MPI"])
def test_a_rank_that_ends_early_leaves_no_other_waiting(before):
    script(
        f"""
        {before}
        import pytest, weft
        from conftest import noise

        weft.denoise(noise(64), backend="mpi")
        if weft._native.rank("mpi") == 0:
            with pytest.raises(RuntimeError, match="rank 1 has ended"):
                weft.denoise(noise(64), backend="mpi")
        """,
        *TWO_RANKS,
    )
