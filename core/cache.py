"""Keep arrays that are slow to make, such as rendered lexicons, between runs."""

import contextlib
import functools
import hashlib
import logging
import os
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import platformdirs

log = logging.getLogger(__name__)

CACHE_VARIABLE = "NEWSSPOT_CACHE"
Arrays = dict[str, np.ndarray]


def cached(what: str, depends_on: object, make: Callable[[], Arrays], quick: bool = False) -> Arrays:
    """The arrays kept for `depends_on`, which are made if missing. A cache that cannot be used only costs time."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("newsspot"))
    path = folder / f"{hashlib.sha256(repr((what, depends_on)).encode()).hexdigest()[:24]}.npz"
    with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(path) as kept:
        return dict(kept)
    log.log(logging.DEBUG if quick else logging.INFO, "rendering %s, once only", what)
    arrays = make()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            np.savez(file, allow_pickle=False, **arrays)
        Path(file.name).replace(path)
    except OSError as error:
        _warn_once(folder, error.strerror)
    return arrays


@functools.cache
def _warn_once(folder: Path, cause: str | None) -> None:
    log.warning("%s: %s; set %s to a folder that can be written", folder, cause, CACHE_VARIABLE)
