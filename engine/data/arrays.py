"""Names for array types, and the few array helpers that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Times = NDArray[np.datetime64]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """`top / bottom` where `bottom` is positive, and `otherwise` elsewhere."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.greater(bottom, 0), np.true_divide(top, bottom), otherwise)


def mean_of_known(values: Floats, axis: int | tuple[int, ...]) -> Floats:
    """Like `nanmean`, but silent where nothing is known."""
    return divide(np.nansum(values, axis), np.isfinite(values).sum(axis))


def median_of_known(values: Floats, axis: int) -> Floats:
    """Like `nanmedian`, but silent where nothing is known, and many times faster on short axes."""
    ordered = np.sort(values, axis)
    known = np.isfinite(ordered).sum(axis, keepdims=True)
    low = np.take_along_axis(ordered, np.maximum(known - 1, 0) // 2, axis)
    high = np.take_along_axis(ordered, known // 2, axis)
    return ((low + high) / 2).squeeze(axis)


def first_known(*choices: Floats | float) -> Floats:
    """Element by element, the first choice that is not NaN."""
    result = np.asarray(choices[0])
    for choice in choices[1:]:
        result = np.where(np.isnan(result), choice, result)
    return result


def stretches(flags: Mask) -> tuple[Ints, Ints, Ints]:
    """The row, first column and end column (exclusive) of each unbroken stretch of True in a matrix."""
    edges = np.diff(np.pad(flags, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    rows, starts = np.nonzero(edges == 1)
    return rows, starts, np.nonzero(edges == -1)[1]
