"""Times and lengths of time, as people type and read them. Each is read rightly, or refused with the reason."""

import calendar
import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from math import inf

from .errors import UsageError

type Moment = str | datetime | date

_LONGEST_TEXT = 100
_YEARS = range(1900, 3000)
_UNITS = {
    0.001: "ms msec msecs millisecond milliseconds",
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86_400: "d day days",
    604_800: "w wk wks week weeks",
}
_SECONDS_IN_UNIT = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}
_AMOUNT = r"(\d+(?:\.\d+)?)\s*([A-Za-z]+)\s*"

# Abbreviations that stand for one offset wherever they are used, in hours. IST, CST, BST and PST are not among them.
_OFFSETS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "WAT": 1,
    "SAST": 2, "EAT": 3, "PKT": 5, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12,
    "NZDT": 13, "EST": -5, "EDT": -4, "MDT": -6, "PDT": -7,
}  # fmt: skip
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?", re.IGNORECASE)
_CLOCK = re.compile(
    r"""(?:^|[\s,]+(?:at\s+)?|(?<=\d)T)
    (?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?=\s*[ap]m\b))
    \s*(?P<half>[ap]m\b)?\s*(?P<zone>[A-Z+-][\w/:+-]*)?$""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)?(?=$|[Z+-])", re.ASCII)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DAYS_FROM_TODAY = {"": 0, "today": 0, "yesterday": -1, "tomorrow": 1}


def seconds_in(text: str) -> float:
    """A length of time such as 90s, 10m, 1h30m or 7 days."""
    text = text.strip()
    if text == "0":
        return 0.0
    amounts = re.findall(_AMOUNT, text) if _is_amount(text) else []
    units = [unit for _, unit in amounts]
    if "M" in units:
        raise UsageError(f"in {text!r}, M could be months or minutes; write days, as in 180d, or minutes, as in 6m")
    if any(unit.lower().startswith(("mo", "y")) for unit in units):
        raise UsageError(f"in {text!r}, months and years have no fixed length; write days, as in 180d")
    if not units or any(unit.lower() not in _SECONDS_IN_UNIT for unit in units):
        raise UsageError(f"{text[:_LONGEST_TEXT]!r} is not a length of time; write one such as 90s, 10m, 2h or 7d")
    return sum(float(number) * _SECONDS_IN_UNIT[unit.lower()] for number, unit in amounts)


def _is_amount(text: str) -> bool:
    return len(text) <= _LONGEST_TEXT and re.fullmatch(f"(?:{_AMOUNT})+", text) is not None


def moment_in(text: Moment, zone: tzinfo | None = None) -> datetime:
    """A time such as 2027-01-03T18:00Z, yesterday 18:00, or 2h for two hours ago.

    A day or a month stands for its beginning. `zone` defaults to the local one.
    """
    return _first_and_last(text, zone)[0]


def period_in(since: Moment | None, until: Moment | None, zone: tzinfo | None = None) -> tuple[float, float]:
    """Two Unix times, infinite where nothing is given. A day or a month as `until` is included whole."""
    start = _first_and_last(since, zone)[0].timestamp() if since and str(since).strip() else -inf
    end = _first_and_last(until, zone)[1].timestamp() if until and str(until).strip() else inf
    if start > end:
        raise UsageError("the period ends before it begins")
    return start, end


def _first_and_last(moment: Moment, zone: tzinfo | None) -> tuple[datetime, datetime]:
    if isinstance(moment, datetime):
        instant = moment if moment.tzinfo else _in_zone(moment, zone)
        return instant, instant
    if isinstance(moment, date):
        return _whole_days(moment, moment, zone)
    if not isinstance(moment, str):
        raise UsageError(f"{moment!r} is not a time; give a datetime, a date or a string")
    if len(moment) > _LONGEST_TEXT:
        raise _not_a_time(moment)
    try:
        return _read(" ".join(moment.split()), zone)
    except (ValueError, OverflowError) as error:
        raise UsageError(f"{moment!r} is not a time: {error}") from None


def _read(text: str, zone: tzinfo | None) -> tuple[datetime, datetime]:
    now = datetime.now(UTC).astimezone(zone)
    text = _COMPACT.sub(lambda found: "{}-{}-{}T{}:{}:{}".format(*found.groups("00")), text)
    if text.lower() == "now":
        return now, now
    if clock_time := _CLOCK.search(text):
        first, last = _days_in(text[: clock_time.start()], now.date(), text)
        if first != last:
            raise _not_a_time(text)
        instant = _placed(datetime.combine(first, _time_of_day(clock_time)), clock_time["zone"], zone)
        return instant, instant
    length = re.sub(r"(?i) ago$", "", text)
    names_month = any(_place_in(_MONTHS, word) is not None for word in re.findall(r"[a-z]+", text.lower()))
    if _is_amount(length) and not names_month:
        instant = (now.astimezone(UTC) - timedelta(seconds=seconds_in(length))).astimezone(zone)
        return instant, instant
    if not text:
        raise _not_a_time(text)
    first, last = _days_in(text, now.date(), text)
    return _whole_days(first, last, zone)


def _time_of_day(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("an hour before am or pm must be in 1..12")
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    microseconds = int((found["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), microseconds)


def _days_in(text: str, today: date, whole_text: str) -> tuple[date, date]:
    """The first and the last day of the day or month that is named."""
    text = text.strip().lower()
    if text in _DAYS_FROM_TODAY:
        day = today + timedelta(_DAYS_FROM_TODAY[text])
        return day, day
    weekday = _place_in(_WEEKDAYS, text.removeprefix("last "))
    if weekday is not None:
        days_back = (today.weekday() - weekday) % 7 or (7 if text.startswith("last ") else 0)
        return today - timedelta(days_back), today - timedelta(days_back)
    year, month, day_of_month = _year_month_day(text, today, whole_text)
    if year not in _YEARS:
        raise ValueError(f"the year must be in {_YEARS[0]}..{_YEARS[-1]}")
    if day_of_month is None:
        first = date(year, month, 1)
        return first, first.replace(day=calendar.monthrange(year, month)[1])
    return date(year, month, day_of_month), date(year, month, day_of_month)


def _year_month_day(text: str, today: date, whole_text: str) -> tuple[int, int, int | None]:
    if found := re.fullmatch(r"(\d{4})[-/. ](\d\d?)(?:[-/. ](\d\d?))?", text):
        return int(found[1]), int(found[2]), int(found[3]) if found[3] else None
    if found := re.fullmatch(r"(\d\d?)[-/. ](\d\d?)[-/. ](\d{4}|\d\d)", text):
        smaller, larger = sorted((int(found[1]), int(found[2])))
        if len(found[3]) == 2 or smaller < larger <= 12:
            raise UsageError(f"{whole_text!r} could be read in several orders; write the year first, as in 2027-01-03")
        return int(found[3]), smaller, larger

    words = [word for word in re.split(r"[\s,./-]+", text) if word and _place_in(_WEEKDAYS, word) is None]
    months = [place + 1 for word in words if (place := _place_in(_MONTHS, word)) is not None]
    years = [int(word) for word in words if re.fullmatch(r"\d{4}", word)]
    days = [int(word.rstrip("stndrh")) for word in words if re.fullmatch(r"\d\d?(st|nd|rd|th)?", word)]
    if len(months) != 1 or len(years) > 1 or len(days) > 1 or len(months + years + days) != len(words):
        raise _not_a_time(whole_text)
    day = days[0] if days else None
    is_yet_to_come = (months[0], day or 1) > (today.month, today.day)
    latest_year = today.year - 1 if is_yet_to_come else today.year
    return years[0] if years else latest_year, months[0], day


def _place_in(names: str, word: str) -> int | None:
    """Of the name that a word of three letters or more begins."""
    return next((place for place, name in enumerate(names.split()) if len(word) >= 3 and name.startswith(word)), None)


def _whole_days(first: date, last: date, zone: tzinfo | None) -> tuple[datetime, datetime]:
    def midnight(day: date) -> datetime:
        return datetime.combine(day, time(), zone).astimezone(UTC).astimezone(zone)

    return midnight(first), midnight(last + timedelta(1))


def instants_at(wall: datetime, zone: tzinfo | None) -> list[datetime]:
    """When the clocks of a zone show a time: never if they skip it, and twice if they are put back over it."""
    instants = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    local = [instant.astimezone(zone) for instant in sorted(instants)]
    return [instant for instant in local if instant.replace(tzinfo=None) == wall]


def _in_zone(wall: datetime, zone: tzinfo | None) -> datetime:
    instants = instants_at(wall, zone)
    if not instants:
        raise UsageError(f"the clocks went forward over {wall:%Y-%m-%d %H:%M}, so there is no such time")
    if len(instants) > 1:
        offsets = " or ".join(f"{instant:%:z}" for instant in instants)
        raise UsageError(f"the clocks went back, so {wall:%Y-%m-%d %H:%M} came twice; add {offsets}")
    return instants[0]


def _placed(wall: datetime, typed_zone: str | None, zone: tzinfo | None) -> datetime:
    if not typed_zone:
        return _in_zone(wall, zone)
    if "/" in typed_zone:
        return _in_zone(wall, zone_named(typed_zone))
    if found := _OFFSET.fullmatch(typed_zone):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        if offset > timedelta(hours=14):
            raise ValueError("an offset from UTC is 14 hours at most")
        return wall.replace(tzinfo=timezone(-offset if found[1] == "-" else offset))
    abbreviation = typed_zone.upper()
    for day in (wall, datetime(wall.year, 1, 15), datetime(wall.year, 7, 15)):  # winter and summer time
        for instant in instants_at(day, zone):
            if instant.tzname() == abbreviation:
                return wall.replace(tzinfo=timezone(instant.utcoffset() or timedelta()))
    if abbreviation not in _OFFSETS:
        raise UsageError(f"{typed_zone!r} does not name one time zone; write an offset such as +05:30, or set the zone")
    return wall.replace(tzinfo=timezone(timedelta(hours=_OFFSETS[abbreviation])))


def _not_a_time(text: str) -> UsageError:
    return UsageError(f"{text[:_LONGEST_TEXT]!r} is not a time; write one such as '2027-01-03 18:00', yesterday or 2h")


def zone_named(name: str | tzinfo | None) -> tzinfo | None:
    """None stands for the local zone."""
    if not isinstance(name, str):
        return name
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
