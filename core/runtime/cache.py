"""Keep what is slow to make, such as rendered lexicons and compiled kernels, between runs."""

import contextlib
import hashlib
import logging
import os
import threading
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

if TYPE_CHECKING:
    import numpy as np

log = logging.getLogger(__name__)

CACHE_VARIABLE = "NEWSSPOT_CACHE"
type Arrays = dict[str, np.ndarray]

_QUIET_SECONDS = 120  # after one process has said that it is preparing, in which the others of a run do not
# Each is taken by the first thread that has the message to give, and is never released.
_said_preparing, _said_unwritable = threading.Lock(), threading.Lock()


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("newsspot"))


def cached(what: str, depends_on: object, make: Callable[[], Arrays], quick: bool = False) -> Arrays:
    """The arrays kept for `depends_on`, which are made if missing. A cache that cannot be used only costs time.

    The user is told of the wait, unless it is `quick`.
    """
    path = cache_folder() / f"{hashlib.sha256(repr((what, depends_on)).encode()).hexdigest()[:24]}.npz"
    if (kept := _load(path)) is not None:
        return kept
    if not quick:
        say_preparing()
    from filelock import FileLock

    with contextlib.ExitStack() as held:
        try:
            held.enter_context(FileLock(path.with_suffix(".lock")))  # channels that start together make it once
        except OSError as error:
            warn_unwritable(path.parent, error.strerror)
            return make()
        if (kept := _load(path)) is not None:
            return kept
        log.debug("making %s", what)
        arrays = make()
        _save(path, arrays)
        return arrays


def say_preparing() -> None:
    """One line explains all the waits of a first run, whichever of its threads and processes they are in."""
    if not _said_preparing.acquire(blocking=False):
        return
    marker = cache_folder() / "preparing"
    with contextlib.suppress(OSError):
        if marker.exists() and 0 <= time.time() - marker.stat().st_mtime < _QUIET_SECONDS:
            return
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    log.info("preparing for first use, which may take a minute; later runs start at once")


def warn_unwritable(folder: Path, cause: str | None) -> None:
    if _said_unwritable.acquire(blocking=False):
        log.warning("%s: %s; set %s to a folder that can be written", folder, cause, CACHE_VARIABLE)


def _load(path: Path) -> Arrays | None:
    import numpy as np

    # Opened here, as numpy leaves a damaged file open.
    with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
        return dict(np.load(file))
    return None


def _save(path: Path, arrays: Arrays) -> None:
    """A reader sees the whole file or none."""
    import numpy as np

    unfinished = path.with_suffix(".part.npz")
    try:
        np.savez(unfinished, allow_pickle=False, **arrays)
        unfinished.replace(path)
    except OSError as error:
        warn_unwritable(path.parent, error.strerror)
        with contextlib.suppress(OSError):
            unfinished.unlink()
