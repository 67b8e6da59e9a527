"""Times `cwt` on 100,000 samples at 64 scales, beside PyWavelets and beside inverse FFTs.

continuous.py THREADS
"""

import sys
from functools import partial

import numpy as np
import pyfftw
import pywt
from timing import compare, row, seconds_per_call

import weft

SAMPLES = 100_000
SCALES = np.geomspace(2, 512, 64)
WAVELET = "cmor1.5-1.0"


def inverse_ffts(length, dtype, threads):
    """FFTW's best plan, from one spectrum for each scale to one row for each."""
    spectra, rows = (
        pyfftw.zeros_aligned((len(SCALES), length), dtype) for _ in range(2)
    )
    plan = pyfftw.FFTW(spectra, rows, direction="FFTW_BACKWARD", threads=threads)
    spectra[:] = np.random.default_rng(0).standard_normal(length)
    return plan.execute


def main(threads):
    print(
        "\n| `cwt` | Weft, ms | Peer, ms | Speed-up | Target |\n|---|---|---|---|---|"
    )
    for real, complex_type in (("float32", "complex64"), ("float64", "complex128")):
        signal = np.random.default_rng(0).standard_normal(SAMPLES, real)
        ours = partial(
            weft.cwt, signal, wavelet=WAVELET, scales=list(SCALES), threads=threads
        )
        theirs = partial(pywt.cwt, signal, SCALES, WAVELET, method="fft")
        compatible = partial(ours, method="pywt")
        np.testing.assert_allclose(compatible()["coefficients"], theirs()[0], atol=1e-3)
        row(
            f"PyWavelets' numbers, {real}, against its FFT method",
            compare(compatible, theirs),
            15,
        )
        plans = [
            inverse_ffts(length, complex_type, threads) for length in (SAMPLES, 1 << 17)
        ]
        fastest = min(plans, key=lambda plan: seconds_per_call(plan, 5))
        row(
            f"Accurate, {real}, against an inverse FFT for each scale",
            compare(ours, fastest),
            1,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]))
