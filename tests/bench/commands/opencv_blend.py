"""Blends a patch into the middle of each target: opencv_blend.py SOURCE MASK FOLDER TARGET..."""

import os
import sys

import cv2

source_path, mask_path, folder, *target_paths = sys.argv[1:]
source = cv2.imread(source_path)
mask = cv2.imread(mask_path, cv2.IMREAD_GRAYSCALE)
for path in target_paths:
    target = cv2.imread(path)
    centre = target.shape[1] // 2, target.shape[0] // 2
    blend = cv2.seamlessClone(source, target, mask.copy(), centre, cv2.NORMAL_CLONE)
    cv2.imwrite(os.path.join(folder, os.path.basename(path)), blend)
