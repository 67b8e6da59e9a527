"""fpie's processors, with Weft's sweeps behind them.

from weft.fpie.process import EquProcessor
from weft.fpie.io import read_images, write_image
"""

from weft.fpie import io, process, video
from weft.fpie.process import EquProcessor, GridProcessor

__all__ = ["EquProcessor", "GridProcessor", "io", "process", "video"]
