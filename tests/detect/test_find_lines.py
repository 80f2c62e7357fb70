"""Lines that are hard to find: huge, vertical, spread out, coloured, or very many."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsspot.core.records.samples import Box, Sample
from newsspot.detect.colour import with_colour_contrast
from newsspot.detect.detector import in_blocks
from newsspot.detect.lines import LineFinder, find_lines
from newsspot.detect.pages import levelled, page_lines
from newsspot.detect.regions.proposer import cells_to_search, regions_of, text_logits
from newsspot.detect.strips import LINE_HEIGHT, cut, is_vertical, surround
from newsspot.detect.tracking.stills import passages_of_still
from newsspot.match.learned.reader import reader_for
from newsspot.match.render.fonts import FontStack, bundled_fonts
from newsspot.match.render.shaping import render

FONTS = FontStack(bundled_fonts(600))
WHITE, BLACK, NAVY, BLUE, RED, GREEN = (255,) * 3, (0,) * 3, (16, 32, 96), (20, 85, 210), (225, 30, 30), (0, 140, 40)


def plate(colour=NAVY, size=(960, 540)):
    return np.full((size[1], size[0], 3), colour, np.float32)


def write(frame, text, em, left, top, colour=WHITE):
    ink = render(text, FONTS, em).picture
    area = frame[top : top + len(ink), left : left + ink.shape[1]]
    area += (colour - area) * (ink[..., None] / 255)
    return Box(left, top, left + ink.shape[1], top + len(ink))


def write_downwards(frame, text, em, left, top, pitch=1.1):
    boxes = [write(frame, character, em, left, top + round(row * pitch * em)) for row, character in enumerate(text)]
    return boxes[0].union(boxes[-1])


def sample_of(frame, page=None):
    planes = cv2.cvtColor(frame.astype(np.uint8), cv2.COLOR_RGB2YCrCb)
    chroma = cv2.resize(planes[..., [2, 1]], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return Sample(0, planes[..., 0].copy(), page=page, chroma=chroma)


def is_near(box, true):
    thickness = min(true.height, true.width)
    along, across = (1, 0) if is_vertical(true) else (0, 1)
    misfit = np.abs(np.subtract(box, true)).reshape(2, 2).max(0)
    return misfit[along] < 0.6 * thickness and misfit[across] < 0.3 * thickness


@pytest.mark.parametrize(("text", "em"), [("Election", 150), ("STORM", 240), ("WAR", 370)])
def test_type_up_to_half_the_frames_height_is_one_line(text, em):
    frame = plate()
    true = [write(frame, text, em, 50, 70), write(frame, "Warning for the whole coast", 32, 200, 450)]
    lines = find_lines(sample_of(frame))
    assert len(lines) == 2
    assert all(map(is_near, lines, true, strict=True))


@pytest.mark.parametrize("gap", [0.5, 1, 1.3])
def test_chinese_characters_set_apart_are_one_line(gap):
    frame = plate()
    boxes = [write(frame, one, 32, 80 + round(32 * (1 + gap) * at), 440) for at, one in enumerate("全国天气预报")]
    [line] = find_lines(sample_of(frame))
    assert is_near(line, boxes[0].union(boxes[-1]))


@pytest.mark.parametrize(("em", "pitch"), [(22, 1.05), (36, 1.1), (48, 1.3)])
def test_a_vertical_line_is_cut_with_its_characters_upright(em, pitch):
    frame, text = plate(), "博物馆重新开放"
    true = write_downwards(frame, text, em, 800, 40, pitch)
    sample = sample_of(frame)
    [line] = find_lines(sample)
    assert is_near(line, true)
    strip = cut(sample, surround(line, sample.picture))
    scale = LINE_HEIGHT / surround(line, sample.picture).width
    places = []
    for character in text:
        likeness = cv2.matchTemplate(strip, render(character, FONTS, em * scale).picture, cv2.TM_CCOEFF_NORMED)
        assert likeness.max() > 0.6
        places.append(likeness.max(0).argmax())
    assert places == sorted(places)


@pytest.mark.parametrize("text", ["新しいルール", "サッカー日本代表", "川の水一トン"])
def test_the_long_vowel_of_vertical_japanese_is_turned_back(text):
    sample = vertical_japanese(text, 40)
    [line] = find_lines(sample)
    assert reader_for(("ja",)).read([cut(sample, surround(line, sample.picture))]).text == text


@pytest.mark.parametrize(("text", "em"), [("コーヒー値上げ", 28), ("ニューヨーク市", 40), ("十二月三日", 28)])
def test_a_vertical_line_of_light_characters_is_found(text, em):
    [line] = find_lines(vertical_japanese(text, em))
    assert line.height > len(text) * em


def vertical_japanese(text, em):
    frame = plate()
    for row, character in enumerate(text):
        ink = render(character, FONTS, em).picture
        ink = ink.T if character == "ー" else ink
        top, left = 70 + round(1.1 * em * row) - len(ink) // 2, 800 - ink.shape[1] // 2
        frame[top : top + len(ink), left : left + ink.shape[1]] += 0.6 * ink[..., None]
    return sample_of(frame)


def test_two_vertical_lines_side_by_side():
    frame = plate()
    true = [write_downwards(frame, "北京市博物馆", 32, 700, 40), write_downwards(frame, "新闻发布会", 32, 750, 40)]
    lines = sorted(find_lines(sample_of(frame)))
    assert len(lines) == 2
    assert all(map(is_near, lines, true, strict=True))


@pytest.mark.parametrize("rows", [["北京", "香港", "南京", "深圳"], ["24", "38", "60", "95"], ["LIVE", "9:41", "NEWS"]])
def test_a_list_is_not_taken_for_a_vertical_line(rows):
    frame = plate()
    for number, text in enumerate(rows):
        write(frame, text, 32, 700, 60 + 42 * number)
    assert [is_vertical(line) for line in find_lines(sample_of(frame))] == [False] * len(rows)


@pytest.mark.parametrize(("ground", "ink"), [(BLUE, RED), (RED, GREEN), ((250, 190, 60), (110, 220, 255))])
def test_text_that_differs_only_in_colour_is_found(ground, ink):
    frame = plate(ground)
    true = write(frame, "Rail strike begins", 32, 80, 440, ink)
    sample = sample_of(frame)
    before = sample.picture.copy()
    assert np.ptp(before) < 25
    contrasted = with_colour_contrast(sample)
    [line] = find_lines(contrasted)
    assert is_near(line, true)
    assert np.ptp(contrasted.picture) > 100
    np.testing.assert_array_equal(sample.picture, before)


@pytest.mark.parametrize(("ground", "ink"), [(RED, WHITE), (WHITE, RED), (NAVY, (255, 220, 0))])
def test_text_with_contrast_is_left_as_it_is(ground, ink):
    frame = plate(ground)
    frame[:300] = BLUE
    write(frame, "Rail strike begins", 32, 80, 440, ink)
    sample = sample_of(frame)
    assert with_colour_contrast(sample) is sample


def test_a_plates_margin_under_legible_letters_is_not_taken_for_ink(monkeypatch):
    grey, chroma = np.full((24, 120), 185, np.uint8), np.full((24, 120, 2), 128, np.uint8)
    chroma[:12] = 20, 170  # a yellow plate, over grey footage as bright as itself
    feet = np.s_[:5, np.arange(120) % 12 < 5]
    grey[feet], chroma[feet] = 10, 128
    monkeypatch.setattr("newsspot.detect.colour._coloured_areas", lambda *_: [Box(0, 0, 120, 24)])
    assert with_colour_contrast(Sample(0, grey, chroma=chroma)).picture is grey


def test_every_line_of_a_large_page_of_small_print_is_found():
    page = plate(WHITE, (3000, 2800))
    true = [
        write(page, f"Paragraph {row} of column {column}", 17, 60 + 480 * column, 50 + 27 * row, BLACK)
        for row in range(100)
        for column in range(6)
    ]
    lines = page_lines(sample_of(page, 1))
    assert len(lines) == len(true)
    assert all(any(is_near(line, one) for line in lines if abs(line.top - one.top) < 9) for one in true)


def test_a_turned_page_is_levelled_and_mapped_back():
    page = plate(WHITE, (900, 700))
    true = [write(page, "A line of print on a page that lies askew", 28, 170, 150 + 45 * n, BLACK) for n in range(8)]
    turn = cv2.getRotationMatrix2D((450, 350), 4, 1)
    _, lines, back = levelled(sample_of(cv2.warpAffine(page, turn, (900, 700), borderValue=WHITE), 1))[0]
    assert len(lines) == len(true)
    assert back @ [*lines[0][:2], 1] == pytest.approx(turn @ [*true[0][:2], 1], abs=6)


@given(st.integers(0, 10**6), st.integers(1, 260), st.integers(1, 260), st.integers(1, 12), st.booleans())
def test_any_picture_gives_lines_that_can_be_cut(seed, rows, columns, grain, interlaced):
    noise = np.random.default_rng(seed)
    coarse = noise.integers(0, 256, (-(-rows // grain), -(-columns // grain)), np.uint8)
    chroma = noise.integers(0, 256, (-(-rows // 2), -(-columns // 2), 2), np.uint8)
    sample = with_colour_contrast(Sample(0, cv2.resize(coarse, (columns, rows)), interlaced, chroma=chroma))
    assert sample.picture.shape == (rows, columns)
    whole = Box(0, 0, columns, rows)
    for line in [*find_lines(sample), whole]:
        assert line.union(whole) == whole
        assert len(cut(sample, surround(line, sample.picture))) == LINE_HEIGHT


def test_a_line_of_a_still_that_was_found_in_several_boxes_is_one_passage():
    frame = plate()
    line = write(frame, "Harbour strike enters its second week", 36, 80, 200)
    loose = line._replace(top=line.top - 18, bottom=line.bottom + 22)
    fragment = line._replace(right=line.left + 140)
    turn = sample_of(frame, page=1), [loose, fragment, line], np.eye(2, 3)
    reader = reader_for(("en",))
    (passage,) = passages_of_still([turn], reader)
    assert reader.read(passage.strips).text == "Harbour strike enters its second week"


@pytest.mark.parametrize(("em", "ink"), [(10, WHITE), (20, (80, 100, 160)), (32, WHITE), (90, WHITE)])
def test_small_faint_and_large_lines_are_found_in_a_small_part_of_the_frame(em, ink):
    frame = plate(size=(853, 480))
    true = [write(frame, "LIVE", em, 560, 20, ink), write(frame, "Rail strike", em, 40, 350, ink)]
    sample = sample_of(frame)
    assert all(map(is_near, find_lines(sample), true, strict=True))
    regions = regions_of(cells_to_search(text_logits(in_blocks(sample.picture))))
    assert len(regions) == 2
    assert sum(region.width * region.height for region in regions) < 0.5 * sample.picture.size


@pytest.mark.parametrize("top", range(300, 316, 3))
def test_known_lines_are_given_back_and_a_new_one_between_them_is_found(top):
    frame = plate(size=(853, 480))
    write(frame, "Rail strike enters second week", 30, 40, top)
    write(frame, "Markets rally as the storm passes", 22, 40, top + 64)
    known = [line._replace(left=line.left - 1) for line in find_lines(sample_of(frame))]
    assert LineFinder(sample_of(frame)).lines(known) == known
    new = write(frame, "Unions meet today", 18, 40, top + 39)
    upper, middle, lower = LineFinder(sample_of(frame)).lines(known)
    assert is_near(middle, new)
    assert all(map(is_near, (upper, lower), known, strict=True))


def test_a_known_line_that_has_grown_is_found_whole():
    frame = plate(size=(853, 480))
    first = write(frame, "Rail strike", 30, 40, 300)
    known = find_lines(sample_of(frame))
    whole = first.union(write(frame, "halts ferries", 30, first.right + 10, 300))
    [line] = LineFinder(sample_of(frame)).lines(known)
    assert is_near(line, whole)


def test_a_frame_without_text_has_no_regions():
    sample = sample_of(plate())
    assert not cells_to_search(text_logits(in_blocks(sample.picture))).any()
    assert find_lines(sample) == []
