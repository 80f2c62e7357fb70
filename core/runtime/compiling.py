"""Set up numba: where it keeps compiled kernels, and one line for the user while it compiles them.

A package that holds kernels imports this first, since a kernel chooses its cache's folder as it is defined.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from numba.core import config, event

from .cache import CACHE_VARIABLE, cache_folder, say_preparing, warn_unwritable

_PACKAGE = __name__.partition(".")[0]


class _Announcer(event.Listener):
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith(f"{_PACKAGE}."):
            say_preparing()

    def on_end(self, compiling: Any) -> None:
        pass


def _folder_for_kernels() -> str:
    """Without a folder that it can write, numba refuses to define a kernel at all."""
    folder = cache_folder() / "kernels"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        warn_unwritable(folder.parent, error.strerror)
        scratch = tempfile.mkdtemp(prefix="newsspot-kernels-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        return scratch
    return str(folder)


def _set_up() -> None:
    event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
    # By default numba keeps kernels beside their source.
    is_installed_read_only = not os.access(Path(__file__).parent, os.W_OK)
    if (os.environ.get(CACHE_VARIABLE) or is_installed_read_only) and "NUMBA_CACHE_DIR" not in os.environ:
        config.CACHE_DIR = _folder_for_kernels()  # type: ignore[attr-defined]


_set_up()
