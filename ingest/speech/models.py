"""Find a Whisper model by name or folder, and load it. Nothing is fetched unless speech was asked for."""

import importlib.util
import logging
import os
import tempfile
import threading
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...core.errors import UsageError
from ...core.runtime.cache import cache_folder
from ...core.runtime.networks import onnx_runtime

log = logging.getLogger(__name__)

SIZES = "tiny", "base", "small", "medium", "large-v3", "large-v3-turbo"
_WEIGHTS, _CONVERTED = "model.safetensors", "model.bin"
_FILES = [_WEIGHTS, _CONVERTED, "*config.json", "tokenizer.json", "vocabulary.*"]
_MOST_THREADS = 4
_loading = threading.Lock()


def require_extra() -> None:
    """Call it before any library of the extra is imported, since it turns off their telemetry."""
    onnx_runtime()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if not importlib.util.find_spec("faster_whisper"):
        raise UsageError("speech needs more libraries: install newsspot[speech]")


def check_model(name: str) -> Path:
    """The folder of the model in the form that runs. The first time, it is downloaded and converted."""
    require_extra()
    source = Path(name).expanduser()
    is_folder = name not in ("", *SIZES) and source.is_dir()
    if is_folder and (source / _CONVERTED).is_file():
        return _checked(source, name)
    if is_folder and (source / _WEIGHTS).is_file():
        identity = f"{source.resolve()} {(source / _WEIGHTS).stat().st_mtime_ns}"
    elif is_folder:
        raise UsageError(f"{name}: holds neither {_WEIGHTS} nor {_CONVERTED}, so it is not a Whisper model")
    else:
        identity = _repository(name)
    folder = cache_folder() / "speech" / sha256(identity.encode()).hexdigest()[:16]
    if folder.is_dir():
        return folder
    if not is_folder:
        source = _download(identity)
    if (source / _CONVERTED).is_file():
        return _checked(source, name)
    _convert(source, folder, name)
    return folder


def loaded(name: str) -> Any:
    """One copy serves all channels, a window at a time, so speech never takes more than half of the cores."""
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> Any:
    folder = check_model(name)
    from faster_whisper import WhisperModel

    logging.getLogger("faster_whisper").setLevel(logging.ERROR)
    threads = min(max((os.process_cpu_count() or 1) // 2, 1), _MOST_THREADS)
    try:
        return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
    except (RuntimeError, ValueError) as error:
        raise UsageError(f"{folder}: the speech model cannot be loaded ({error})") from None


def _repository(name: str) -> str:
    if name in SIZES:
        return f"openai/whisper-{name}"
    owner, slash, model = name.partition("/")
    if not slash or "/" in model or not owner[:1].isalnum() or not model or Path(owner).exists():
        raise UsageError(f"{name!r} is not a speech model: give a folder, OWNER/MODEL, or one of {', '.join(SIZES)}")
    return name


def _checked(folder: Path, name: str) -> Path:
    if not (folder / "tokenizer.json").is_file():  # faster-whisper would download one unasked
        raise UsageError(f"{name}: the speech model lacks its tokenizer.json")
    return folder


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    log.info("downloading the speech model %s from Hugging Face, once only", repository)
    try:
        return Path(snapshot_download(repository, allow_patterns=_FILES))
    except Exception as error:  # the hub's errors and those of its HTTP library have no common root
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(f"the speech model {repository} cannot be downloaded: {cause}") from None


def _convert(source: Path, folder: Path, name: str) -> None:
    from .conversion import convert

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch) / "model"
            convert(source, draft)
            draft.rename(folder)
    except (OSError, ValueError) as error:
        if not folder.is_dir():  # or else another process got there first
            raise UsageError(f"{name}: the speech model cannot be prepared ({error})") from None
