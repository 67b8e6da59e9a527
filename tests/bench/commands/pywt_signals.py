"""Denoises all rows of an array at once, by BayesShrink: pywt_signals.py INPUT OUTPUT"""

import sys

import numpy as np
import pywt

approximation, *details = pywt.wavedec(np.load(sys.argv[1]), "haar", level=4)
noise_variance = (np.median(np.abs(details[-1]), axis=1, keepdims=True) / 0.6745) ** 2
for band in details:
    signal_variance = np.mean(band**2, axis=1, keepdims=True) - noise_variance
    band[:] = pywt.threshold(
        band, noise_variance / np.sqrt(np.maximum(signal_variance, 1e-30))
    )
np.save(sys.argv[2], pywt.waverec([approximation, *details], "haar"))
