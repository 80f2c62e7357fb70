"""The tree kernel against a sum over every path."""

import os
import subprocess
import sys
import zlib
from contextlib import suppress
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.match.learned.bank import Bank
from newsspot.match.learned.lattice import Lattice
from newsspot.match.learned.tree import tree_of
from newsspot.match.learned.warp import row_hash, warp, warp_all
from newsspot.match.render.glyphs import BLANK, CLOSED, GAP, OPEN_LEFT, OPEN_RIGHT, UNSPACED, Word

A, B, C = 10, 11, 12


def lattice_of(*columns):
    cells = [(t, shape, chance) for t, column in enumerate(columns) for shape, chance in column.items()]
    return Lattice(*(np.array(values, kind) for values, kind in zip(zip(*cells, strict=True), "iif", strict=True)))


def sure(*shapes):
    return lattice_of(*({shape: 1} for shape in shapes))


def chance_of(lattice, shapes, ends=CLOSED):
    return warp(lattice, tree_of([Word(shapes, ends, 0)])).chances.sum()


@given(st.integers(0, 10**6), st.lists(st.sampled_from([A, B]), min_size=1, max_size=3))
def test_chance_is_the_sum_over_all_warpings(seed, shapes):
    chances = np.random.default_rng(seed).dirichlet([1, 1, 1], 6)
    columns = [dict(zip((BLANK, A, B), row, strict=True)) for row in chances]
    expected = sum(
        np.prod([column[shape] for column, shape in zip(columns, path, strict=True)])
        for path in product((BLANK, A, B), repeat=6)
        if [shape for shape, _ in groupby(path) if shape] == shapes
    )
    lattice = lattice_of({GAP: 1}, *columns, {GAP: 1})
    assert chance_of(lattice, tuple(shapes)) == pytest.approx(expected, abs=0.003)
    everything = warp_all(lattice, [6, 0, 0, 0], 2e-4)
    assert everything.chances[everything.words == row_hash(CLOSED, shapes)].sum() == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    ("shapes", "ends", "found"),
    [
        ((A, B, C), CLOSED, 1), ((A, B), CLOSED, 0), ((B, C), CLOSED, 0), ((A, B), OPEN_RIGHT, 1),
        ((B,), OPEN_RIGHT, 0), ((B, C), OPEN_LEFT, 1), ((B,), OPEN_LEFT, 0), ((B,), UNSPACED, 1), ((A, A), UNSPACED, 0),
    ],
)  # fmt: skip
def test_ends(shapes, ends, found):
    assert chance_of(sure(GAP, A, A, BLANK, B, B, C, GAP), shapes, ends) == pytest.approx(found)


def test_a_word_cut_by_the_edge_is_unlikely():
    assert chance_of(sure(A, B, GAP), (A, B)) < 0.01
    assert chance_of(sure(GAP, A, B), (A, B)) < 0.01


def test_lattice_survives_storage():
    lattice = sure(GAP, A, BLANK, B)
    again = Lattice.from_bytes(lattice.to_bytes())
    assert again.best_path[1].tolist() == [GAP, A, B]
    assert again.glyph_columns.tolist() == [1, 3]
    assert again.chances.tolist() == [1] * 4


@given(st.integers(0, 10**6), st.integers(0, 300), st.binary(max_size=6))
def test_a_damaged_lattice_is_refused_or_can_be_warped(seed, at, junk):
    cosines = np.random.default_rng(seed).uniform(0.2, 0.7, (9, 5)).astype(np.float32)
    lattice = Lattice.of(cosines, Bank(np.array([BLANK, GAP, A, B, C], np.int32), cosines))
    assert Lattice.from_bytes(lattice.to_bytes()).chances.tolist() == lattice.chances.tolist()
    plain = zlib.decompress(lattice.to_bytes())
    for stored in (junk, zlib.compress(plain[:at] + junk + plain[at + len(junk) :])):
        with suppress(ValueError):
            assert chance_of(Lattice.from_bytes(stored), (A, B)) >= 0


def test_numba_is_loaded_only_to_compile(tmp_path):
    script = "import sys, test_warp as t; t.test_a_word_cut_by_the_edge_is_unlikely(); print('numba' in sys.modules)"
    options = {"env": os.environ | {"NEWSSPOT_CACHE": str(tmp_path)}, "cwd": Path(__file__).parent, "text": True}
    loaded = [subprocess.check_output([sys.executable, "-c", script], **options).strip() for _ in range(2)]
    assert loaded == ["True", "False"]
