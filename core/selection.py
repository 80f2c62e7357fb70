"""Order statistics for kernels, in which NumPy's would allocate."""

from .arrays import Floats


def nth_least(values: Floats, rank: int) -> float:
    """Hoare's selection, which reorders `values`."""
    first, last = 0, len(values) - 1
    while first < last:
        pivot, low, high = values[rank], first, last
        while low <= high:
            while values[low] < pivot:
                low += 1
            while values[high] > pivot:
                high -= 1
            if low <= high:
                values[low], values[high], low, high = values[high], values[low], low + 1, high - 1
        first, last = low if high < rank else first, high if rank < low else last
    return float(values[rank])
