"""The kernels check no bounds, so each is held to a plain reference at awkward sizes."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.detect.colour import _colour_edges
from newsspot.detect.skew import skew_of
from newsspot.detect.sliding import best_shift, fields_aligned, slid
from newsspot.detect.spines import lines_in
from newsspot.detect.strips import resized
from newsspot.detect.tracking.strokes import power, strokes

seeds, widths = st.integers(0, 10**6), st.integers(1, 20) | st.integers(1, 300)


def texture(seed, width, rows=32):
    return cv2.blur(np.random.default_rng(seed).integers(0, 256, (rows, width), np.uint8), (3, 3))


def plain_power(detail, window=13):
    return cv2.blur(np.square(detail).mean(0, keepdims=True), (window, 1))[0]


@given(seeds, widths, st.sampled_from([3, 13, 33]))
def test_strokes_and_power_agree_with_opencv(seed, width, window):
    strip = texture(seed, width)[:, ::-1]
    middle = strip[3:-3].astype(np.float32)
    detail = cv2.blur(middle, (3, 3)) - cv2.blur(middle, (15, 1))
    detail /= np.sqrt(np.sort(plain_power(detail))[width * 3 // 4] + 9)
    np.testing.assert_allclose(strokes(strip), detail, atol=1e-4)
    np.testing.assert_allclose(power(detail, window), plain_power(detail, window), atol=1e-4)
    np.testing.assert_allclose(power(detail, less=detail / 4), plain_power(detail * 0.75), atol=1e-4)


@given(seeds, st.integers(30, 300), st.integers(-20, 20))
def test_sliding_by_whole_pixels_changes_no_value(seed, width, step):
    picture = texture(seed, width)
    np.testing.assert_array_equal(slid(picture, step), picture[:, np.clip(np.arange(width) - step, 0, width - 1)])


@given(seeds, st.integers(6, 250), st.sampled_from([-1, 1]), st.sampled_from([None, 0.9, 1.15]))
def test_a_shift_is_measured_to_a_fraction_of_a_pixel(seed, whole, sign, guess):
    tape, shift, part = texture(seed, 1100), sign * (whole + 0.25), slice(20, 480)
    before, after = (strokes(one[:, 300:800]) for one in (tape, slid(tape, -shift)))
    assert best_shift(before, after, part, guess and guess * shift) == pytest.approx(shift, abs=0.15)
    assert best_shift(before, after, part, -shift) is None
    assert best_shift(before, before, part) is None
    assert best_shift(before, strokes(texture(seed + 1, 500)), part) is None


@given(seeds, st.integers(-7, 7), st.integers(6, 33))
def test_fields_are_brought_into_line(seed, step, rows):
    picture = np.repeat(texture(seed, 200, 1), rows, 0)
    combed = picture.copy()
    combed[1::2] = np.roll(picture[1::2], step, 1)
    np.testing.assert_allclose(fields_aligned(combed, 8)[:, 12:-12].astype(int), picture[:, 12:-12], atol=4)


@given(seeds, widths, st.integers(1, 20))
def test_colour_edges_agree_with_opencv(seed, width, rows):
    picture = texture(seed, 2 * width, 2 * rows) // 2
    chroma = np.dstack([texture(seed + plane, width, rows) // 2 for plane in (1, 2)])
    colour = cv2.morphologyEx(chroma, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max(2)
    grey = cv2.morphologyEx(picture[::2, ::2].copy(), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    np.testing.assert_array_equal(_colour_edges(picture, chroma, rows, width), (colour > 24) & (grey < 50))


@given(seeds, st.integers(2, 300), st.integers(33, 200))
def test_a_strip_is_shrunk_as_opencv_averages_areas(seed, width, rows):
    picture = texture(seed, width, rows)
    strip = resized(picture)
    expected = cv2.resize(picture, strip.shape[::-1], interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(strip.astype(int), expected, atol=1)


def test_touching_spines_are_told_apart_by_their_reach():
    maps = np.zeros((3, 32, 48), np.float32)
    maps[0] = -5
    maps[0, 10, 2:30] = maps[0, 25, 0:2] = 3
    maps[1:, 10, 20:30] = np.log(2.5)
    assert lines_in(maps) == pytest.approx(np.array([[8, 13, 80, 29, 3], [80, 1, 120, 41, 3]]), abs=1e-4)


@given(seeds, st.integers(1, 60), st.integers(1, 60), st.floats(-3, 3), st.sampled_from([0.1, 100]))
def test_any_maps_give_lines_within_the_frames_width(seed, rows, columns, bias, spread):
    maps = np.random.default_rng(seed).normal(bias, spread, (3, rows, columns)).astype(np.float32)
    left, top, right, bottom, _ = lines_in(maps).T
    assert ((left >= 0) & (left < right) & (right <= 4 * columns) & (top <= bottom)).all()


@pytest.mark.parametrize(("size", "angle"), [((800, 800), 10), ((800, 800), -10), ((1600, 400), 3.2), ((300, 900), 0)])
def test_skew_is_measured(size, angle):
    page = np.random.default_rng(0).choice(np.array([0, 255], np.uint8), size[::-1])
    page[np.arange(size[1]) % 40 > 15] = 255
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), -angle, 1)
    assert skew_of(cv2.warpAffine(page, turn, size, borderValue=255)) == pytest.approx(angle, abs=0.21)
