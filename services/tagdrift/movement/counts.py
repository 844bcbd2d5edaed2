"""A frame, as the measures see it."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Counts: TypeAlias = NDArray[np.int64]
"""Authors (or posts) in each leaf of a geography's tree: shape [leaf_count]."""

Floats: TypeAlias = NDArray[np.float64]
Nodes: TypeAlias = NDArray[np.intp]
