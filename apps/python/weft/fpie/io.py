"""Reads and writes pictures as fpie does: three channels of 8 bits, in the order B, G, R."""

from __future__ import annotations

import os

import numpy as np

from weft._core import files, messages
from weft._core.arrays import Array, host_array


def as_three_channels(picture: Array) -> Array:
    """Grey is tripled, and alpha is left out."""
    if picture.ndim == 2:
        picture = picture[..., None]
    if picture.ndim != 3 or not 1 <= picture.shape[2] <= 4:
        raise ValueError(f"a picture cannot have the shape {picture.shape}")
    return picture[..., :3] if picture.shape[2] >= 3 else picture[..., [0, 0, 0]]


def as_bytes(picture: Array) -> Array:
    if picture.dtype == np.uint8:
        return picture
    return np.asarray(np.rint(picture).clip(0, 255), np.uint8)


def read_image(name: files.Path) -> Array:
    os.stat(name)  # A missing file is a FileNotFoundError, as in fpie.
    picture = as_three_channels(files.read(name))
    if picture.dtype == np.uint16:
        picture = (picture >> 8).astype(np.uint8)
    if picture.dtype != np.uint8:
        raise ValueError(
            f"'{name}' holds {picture.dtype}; use weft.read and weft.poisson"
        )
    return np.ascontiguousarray(picture[..., ::-1])


def write_image(name: files.Path, image: Array) -> None:
    picture = as_bytes(host_array(image, "the image"))
    files.write(name, as_three_channels(picture)[..., ::-1], lossy=True)


def read_images(
    src_name: files.Path, mask_name: files.Path, tgt_name: files.Path
) -> tuple[Array, Array, Array]:
    """Without the name of a mask, all of the source is selected."""
    source, target = read_image(src_name), read_image(tgt_name)
    if mask_name:
        return source, read_image(mask_name), target
    messages.warn("No mask file found, use default setting")
    return source, np.full_like(source, 255), target
