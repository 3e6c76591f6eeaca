"""The largest number that a model can be given."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.errors import InputError

# Trees work in single precision, and a squared error must not overflow.
MAX_MAGNITUDE = float(np.finfo(np.float32).max)


def check_magnitude(numbers: Array, subject: str) -> None:
    if (np.abs(numbers) > MAX_MAGNITUDE).any():
        raise InputError(f"{subject} holds numbers beyond {MAX_MAGNITUDE:.1e}, the limit. Rescale it, or take its log.")
