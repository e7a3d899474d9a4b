from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

# Samples with full scale at 1. The shape is (sample_count,) unless a function states otherwise.
Waveform = NDArray[np.float32]
# Receives the completed fraction of a task, from 0 to 1.
ProgressCallback = Callable[[float], None]
