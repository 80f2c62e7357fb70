"""The encoder's loss: how unlikely a row of glyphs is, summed over all its warpings onto a line's columns."""

import numba
import numpy as np
from newsspot.core.arrays import Floats, Ints


@numba.njit(cache=True)
def subtract_alignment(chances: Floats, labels: Ints, loose_start: int, loose_end: int) -> float:
    """Turn `chances`, shaped (columns, classes), into the loss's gradient for the logits, and return the loss.

    Even states are blanks and odd ones labels. The path may start and end within the loose labels.
    """
    columns, states = len(chances), 2 * len(labels) + 1
    classes = np.zeros(states, np.int32)
    classes[1::2] = labels
    leaps = np.zeros(states + 2)
    for state in range(3, states, 2):
        leaps[state] = classes[state] != classes[state - 2]
    forward = np.zeros((columns + 1, states + 2))
    loss = 0.0
    for t in range(columns):
        before, now = forward[t], forward[t + 1]
        for s in range(states):
            reach = before[s + 2] + before[s + 1] + leaps[s] * before[s] if t else 1.0 * (s < 2 * loose_start + 2)
            now[s + 2] = reach * (chances[t, classes[s]] + 1e-12)
        total = now.sum()
        now /= total
        loss -= np.log(total)
    backward = np.zeros(states + 2)
    backward[max(states - 2 - 2 * loose_end, 0) : states] = 1
    ending = (forward[columns, 2:] * backward[:states]).sum()
    if ending < 1e-250:
        chances[:] = 0
        return 0.0
    for t in range(columns - 1, -1, -1):
        share = forward[t + 1, 2:] * backward[:states]
        share /= share.sum() + 1e-300
        for s in range(states):
            backward[s] *= chances[t, classes[s]] + 1e-12
        for s in range(states):
            chances[t, classes[s]] -= share[s]
            backward[s] += backward[s + 1] + leaps[s + 2] * backward[s + 2]
        backward /= backward.sum()
    return float(loss - np.log(ending))
