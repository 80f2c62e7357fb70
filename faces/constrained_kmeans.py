"""Metric pairwise constrained k-means, after Bilenko, Basu and Mooney, with one full metric for all clusters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints

Pairs = Sequence[tuple[int, int]]

_MOST_ROUNDS = 30
_SHRINKAGE = 0.5  # towards the Euclidean metric, as there are about as many dimensions as points


def linked_groups(count: int, must_link: Pairs) -> Ints:
    """For each point, the lowest point that a chain of must-links leads to."""
    groups = np.arange(count, dtype=np.int32)
    ones, others = _columns(must_link)
    while (groups[ones] != groups[others]).any():
        np.minimum.at(groups, ones, groups[others])
        np.minimum.at(groups, others, groups[ones])
    return groups


def first_members(points: Floats, count: int, must_link: Pairs, cannot_link: Pairs, seed: int = 0) -> list[int]:
    """Points to start `count` clusters from: of groups that are known to differ, then of large and far ones."""
    random = np.random.default_rng(seed)
    group_of, sizes, apart = _groups(len(points), must_link, cannot_link)
    means = _means(points, group_of, len(sizes))
    nearest = np.full(len(sizes), np.inf)
    # The first is the largest group. Of equals, it is the one with the most cannot-links.
    chosen = [int(np.lexsort((random.random(len(sizes)), apart.sum(axis=1), sizes))[-1])]
    while len(chosen) < min(count, len(sizes)):
        nearest = np.minimum(nearest, _distances(means, means[chosen[-1:]])[:, 0])
        chance = nearest * sizes**2 / random.exponential(size=len(sizes))  # drawn as in k-means++
        ranked = np.lexsort((chance, apart[:, chosen].all(axis=1)))[::-1]
        chosen.append(next(int(group) for group in ranked if group not in chosen))
    return [int(np.argmax(group_of == group)) for group in chosen]


def constrained_kmeans(points: Floats, firsts: Sequence[int], must_link: Pairs, cannot_link: Pairs) -> Ints:
    """A cluster for each of the (points, dimensions). One cluster grows from each of the points `firsts`.

    Must-linked points move as one, and a cannot-link is broken only where every cluster would break one. Moving
    single points under penalties leaves a group torn between clusters, which is how more constraints can do harm.
    """
    group_of, sizes, apart = _groups(len(points), must_link, cannot_link)
    means = _means(points, group_of, len(sizes))
    seeds = np.unique(group_of[list(firsts)])
    clusters = np.full(len(sizes), -1, np.int32)
    clusters[seeds] = range(len(seeds))
    for _ in range(_MOST_ROUNDS):
        before = clusters.copy()
        placed = clusters[group_of] >= 0
        centres = _means(points[placed], clusters[group_of][placed], len(seeds))
        stretch = _metric(points[placed] - centres[clusters[group_of][placed]])
        distances = _distances(means @ stretch, centres @ stretch)
        for group in np.argsort(-sizes, kind="stable"):
            rivals = clusters[apart[group]]
            broken = np.bincount(rivals[rivals >= 0], minlength=len(seeds))
            if clusters[group] < 0 or (clusters == clusters[group]).sum() > 1:  # no cluster is left empty
                clusters[group] = np.lexsort((distances[group], broken))[0]
        if (clusters == before).all():
            break
    return np.asarray(clusters[group_of], np.int32)


def _groups(count: int, must_link: Pairs, cannot_link: Pairs) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """Each point's group, each group's size, and which groups cannot link."""
    _, group_of, sizes = np.unique(linked_groups(count, must_link), return_inverse=True, return_counts=True)
    apart = np.zeros((len(sizes), len(sizes)), bool)
    ones, others = group_of[_columns(cannot_link)]
    apart[ones, others] = apart[others, ones] = True
    np.fill_diagonal(apart, False)
    return group_of.astype(np.int32), sizes.astype(np.int32), apart


def _metric(residuals: Floats) -> Floats:
    """A matrix that shrinks the directions in which points of one cluster differ, such as pose and light."""
    variances, directions = np.linalg.eigh(residuals.T @ residuals)
    return np.asarray(directions / np.sqrt(variances / (variances.mean() + 1e-9) + _SHRINKAGE), np.float32)


def _means(points: Floats, owners: Ints, count: int) -> Floats:
    members = (np.arange(count)[:, None] == owners).astype(np.float32)
    return np.asarray(members @ points / members.sum(axis=1, keepdims=True), np.float32)


def _distances(points: Floats, centres: Floats) -> Floats:
    """Squared, and shaped (points, centres)."""
    squares = (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1)
    return np.asarray(np.maximum(squares - 2 * points @ centres.T, 0), np.float32)


def _columns(pairs: Pairs) -> Ints:
    return np.array(pairs, np.int32).reshape(-1, 2).T
