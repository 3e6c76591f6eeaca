"""Names for the array types that pass between the stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Block: TypeAlias = Any
"""Rows by outputs: a float array or a SciPy CSR matrix."""
