from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.match.profiles.dtw import partial_matches, whole_distance
from newsspot.match.profiles.features import profile_columns

lengths, seeds = st.integers(1, 100), st.integers(0, 10**6)


def columns(seed, *counts):
    noise = np.random.default_rng(seed)
    return [noise.random((count, 5), np.float32) for count in counts]


def plain_whole(one, other, reach):
    total = np.full((len(one) + 1, len(other) + 1), inf)
    total[0, 0] = 0
    for i, j in np.ndindex(len(one), len(other)):
        if abs(j - i * (len(other) - 1) // max(len(one) - 1, 1)) <= reach:
            total[i + 1, j + 1] = np.square(one[i] - other[j]).sum() + min(
                total[i, j], total[i, j + 1], total[i + 1, j]
            )
    return total[-1, -1] / (len(one) + len(other))


def plain_partial(query, line):
    cost = np.square(query[:, None] - line).sum(2)
    total = cost[0]
    for row in cost[1:]:
        ways = [
            [total[j], total[j - 1] if j else inf, total[j - 2] + row[j - 1] if j > 1 else inf]
            for j in range(len(line))
        ]
        total = row + np.min(ways, 1)
    return total.min() / len(query)


def test_worked_example():
    one, other = np.array([[0.0], [1], [3]]), np.array([[0.0], [0], [2], [3]])
    assert whole_distance(one, other, band=1) == pytest.approx(1 / 7)


@given(seeds, lengths, lengths, st.sampled_from([0.0, 0.15, 0.4, 1.0]))
def test_whole_matches_the_plain_recurrence(seed, rows, width, band):
    one, other = columns(seed, rows, width)
    expected = plain_whole(one, other, max(round(band * width), -(-width // rows)))
    assert whole_distance(one, other, band) == pytest.approx(expected, rel=1e-4)
    assert whole_distance(one, other, band, limit=expected * 1.01) == pytest.approx(expected, rel=1e-4)
    assert whole_distance(one, other, band, limit=expected * 0.99) == inf


@given(seeds, lengths, lengths)
def test_partial_matches_the_plain_recurrence(seed, rows, width):
    query, line = columns(seed, rows, width)
    expected = plain_partial(query, line)
    assert partial_matches(query, line, expected * 1.01)[0].distance == pytest.approx(expected, rel=1e-4)
    assert partial_matches(query, line, expected * 0.99) == []


def test_partial_finds_each_copy():
    word, before, between = columns(1, 8, 10, 6)
    found = partial_matches(word, np.vstack([before, word, between, word]), 0.01)
    assert sorted(one[1:] for one in found) == [(10, 17), (24, 31)]


def test_mismatched_features_are_refused():
    with pytest.raises(ValueError, match="shaped"):
        whole_distance(np.zeros((3, 2)), np.zeros((3, 4)))


def test_profiles_of_a_known_shape():
    word = np.zeros((10, 3), np.uint8)
    word[2:6, 0] = word[[1, 8], 1] = 255
    upper, lower, projection, transitions = profile_columns(word).T[:4]
    assert upper == pytest.approx([0.2, 0.1, 0.5])
    assert lower == pytest.approx([0.4, 0.1, 0.5])
    assert projection == pytest.approx([1, 0.5, 0], abs=0.01)
    assert transitions == pytest.approx([0.25, 0.5, 0])
