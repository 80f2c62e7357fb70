"""Fit a few constants to a loss that has no gradient."""

from collections.abc import Callable, Iterable, Mapping


def descended(
    start: Mapping[str, float], loss_of: Callable[[dict[str, float]], float], steps: Iterable[Mapping[str, float]]
) -> dict[str, float]:
    """Move one constant at a time while that lowers the loss. Each of `steps` gives a step for those that may move."""
    best = dict(start)
    least = loss_of(best)
    for sizes in steps:
        for name, size in sizes.items():
            for step in (-size, size):
                while True:
                    tried = best | {name: best[name] + step}
                    loss = loss_of(tried)
                    if loss >= least - 1e-6:
                        break
                    best, least = tried, loss
    return {name: round(float(value), 2) for name, value in best.items()}
