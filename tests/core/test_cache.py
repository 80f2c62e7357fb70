import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from newsspot.core.runtime.cache import cached

FIRST_RUN = """
import logging, numpy
logging.basicConfig(level=logging.INFO, format="%(message)s")
from newsspot.core.runtime.cache import cached
from newsspot.detect.skew import skew_of
skew_of(numpy.random.default_rng(0).integers(0, 255, (200, 300), numpy.uint8))
for what in "one", "two":
    cached(what, (), lambda: {"numbers": numpy.arange(3)})
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSSPOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path / "cache"


def lines_logged():
    return subprocess.run([sys.executable, "-c", FIRST_RUN], check=True, stderr=subprocess.PIPE).stderr.splitlines()


def test_a_first_run_says_one_line_and_the_next_says_none(folder):
    (line,) = lines_logged()
    assert line.startswith(b"preparing")
    assert any(folder.glob("kernels/*/*.nbc"))
    os.utime(folder / "preparing", (0, 0))  # or the second run would keep quiet only because the first has just spoken
    assert lines_logged() == []


def test_a_cache_that_cannot_be_written_costs_time_and_one_warning(folder):
    folder.write_text("a file, where the folder should be")
    warning, preparing = lines_logged()
    assert b"set NEWSSPOT_CACHE to a folder" in warning
    assert preparing.startswith(b"preparing")


def test_threads_that_want_the_same_arrays_make_them_once(folder):
    made = []

    def make():
        made.append(True)
        return {"numbers": np.arange(3)}

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cached("numbers", 1, make, quick=True), range(4)))
    assert [list(arrays["numbers"]) for arrays in results] == [[0, 1, 2]] * 4
    assert len(made) == 1


@pytest.mark.parametrize("kept_bytes", [0, 10, 150])
def test_a_damaged_file_is_made_again(folder, kept_bytes):
    cached("numbers", 1, lambda: {"numbers": np.arange(3)}, quick=True)
    (file,) = folder.glob("*.npz")
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert list(cached("numbers", 1, lambda: {"numbers": np.arange(2)}, quick=True)["numbers"]) == [0, 1]
