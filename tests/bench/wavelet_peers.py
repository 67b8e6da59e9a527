"""Prints the median seconds of PyWavelets or scikit-image on float32 noise.

wavelet_peers.py dwt|idwt|swt SHAPE WAVELET MODE LEVELS
wavelet_peers.py denoise SHAPE
"""

import statistics
import sys
import timeit
from functools import partial

import numpy as np
import pywt
from skimage.restoration import denoise_wavelet


def main(operation, shape, wavelet=None, mode=None, levels=0):
    sides = [int(side) for side in shape.split("x")]
    noise = np.random.default_rng(1).random(sides, dtype=np.float32)
    if operation == "denoise":
        work = partial(denoise_wavelet, noise)
    elif operation == "dwt":
        work = partial(pywt.wavedecn, noise, wavelet, mode, int(levels))
    elif operation == "swt":
        work = partial(pywt.swtn, noise, wavelet, int(levels))
    else:
        bands = pywt.wavedecn(noise, wavelet, mode, int(levels))
        work = partial(pywt.waverecn, bands, wavelet, mode)
    print(statistics.median(timeit.repeat(work, number=1, repeat=4)[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
