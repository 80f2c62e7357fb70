"""Bring out text that differs from its plate only in colour, which a grey picture loses."""

from dataclasses import replace

import cv2
import numba
import numpy as np

from ..core.arrays import Grey
from ..core.records.samples import Box, Sample

_ROWS = 270  # the frame is searched at about this size
_COLOUR_EDGE = 24  # levels of Cb or Cr between neighbouring pixels
_LEAST_HEIGHT, _LEAST_WIDTH = 5, 10
_LEAST_DENSITY = 0.25  # of a word's box that is edges
_SAME_COLOUR = 12
_INK_COLOUR = 40
_ENOUGH_CONTRAST = 50  # levels of grey, with which text is read as it is
_MOST_INK_ON_A_RIM = 0.15
_WANTED_CONTRAST = 140
_ALONG = np.ones((3, 7), np.uint8)


def with_colour_contrast(sample: Sample) -> Sample:
    """The sample, with its grey picture changed where text differs from its plate only in colour."""
    if sample.chroma is None or min(sample.chroma.shape[:2]) < _LEAST_WIDTH:
        return sample
    picture = sample.picture
    for area in _coloured_areas(picture, sample.chroma):
        part = np.s_[area.top : area.bottom, area.left : area.right]
        if _has_ink_on_a_rim(sample.picture[part]):
            continue
        contrasted = _contrasted(sample.picture[part], _chroma_of(area, sample.chroma, picture.shape))
        if contrasted is not None:
            if picture is sample.picture:
                picture = picture.copy()
            picture[part] = contrasted
    return sample if picture is sample.picture else replace(sample, picture=picture)


