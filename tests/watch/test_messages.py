import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.alert.rules import Orders, Rule, Tuning
from newsspot.app.kafka.messages import decoded, encoded, packed, packed_orders, unpacked, unpacked_orders
from newsspot.app.worker import Report, Worker
from newsspot.core.errors import MessageError
from newsspot.core.live import Frame, Outage
from newsspot.core.records import Sample, Span

ORDERS = Orders(
    (Rule("z", "zorblatt"),), {"one": Tuning(("en",), ("Zorblatt",), muted_regions=((0.0, 0.0, 0.1, 0.1),))}
)


def frame(picture):
    return Frame("one", 1e9, 3, 1e9 + 2, Sample(2.0, picture, True))


def test_the_noisiest_4k_frame_fits_the_default_limit_and_keeps_its_size():
    value = packed(frame(np.random.default_rng(0).integers(0, 255, (2160, 3840), np.uint8)))
    assert len(value) < 1_000_000
    assert unpacked(value).sample.picture.shape == (2160, 3840)


def test_messages_come_back_as_they_went(footage):
    outage = Outage("एक", Span(1.0, 2.0), "gone")
    assert unpacked(packed(outage)) == outage
    assert unpacked_orders(packed_orders(ORDERS)) == ORDERS
    (report,) = Worker("one", ORDERS).take(unpacked(packed(frame(footage.frame(2)[:, :, 1].copy()))), ORDERS)
    assert report.candidates
    assert report.is_sound
    assert decoded(encoded(report), Report) == report


@given(st.integers(0, 2000), st.binary(max_size=8), st.integers(0, 8))
def test_a_damaged_frame_is_read_or_refused(at, junk, dropped):
    value = packed(frame(np.arange(4096, dtype=np.uint8).reshape(64, 64)))
    at %= len(value)
    try:
        message = unpacked(value[:at] + junk + value[at + dropped :])
    except MessageError:
        return
    assert message.sample.picture.ndim == 2


@pytest.mark.parametrize("value", [None, b"", b"\x02\x80", b"\x01\x80", b"\x01" + b"\x91" * 100_000])
def test_other_formats_are_refused(value):
    with pytest.raises(MessageError):
        unpacked(value)
