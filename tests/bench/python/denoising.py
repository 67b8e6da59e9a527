"""The quality and the speed of `denoise --method best`, beside scikit-image's denoisers.

The method's constants were tuned on other photos. Non-local means is told the true noise, and gets
the best of three strengths for each photo. Weft and scikit-image's wavelets estimate the noise.
"""

from functools import partial

import numpy as np
from timing import compare
from skimage import data, restoration
from skimage.metrics import peak_signal_noise_ratio

import weft

PHOTOS = (
    "camera",
    "astronaut",
    "immunohistochemistry",
    "hubble_deep_field",
    "retina",
    "moon",
    "gravel",
    "cell",
)
SIDE = 512


def middle_of(name):
    photo = getattr(data, name)()
    top, left = ((side - SIDE) // 2 for side in photo.shape[:2])
    return photo[top : top + SIDE, left : left + SIDE].astype(np.float32)


def measure(photo, sigma):
    """The PSNR of Weft, non-local means and wavelets, and the seconds of the first two."""
    noisy = photo + sigma * np.random.default_rng(sigma).standard_normal(
        photo.shape, np.float32
    )
    channels = {"channel_axis": -1} if photo.ndim == 3 else {}
    psnr = partial(peak_signal_noise_ratio, photo, data_range=255)
    best = partial(weft.denoise, noisy, method="best", axes=(0, 1))
    means = partial(
        restoration.denoise_nl_means,
        noisy,
        patch_size=5,
        patch_distance=6,
        sigma=sigma,
        **channels,
    )
    return (
        psnr(best()),
        max(psnr(means(h=strength * sigma)) for strength in (0.4, 0.6, 0.8)),
        psnr(restoration.denoise_wavelet(noisy, **channels)),
        *compare(best, partial(means, h=0.6 * sigma), rounds=3),
    )


def row(label, ours, means, wavelets, our_seconds, their_seconds, judges=False):
    speed_up = their_seconds / our_seconds
    is_met = ours >= means and ours >= wavelets + 2 and speed_up >= 20
    verdict = ("met" if is_met else "MISSED") if judges else ""
    print(
        f"| {label} | {ours:.2f} | {means:.2f} | {wavelets:.2f} | {our_seconds * 1e3:.1f} "
        f"| {their_seconds * 1e3:.0f} | {speed_up:.0f} | {verdict} |",
        flush=True,
    )


if __name__ == "__main__":
    print(
        "\n| Photo and noise | Weft, dB | Non-local means, dB | Wavelets, dB | Weft, ms "
        "| Non-local means, ms | Speed-up | No worse, 2 dB better, and 20x |"
    )
    print("|---" * 8 + "|")
    for sigma in (10, 25, 50):
        results = [measure(middle_of(name), sigma) for name in PHOTOS]
        for name, result in zip(PHOTOS, results):
            row(f"{name}, {sigma}", *result)
        row(f"Mean, {sigma}", *np.mean(results, axis=0), judges=True)
