"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Array = NDArray[Any]
Flags = NDArray[np.bool_]
Image = NDArray[Any]
"""(height, width, 3) uint8 in OpenCV's blue, green, red order, unless a docstring differs."""
