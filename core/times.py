"""Times and lengths of time, as people type and read them."""

import re
from datetime import UTC, datetime, tzinfo

from .errors import UsageError

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = r"(\d+(?:\.\d+)?)\s*([smhdw])(?:ec|in|r|our|ay|eek|econd|inute)?s?\s*"


def seconds_in(text: str) -> float:
    """A length of time such as 90s, 10m, 1h30m or 7 days."""
    text = text.strip().lower()
    if text != "0" and not re.fullmatch(f"(?:{_PART})+", text):
        raise UsageError(f"{text!r} is not a length of time; write one such as 90s, 10m, 2h or 7d")
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))


def moment_in(text: str, zone: tzinfo | None = None) -> datetime:
    """A time such as 2027-01-03T18:00Z, yesterday 18:00, or 2h for two hours ago. `zone` defaults to the local."""
    import dateparser

    date = re.search(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-]\d\d", text)
    if date and int(date[1]) != int(date[2]) and max(int(date[1]), int(date[2])) <= 12:
        raise UsageError(f"{text!r} could be day first or month first; write the year first, as in 2027-01-03")
    settings = {"RETURN_AS_TIMEZONE_AWARE": True, "PREFER_DATES_FROM": "past", "TIMEZONE": str(zone or "local")}
    whole_day = " 00:00" if text.strip().lower() in ("today", "yesterday") else ""
    usable = len(text) < 100 and not text.strip().isdigit()
    moment = dateparser.parse(text + whole_day, languages=["en"], settings=settings) if usable else None
    if moment is None:
        raise UsageError(f"{text[:100]!r} is not a time; write one such as '2027-01-03 18:00', yesterday or 2h")
    return moment


def zone_named(name: str | None) -> tzinfo | None:
    """None stands for the local zone."""
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise UsageError(f"{name[:60]!r} is not a time zone; write one such as UTC or Asia/Kolkata") from None


def utc(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
