"""Fetch the fonts and word lists that training text is made from. Needs Debian's apt, npm and tesseract-ocr."""

import shutil
import subprocess
import tarfile
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fontTools.ttLib import TTFont

HERE = Path(__file__).parent


def listed(kind: str) -> list[str]:
    lines = (HERE / "sources.txt").read_text(encoding="utf-8").splitlines()
    return [name for line in lines if line.startswith(kind + ":") for name in line.split()[1:]]


def _run(*command: str | Path, folder: str) -> None:
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def _unpack_debian(package: str, scratch: str) -> None:
    _run("apt-get", "download", package, folder=scratch)
    _run("dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), ".", folder=scratch)


def _fetch_fonts(package: str, folder: Path) -> None:
    target = folder / package.rpartition("/")[2]
    if target.exists():
        return
    with tempfile.TemporaryDirectory() as scratch:
        if package.startswith("@"):
            _run("npm", "pack", package, folder=scratch)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
        else:
            _unpack_debian(package, scratch)
        for web_font in Path(scratch).rglob("*-arabic-*.woff"):
            font = TTFont(web_font)
            font.flavor = None
            font.save(web_font.with_suffix(".ttf"))
        kept = Path(scratch, "kept")
        kept.mkdir()
        for path in list(Path(scratch).rglob("*.[to]t[fc]")):
            if not path.is_symlink():
                path.replace(kept / path.name)
        shutil.move(kept, target)


def fetch_words(language: str, folder: Path) -> Path:
    """The word list inside a Tesseract language pack, for languages that wordfreq lacks."""
    target = folder / f"{language}.txt"
    if target.exists():
        return target
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        _unpack_debian(f"tesseract-ocr-{language}", scratch)
        _run("combine_tessdata", "-u", next(Path(scratch).rglob("*.traineddata")), "x.", folder=scratch)
        _run("dawg2wordlist", "x.lstm-unicharset", "x.lstm-word-dawg", "words", folder=scratch)
        shutil.move(Path(scratch, "words"), target)
    return target


def fetch(work: Path) -> None:
    (work / "fonts").mkdir(parents=True, exist_ok=True)
    packages = [f"fonts-{name}" for name in listed("debian")]
    packages += [f"@expo-google-fonts/{name}" for name in listed("google")] + listed("npm")
    with ThreadPoolExecutor(6) as pool:
        jobs: dict[str, Future[Any]] = {name: pool.submit(_fetch_fonts, name, work / "fonts") for name in packages}
        jobs |= {name: pool.submit(fetch_words, name, work / "words") for name in listed("words")}
    failed = [name for name, job in jobs.items() if job.exception()]
    if failed:
        raise SystemExit(f"could not fetch: {' '.join(failed)}")
