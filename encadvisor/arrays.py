"""Names for the array types that pass between the stages."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Block = Any
"""Rows by outputs: a float array or a SciPy CSR matrix."""
