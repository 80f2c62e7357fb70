"""The tree kernel against a sum over every path."""

from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.match.learned.lattices.lattice import Lattice
from newsspot.match.learned.warping.tree import tree_of
from newsspot.match.learned.warping.warp import warp, warp_all

BLANK, GAP = "", " "


def lattice_of(*columns):
    names = sorted({BLANK, GAP}.union(*columns))
    cells = [(at, names.index(name), chance) for at, column in enumerate(columns) for name, chance in column.items()]
    arrays = (np.array(values, kind) for values, kind in zip(zip(*cells, strict=True), "iif", strict=True))
    return Lattice(*arrays, np.array(names))


def certain(*names):
    return lattice_of(*({name: 1} for name in names))


def chance_of(lattice, row):
    return warp(lattice, tree_of([row])).chances.sum()


@given(st.integers(0, 10**6), st.text("ab", min_size=1, max_size=3))
def test_a_chance_is_the_sum_over_all_warpings(seed, row):
    names = BLANK, "a", "b", "ab"  # the last is a ligature
    columns = [dict(zip(names, one, strict=True)) for one in np.random.default_rng(seed).dirichlet([1] * 4, 5)]
    expected = sum(
        np.prod([column[name] for column, name in zip(columns, path, strict=True)])
        for path in product(names, repeat=5)
        if "".join(name for name, _ in groupby(path)) == row
    )
    lattice = lattice_of({GAP: 1}, *columns, {GAP: 1})
    assert chance_of(lattice, row) == pytest.approx(expected, abs=0.003)
    found, rows = warp_all(lattice, 2e-4)
    assert found.chances[np.array(rows) == row].sum() == pytest.approx(expected, abs=0.003)


@given(st.sets(st.text("abc", min_size=1, max_size=4), max_size=30), st.text("abc", min_size=1, max_size=4))
def test_a_tree_gives_each_word_its_own_number(words, shown):
    rows = sorted(words)
    lattice = certain(GAP, *(name for letter in shown for name in (letter, BLANK)), GAP)
    assert [rows[number] for number in warp(lattice, tree_of(rows)).words] == [row for row in rows if row == shown]


@pytest.mark.parametrize(
    ("row", "chance"), [("abc", 1), ("ab", 0), ("bc", 0), ("aabc", 0), ("天", 1), ("气", 1), ("天天", 0)]
)
def test_a_word_is_whole_unless_its_script_has_no_spaces(row, chance):
    lattice = certain(GAP, "a", "a", BLANK, "b", "b", "c", "天", "天", "气", GAP)
    assert chance_of(lattice, row) == pytest.approx(chance)


def test_look_alikes_do_not_multiply_the_rows():
    lattice = lattice_of({GAP: 1}, {"c": 1, "с": 1}, {"o": 1, "о": 1}, {"p": 1, "р": 1}, {GAP: 1})
    assert sorted(warp_all(lattice, 0.01)[1]) == ["cop", "сор"]
