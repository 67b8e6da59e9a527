"""Arrays of PyTorch and CuPy on a real GPU. Without those, the tests are skipped."""

import numpy as np
import pytest
from conftest import blend_inputs, noise

import weft

torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(params=["torch", "cupy"])
def to_gpu(request):
    if request.param == "cupy":
        return cupy.asarray
    return lambda array: torch.from_numpy(array).cuda()


def to_host(array):
    return cupy.from_dlpack(array).get()


def test_a_blend_stays_on_the_gpu(to_gpu):
    inputs = blend_inputs("float32")
    moved = {port: to_gpu(picture) for port, picture in inputs.items()}
    blend = weft.poisson(**moved)
    assert type(blend) is type(moved["target"])
    assert np.array_equal(to_host(blend), weft.poisson(**inputs, backend="omp"))


@pytest.mark.parametrize("wavelet", ["haar", "db4"])
def test_a_view_with_strides_is_transformed(to_gpu, wavelet):
    image = noise(301, 400)
    bands = weft.dwt(to_gpu(image)[1:, ::2], wavelet=wavelet)
    expected = weft.dwt(image[1:, ::2], wavelet=wavelet, backend="omp")
    assert np.array_equal(to_host(weft.idwt(bands)), weft.idwt(expected, backend="omp"))


def test_an_input_that_another_stream_is_still_writing_is_waited_for():
    image = noise(512, 512)
    expected = weft.denoise(2 * image, backend="cuda")
    given = torch.from_numpy(image).cuda()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(2_000_000_000)
        denoised = weft.denoise(given.mul_(2))
    assert np.array_equal(to_host(denoised), expected)


def test_a_result_outlives_later_runs(to_gpu):
    first = weft.denoise(to_gpu(noise(256, 256, seed=1)))
    kept = to_host(first)
    weft.denoise(to_gpu(noise(256, 256, seed=2)))
    assert np.array_equal(to_host(first), kept)


def test_a_policy_is_trained_beside_pytorch():
    torch.ones(64, 64, device="cuda") @ torch.ones(64, 64, device="cuda")
    policy = weft.ppo(environment="cartpole", target_return=475, backend="cuda")
    assert np.mean(weft.play(policy, backend="cuda", outputs="returns")) > 400
