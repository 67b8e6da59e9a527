"""Denoises a 16-bit TIFF file, or a FITS file of floats: skimage_denoise.py INPUT OUTPUT"""

import sys

from skimage.restoration import denoise_wavelet

noisy, clean = sys.argv[1:]
if noisy.endswith(".fits"):
    from astropy.io import fits

    frame, header = fits.getdata(noisy, header=True)
    fits.writeto(
        clean, denoise_wavelet(frame.astype("float32")), header, overwrite=True
    )
else:
    import tifffile
    from skimage.util import img_as_uint

    tifffile.imwrite(clean, img_as_uint(denoise_wavelet(tifffile.imread(noisy))))