def _coloured_areas(picture: Grey, chroma: Grey) -> list[Box]:
    """Places as dense with edges as a word is, where the edges are of colour and not of brightness."""
    rows = min(len(chroma), _ROWS)
    columns = max(1, round(rows * picture.shape[1] / len(picture)))
    picture, chroma = (np.require(one, requirements=["C", "W"]) for one in (picture, chroma))  # one layout to compile
    edges = _colour_edges(picture, chroma, rows, columns)
    if cv2.countNonZero(edges) < _LEAST_DENSITY * _LEAST_HEIGHT * _LEAST_WIDTH:
        return []
    # Closing joins a word's letters. Opening then removes the long thin borders of plates.
    words = cv2.morphologyEx(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _ALONG), cv2.MORPH_OPEN, _ALONG)
    scale = len(picture) / rows
    areas = []
    for outline in cv2.findContours(words, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        if height < _LEAST_HEIGHT or width < max(_LEAST_WIDTH, height):
            continue
        if edges[top : top + height, left : left + width].mean() < _LEAST_DENSITY:
            continue
        margin, side = 0.25 * height + 1, height
        areas.append(
            Box(
                max(round((left - side) * scale), 0),
                max(round((top - margin) * scale), 0),
                min(round((left + width + side) * scale), picture.shape[1]),
                min(round((top + height + margin) * scale), len(picture)),
            )
        )
    return areas


@numba.njit(cache=True, nogil=True)
def _colour_edges(picture: Grey, chroma: Grey, rows: int, columns: int) -> Grey:
    """In a frame shrunk to this size, 1 where the colour changes within 2 by 2 pixels and the brightness stays."""
    edges = np.zeros((rows, columns), np.uint8)
    pairs = chroma.reshape(len(chroma), -1).view(np.uint16)
    pair_rows, pair_columns = _nearest(len(pairs), rows), _nearest(pairs.shape[1], columns)
    grey_rows, grey_columns = _nearest(len(picture), rows), _nearest(picture.shape[1], columns)
    upper_pairs, lower_pairs = np.empty(columns + 1, np.uint16), np.empty(columns + 1, np.uint16)
    ranges = np.empty(2 * columns, np.uint8)
    for y in range(-1, rows):
        upper_pairs, lower_pairs = lower_pairs, upper_pairs
        source = pairs[pair_rows[y + 1]]
        for x in range(columns + 1):
            lower_pairs[x] = source[pair_columns[x]]
        if y < 0 or _ranges(upper_pairs.view(np.uint8), lower_pairs.view(np.uint8), ranges) <= _COLOUR_EDGE:
            continue
        for x in range(columns):
            if max(ranges[2 * x], ranges[2 * x + 1]) > _COLOUR_EDGE:
                darkest, brightest = 255, 0
                for row in range(y, y + 3):
                    for column in range(x, x + 3):
                        grey = picture[grey_rows[row], grey_columns[column]]
                        darkest, brightest = min(darkest, grey), max(brightest, grey)
                edges[y, x] = brightest - darkest < _ENOUGH_CONTRAST
    return edges


@numba.njit(cache=True, nogil=True)
def _nearest(length: int, count: int) -> np.ndarray:
    """The places of so many even steps along a side, with the first and the last twice."""
    places = np.empty(count + 2, np.uint32)
    for step in range(count + 2):
        places[step] = min(max(step - 1, 0), count - 1) * length // count
    return places


@numba.njit(cache=True, nogil=True)
def _ranges(upper: Grey, lower: Grey, ranges: Grey) -> int:
    """Of Cb and of Cr in each 2 by 2 pixels of two rows. Returns the widest."""
    widest = np.uint8(0)
    for x in range(len(ranges)):
        most = max(max(upper[x], upper[x + 2]), max(lower[x], lower[x + 2]))
        least = min(min(upper[x], upper[x + 2]), min(lower[x], lower[x + 2]))
        ranges[x] = np.uint8(most - least)
        widest = max(widest, ranges[x])
    return int(widest)


def _chroma_of(area: Box, chroma: Grey, shape: tuple[int, ...]) -> Grey:
    """An area's colour, at the size of the grey picture."""
    down, across = len(chroma) / shape[0], chroma.shape[1] / shape[1]
    to_chroma = np.array([[across, 0, (area.left + 0.5) * across - 0.5], [0, down, (area.top + 0.5) * down - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = area.width, area.height
    return np.asarray(cv2.warpAffine(chroma, to_chroma, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _has_ink_on_a_rim(grey: Grey) -> bool:
    """A rim that runs through legible letters would make their plate pass for ink."""
    rims = grey[[0, -1]].astype(np.float32)
    return bool((np.abs(rims - np.median(rims)) > _ENOUGH_CONTRAST).mean(1).max() > _MOST_INK_ON_A_RIM)


def _contrasted(grey: Grey, chroma: Grey) -> Grey | None:
    """The area with its ink moved away from its plate's brightness. None unless it is faint ink on a plain plate."""
    rim = np.concatenate([chroma[0], chroma[-1]])
    plate_colour = np.median(rim, 0).astype(np.float32)
    if np.mean(np.abs(rim - plate_colour).max(1) < _SAME_COLOUR) < 0.6:
        return None
    difference = chroma - plate_colour
    distance = cv2.magnitude(difference[..., 0], difference[..., 1])
    is_plate = distance < _SAME_COLOUR
    plate_grey = float(np.median(grey[is_plate])) if is_plate.any() else 0.0
    is_ink = (distance > _INK_COLOUR) & (np.abs(grey - np.float32(plate_grey)) < _ENOUGH_CONTRAST)
    if is_ink.sum() < max(0.04 * grey.size, 0.6 * np.count_nonzero(distance > _INK_COLOUR) - 0.1 * grey.size):
        return None
    ink_distance = float(np.percentile(distance[is_ink], 75))
    cover = np.clip(1.6 * distance / ink_distance - 0.4, 0, 1)
    if plate_grey < 140:
        lighter = np.maximum(grey, plate_grey + _WANTED_CONTRAST * cover)
        return np.asarray(np.where(cover > 0, lighter, grey).clip(0, 255), np.uint8)
    darker = np.minimum(grey, plate_grey - _WANTED_CONTRAST * cover)
    return np.asarray(np.where(cover > 0, darker, grey).clip(0, 255), np.uint8)
