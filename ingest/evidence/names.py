"""The channel, start and title that a recorder has put in a file's name."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import PurePath

from ...core.errors import UsageError

_STAMP = re.compile(
    r"""(?<!\d)(?P<Y>(?:19|20)\d\d)(?P<date_sign>[-._ ]?)(?P<m>\d\d)(?P=date_sign)(?P<d>\d\d)
    (?P<joint>T|[-._ ,]{1,3}(?:at\ )?|)
    (?P<H>\d\d|\d(?=[:.]))(?P<time_sign>[-:._h：]?)(?P<M>\d\d)
    (?:(?:(?P=time_sign)|m)(?P<S>\d\d)(?:[.,]\d{1,6}(?=[Z+-]))?s?)?(?!\d|x\d|[pi]\b)
    (?:\s?(?P<p>[AP]M)(?![a-z]))?
    (?:[ _]?(?P<z>Z|UTC|GMT|(?:UTC|GMT)?[+-][01]\d[:_-]?(?:00|30|45))(?![A-Za-z\d+]))?""",
    re.VERBOSE,
)
_INTERNET_ARCHIVE = re.compile(r"(?P<channel>[A-Z0-9]{2,})_\d{8}_\d{6}_\w*[A-Za-z].*")
_FRAME_OF_SHOW = re.compile(r"[-_](0\d{5})$")  # a still from the Internet Archive, so many seconds in
_MYTHTV = re.compile(r"\d{4,}_\d{14}")
_TVHEADEND = re.compile(r"(?P<channel>(?:[Aa]l-|\w-)?[^-]+)-(?P<title>.+)\.\d{4}-\d\d-\d\d\.\d\d-\d\d(?:-\d+)?")
_VIDEO_ID = re.compile(r"[ -]\[[\w-]{6,20}\]$")  # yt-dlp adds it
_UNFINISHED = re.compile(r"\.(part|partial|tmp|crdownload|download)$", re.IGNORECASE)
_NO_CHANNEL = re.compile(r"(?i)vid|img|mov|pxl|rec|out|output|video|capture|(screen ?)?(recording|shot)|")
_SEPARATORS = " _-.,"

_FIELDS = {
    "{channel}": r"(?P<channel>[^/]+?)", "{title}": r"(?P<title>[^/]+?)", "*": r"[^/]*?", "%%": "%",
    "%Y": r"(?P<Y>\d{4})", "%y": r"(?P<y>\d\d)", "%m": r"(?P<m>\d\d?)", "%b": r"(?P<b>[A-Za-z]{3})",
    "%d": r"(?P<d>\d\d?)", "%H": r"(?P<H>\d\d?)", "%M": r"(?P<M>\d\d)", "%S": r"(?P<S>\d\d)",
    "%p": r"(?P<p>[AaPp][Mm])", "%z": r"(?P<z>Z|[+-]\d\d:?\d\d)", "%s": r"(?P<s>\d{9,10})",
}  # fmt: skip
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOST_WILDCARDS = 2


@dataclass(frozen=True)
class Named:
    channel: str | None = None
    start: datetime | None = None
    """It has no zone unless the name, or its kind, tells one."""
    title: str | None = None


def stem_of(name: str) -> str:
    """Without the suffix, and without the one more that an unfinished download has."""
    return PurePath(_UNFINISHED.sub("", name)).stem


def read_name(stem: str) -> Named:
    """Nothing is taken from a name without a date and a time of day, with the year first."""
    found = _STAMP.search(stem)
    start = _start_in(found.groupdict(), _zone_in(found, stem)) if found else None
    if not found or not start:
        return Named()
    if layout := _TVHEADEND.fullmatch(stem):
        return Named(_tidied(layout["channel"]), start, _tidied(layout["title"]))
    before, after = stem[: found.start()], stem[found.end() :]
    if _INTERNET_ARCHIVE.fullmatch(stem) and (frame := _FRAME_OF_SHOW.search(after)):
        start, after = start + timedelta(seconds=int(frame[1])), after[: frame.start()]
    if _VIDEO_ID.search(after):
        before, after = before.rstrip().removesuffix(" live"), _VIDEO_ID.sub("", after)
    if not before.strip(_SEPARATORS):
        before, _, after = after.strip(_SEPARATORS).partition(" - ")
    elif " - " in before.strip(_SEPARATORS) and not after.strip(_SEPARATORS):
        before, _, after = before.partition(" - ")
    channel, title = before.strip(_SEPARATORS), _tidied(after)
    is_title = title and any(letter.isalpha() for letter in title)
    return Named(None if _NO_CHANNEL.fullmatch(channel) else channel, start, title if is_title else None)


def _zone_in(found: re.Match[str], stem: str) -> tzinfo | None:
    # Outside an ISO 8601 stamp, 0600-0700 is more likely a period than a time with its offset.
    if found["z"] and (found["joint"] == "T" or not found["z"].startswith("-")):
        return _zone_written(found["z"])
    archived = _INTERNET_ARCHIVE.fullmatch(stem)
    is_in_utc = _MYTHTV.fullmatch(stem) or (archived and not _NO_CHANNEL.fullmatch(archived["channel"]))
    return UTC if is_in_utc else None


def _zone_written(text: str) -> tzinfo:
    digits = re.sub(r"\D", "", text) or "0000"
    offset = timedelta(hours=int(digits[:2]) % 24, minutes=int(digits[2:]) % 60)
    return timezone(-offset if text.removeprefix("UTC").removeprefix("GMT").startswith("-") else offset)


def _start_in(fields: dict[str, str | None], zone: tzinfo | None) -> datetime | None:
    """None where the fields, named by their strftime letters, make no real time."""
    given = {name: text for name, text in fields.items() if text}
    try:
        if "s" in given:
            return datetime.fromtimestamp(int(given["s"]), UTC)
        year = int(given["Y"]) if "Y" in given else 2000 + int(given["y"])
        month = int(given["m"]) if "m" in given else _MONTHS.index(given["b"].lower()) + 1
        hour = int(given["H"])
        if "p" in given and hour <= 12:
            hour = hour % 12 + (12 if given["p"].upper() == "PM" else 0)
        start = datetime(year, month, int(given["d"]), hour, int(given.get("M", 0)), int(given.get("S", 0)), 0, zone)
    except KeyError, ValueError:
        return None
    return start if 1950 <= year < 2100 else None


def _tidied(text: str) -> str | None:
    return " ".join(text.replace("_", " ").strip(_SEPARATORS).split()) or None


class NamePattern:
    """A user's own layout, such as `{channel}/%d.%m.%Y %H%M {title}`. It fits the end of a path, less its suffix."""

    def __init__(self, text: str) -> None:
        parts = re.findall(r"\{\w*\}|%.?|.", text, re.DOTALL)
        for part in parts:
            if part[0] in "{%" and part != "{" and part not in _FIELDS:
                raise UsageError(f"the pattern has {part}, which is not one of {' '.join(_FIELDS)}")
            if part in _FIELDS and part != "%%" and parts.count(part) > (_MOST_WILDCARDS if part == "*" else 1):
                raise UsageError(f"the pattern has {part} too often")
        fields = set(parts) & set(_FIELDS) - {"*", "%%"}
        is_whole_time = "%s" in fields or all(fields & one for one in ({"%Y", "%y"}, {"%m", "%b"}, {"%d"}, {"%H"}))
        if not fields or (fields - {"{channel}", "{title}"} and not is_whole_time):
            raise UsageError("a pattern needs {channel}, {title}, or a whole time such as %Y-%m-%d %H%M")
        self._depth = parts.count("/") + 1
        self._expression = re.compile("".join(_FIELDS.get(part) or re.escape(part) for part in parts), re.ASCII)

    def read(self, path: PurePath) -> Named | None:
        """None if it does not fit."""
        for name in (stem_of(path.name), path.name):
            if found := self._expression.fullmatch("/".join([*path.parts[:-1], name][-self._depth :])):
                fields = found.groupdict()
                start = _start_in(fields, _zone_written(found["z"]) if fields.get("z") else None)
                return Named(fields.get("channel"), start, _tidied(fields.get("title") or ""))
        return None
