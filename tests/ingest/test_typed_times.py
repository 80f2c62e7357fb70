import contextlib
from datetime import UTC, date, datetime, timedelta
from math import inf
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot import UsageError
from newsspot.core.times import moment_in, period_in, seconds_in

INDIA, LONDON, DUBLIN = ZoneInfo("Asia/Kolkata"), ZoneInfo("Europe/London"), ZoneInfo("Europe/Dublin")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2027-01-03 18:00", INDIA, "2027-01-03 12:30"),
        ("2027-01-03 18:00 IST", INDIA, "2027-01-03 12:30"),
        ("2027-07-03 18:00:00 IST", DUBLIN, "2027-07-03 17:00"),
        ("2027-01-03T18:00Z", INDIA, "2027-01-03 18:00"),
        ("2027-01-03T18:00:00.250+05:30", UTC, "2027-01-03 12:30:00.250"),
        ("20270103T180000Z", INDIA, "2027-01-03 18:00"),
        ("2027-01-03 18:00 +04", UTC, "2027-01-03 14:00"),
        ("2027-01-03 18:00 UTC-5", UTC, "2027-01-03 23:00"),
        ("2027-01-03 18:00 CET", INDIA, "2027-01-03 17:00"),
        ("2027-01-03 18:00 Asia/Kolkata", UTC, "2027-01-03 12:30"),
        ("2026-10-25 01:30 BST", LONDON, "2026-10-25 00:30"),
        ("2026-10-25 01:30 GMT", LONDON, "2026-10-25 01:30"),
        ("3 Jan 2027 6pm", UTC, "2027-01-03 18:00"),
        ("Sunday, January 3rd, 2027 at 12:15 am", UTC, "2027-01-03 00:15"),
        ("25/12/2026", UTC, "2026-12-25 00:00"),
        ("2026-12", UTC, "2026-12-01 00:00"),
        (datetime(2027, 1, 3, 18), INDIA, "2027-01-03 12:30"),
        (date(2027, 1, 3), INDIA, "2027-01-02 18:30"),
    ],
)
def test_times_are_read(text, zone, expected):
    assert moment_in(text, zone) == at(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2027-01-03 18:00 IST", "does not name one time zone"),
        ("2027-01-03 18:00 CST", "does not name one time zone"),
        ("2027-13-01", "month must be"),
        ("2027-02-30", "day"),
        ("2027-01-03 25:00", "hour must be"),
        ("03 01 2027", "write the year first"),
        ("03/01/27", "write the year first"),
        ("2026-03-29 01:30", "went forward"),
        ("2026-10-25 01:30", r"came twice; add \+01:00 or \+00:00"),
        ("6M", "months or minutes"),
        ("2027", "not a time"),
        ("2026-12 18:00", "not a time"),
        ("soon", "not a time"),
        ("", "not a time"),
        ("9" * 50 + "d", "not a time"),
        (5, "not a time"),
    ],
)
def test_what_is_unclear_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        moment_in(text, LONDON)


def test_relative_times():
    now = datetime.now(INDIA)
    for text in ("2h", "2 hours ago", "1h60m"):
        assert abs(now - timedelta(hours=2) - moment_in(text, INDIA)) < timedelta(minutes=1)
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    assert moment_in("Yesterday 18:00", INDIA) == midnight - timedelta(hours=6)
    assert moment_in(f"{now - timedelta(3):%A}", INDIA) == midnight - timedelta(3)


def test_a_day_or_month_is_included_whole():
    def hours(since, until):
        start, end = period_in(since, until, LONDON)
        return (end - start) / 3600

    assert (hours("2027-01-03", "2027-01-03"), hours("2026-12", "2026-12")) == (24, 31 * 24)
    assert (hours("2026-10-25", date(2026, 10, 25)), hours("2026-03-29", "2026-03-29")) == (25, 23)
    assert hours("2027-01-03", "2027-01-03 06:00") == 6
    assert period_in(None, " ") == (-inf, inf)
    with pytest.raises(UsageError, match="ends before"):
        period_in("2027-01-05", "2027-01-03")


def test_lengths():
    lengths = {"500ms": 0.5, "90 minutes": 5400, "1h30m": 5400, "1w": 604_800, "2H": 7200, "6 Min": 360, "0": 0}
    assert {text: seconds_in(text) for text in lengths} == lengths
    for text in ("6M", "6 months", "1y", "5", "-1h", "1h and a bit", ""):
        with pytest.raises(UsageError):
            seconds_in(text)


@given(st.datetimes(datetime(1971, 1, 1), datetime(2100, 1, 1)), st.timezones())
def test_what_is_printed_is_read_back(moment, zone):
    moment = moment.replace(microsecond=0, tzinfo=UTC).astimezone(zone)
    assert moment_in(f"{moment:%Y-%m-%d %H:%M:%S %Z}", zone).timestamp() == moment.timestamp()


@given(st.lists(st.sampled_from([*"0123456789-:+/., TZhm٣²", "2027", "jan", "pm", "ago", "IST", "00"])).map("".join))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(UsageError):
        assert moment_in(text).tzinfo
    with contextlib.suppress(UsageError):
        assert seconds_in(text) >= 0
