"""Make short news channels, with a record of what each one shows. The demo, the tests and the benchmarks use them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from ...core.arrays import Grey
from ...ingest.subtitles.captioning import Captioner
from ...match.render.fonts import FontStack, bundled_fonts
from ...match.render.shaping import render, runs

Colour = tuple[int, int, int]
RATE = 25
WHITE = (255, 255, 255)
_HEADLINE_SIZE, _CRAWL_SIZE, _LOGO_SIZE = 0.058, 0.042, 0.045  # of type, as shares of the frame's height
_SHOT_SECONDS = 5
_PAN_SPEED = 12  # pixels a second
_SOUND_RATE = 48_000


class Shown(NamedTuple):
    text: str
    start: float
    end: float


class Format(NamedTuple):
    width: int = 1024
    height: int = 576
    codec: str = "mpeg2video"
    key_seconds: float = 0.5
    bit_rate: int = 3_000_000


@dataclass
class Footage:
    """Headlines on a plate, or outlined over the picture if `bare`, above a crawl that loops.

    A line break in a headline makes another line on the same plate.
    """

    headlines: Sequence[Shown]
    crawl: Sequence[str] = ()
    logo: str = ""
    format: Format = Format()  # noqa: RUF009
    fonts: FontStack = field(default_factory=lambda: FontStack(bundled_fonts(700)))
    colour: Colour = (170, 20, 30)
    bare: bool = False
    seed: int = 0
    slide_seconds: float = 0.0
    """How long each headline takes to slide in from the frame's left edge."""
    type_seconds: float = 0.0
    """How long each headline takes to appear, letter by letter, on its plate."""
    subtitles: Sequence[tuple[float, str]] = ()
    """Sentences, each with the time at which it begins, to send as CEA-608 captions. The file must be a .ts."""

    def write(self, path: Path, seconds: float, sound: bool = False) -> Path:
        with av.open(str(path), "w") as container:
            video = self._add_video(container)
            audio = container.add_stream("aac", _SOUND_RATE, layout="mono") if sound else None
            for number in range(round(seconds * RATE)):
                if audio:
                    container.mux(audio.encode(_hum(number)))
                planes = cv2.cvtColor(self.frame(number / RATE), cv2.COLOR_RGB2YUV_I420)
                frame = av.VideoFrame.from_ndarray(planes.astype(np.uint8, copy=False), format="yuv420p")
                frame.pts, frame.time_base = number, Fraction(1, RATE)
                container.mux(self._with_subtitles(video.encode(frame)))
            container.mux(self._with_subtitles(video.encode()))
        return path

    def frame(self, time: float) -> np.ndarray:
        """In RGB. The camera pans slowly over a painted scene, and cuts to another part of it every few seconds."""
        width, height = self.format.width, self.format.height
        shot = int(time // _SHOT_SECONDS)
        x = int(time % _SHOT_SECONDS * _PAN_SPEED + shot * 97) % (width // 2)
        y = shot * 61 % (height // 2)
        picture = self._scene[y : y + height, x : x + width].copy()
        if self.logo:
            logo = self._fitted(self._line(self.logo, _LOGO_SIZE))
            _caption(picture, logo, width // 20, int(height * 0.05), self.colour, WHITE)
        for text, start, end in self.headlines:
            if start <= time < end:
                self._headline(picture, text, time - start)
        if self.crawl:
            moved = int(time * self._speed)
            offset = -moved if self._rightwards else moved
            band = np.take(self._tape, np.arange(offset, offset + width), axis=1, mode="wrap")
            picture[int(height * 0.89) :][: len(band)] = band
        return picture

    def crawl_times(self, seconds: float) -> Iterator[Shown]:
        """When any part of each crawl item is on screen."""
        length, width = self._tape.shape[1], self.format.width
        left = 0
        for text, ink in self._items:
            right = left + ink.shape[1]
            # How far the tape has moved when the item enters and leaves, in its first loop.
            enters, leaves = (-right, width - left) if self._rightwards else (left - width, right)
            for loop in range(-1 - width // length, 2 + int((seconds * self._speed + width) // length)):
                start, end = ((edge + loop * length) / self._speed for edge in (enters, leaves))
                if start < seconds and end > 0:
                    yield Shown(text, max(start, 0), min(end, seconds))
            left = right

    def _add_video(self, container: av.container.OutputContainer) -> av.VideoStream:
        options = {"preset": "veryfast", "sc_threshold": "0"} if self.format.codec == "libx264" else {}
        video = container.add_stream(self.format.codec, RATE, options)
        assert isinstance(video, av.VideoStream)
        encoder = video.codec_context
        encoder.width, encoder.height = self.format.width, self.format.height
        encoder.bit_rate = self.format.bit_rate
        encoder.gop_size = int(self.format.key_seconds * RATE)
        return video

    def _with_subtitles(self, packets: list[av.Packet[Any]]) -> list[av.Packet[Any]]:
        if not self.subtitles:
            return packets
        return [self._captioner.added_to(packet, float((packet.pts or 0) * packet.time_base)) for packet in packets]

    @cached_property
    def _captioner(self) -> Captioner:
        return Captioner(self.subtitles)

    @property
    def _speed(self) -> float:
        """Of the crawl, in pixels a second."""
        return self.format.width / 8

    @cached_property
    def _rightwards(self) -> bool:
        return any(run.right_to_left for run in runs(self.crawl[0], self.fonts))

    @cached_property
    def _items(self) -> list[tuple[str, Grey]]:
        items = [(text, self._line(f"  {text}  ", _CRAWL_SIZE)) for text in self.crawl]
        bullet = self._line(" • ", _CRAWL_SIZE)
        return [(text, np.hstack([ink, bullet])) for text, ink in (items[::-1] if self._rightwards else items)]

    @cached_property
    def _tape(self) -> np.ndarray:
        """One loop of the crawl."""
        ink = np.hstack([ink for _, ink in self._items])
        band = np.full((*ink.shape, 3), self.colour, np.uint8)
        _paint(band, ink, (255, 255, 255))
        return band

    @cached_property
    def _scene(self) -> np.ndarray:
        """Blurred shapes, on a canvas that is larger than the frame."""
        noise = np.random.default_rng(self.seed)
        width, height = self.format.width, self.format.height
        size = width * 3 // 2, height * 3 // 2
        scene = cv2.resize(noise.integers(20, 170, (4, 6, 3), np.uint8), size, interpolation=cv2.INTER_CUBIC)
        for _ in range(60):
            x, y = int(noise.integers(size[0])), int(noise.integers(size[1]))
            reach = int(noise.integers(height // 4))
            tone = (scene[y, x] * noise.uniform(0.5, 1.4)).tolist()
            cv2.ellipse(scene, (x, y), (reach + 4, reach // 2 + 4), float(noise.integers(180)), 0, 360, tone, -1)
        return np.asarray(cv2.GaussianBlur(scene, (0, 0), 2))

    @cached_property
    def _lines(self) -> dict[tuple[str, float], Grey]:
        return {}

    def _line(self, text: str, size: float) -> Grey:
        """Ink of a fixed height, with its baseline in place and a margin on each side."""
        if (text, size) not in self._lines:
            em = round(size * self.format.height)
            ink = render(text.strip(), self.fonts, em)
            line = np.zeros((round(4 * em), ink.picture.shape[1] + em), np.uint8)
            top = max(round(2.2 * em) - ink.baseline, 0)
            line[top : top + len(ink.picture), em // 2 :][:, : ink.picture.shape[1]] = ink.picture[: len(line) - top]
            self._lines[text, size] = line[round(0.95 * em) : round(2.85 * em)]
        return self._lines[text, size]

    def _headline(self, picture: np.ndarray, text: str, age: float) -> None:
        """Draw a headline as it looks `age` seconds after it came."""
        whole = self._block(text)
        ink = whole
        if age < self.type_seconds:
            typed = self._block(text[: int(len(text) * age / self.type_seconds)])
            ink = np.zeros_like(whole)
            ink[: typed.shape[0], : typed.shape[1]] = typed[:, : whole.shape[1]]
        ink = self._fitted(ink)
        left = self.format.width // 20
        if age < self.slide_seconds:
            left -= round((left + ink.shape[1]) * (1 - age / self.slide_seconds))
        # More lines grow upwards, so that the plate stays clear of the crawl.
        top = int(self.format.height * 0.76) - text.count("\n") * self._leading
        _caption(picture, ink, left, top, None if self.bare else (240, 240, 235), (20, 20, 40))

    @property
    def _leading(self) -> int:
        """Pixels from one baseline of a headline to the next."""
        return round(1.35 * _HEADLINE_SIZE * self.format.height)

    def _block(self, text: str) -> Grey:
        """The ink of a headline's lines, one under another."""
        lines = {row: self._line(line, _HEADLINE_SIZE) for row, line in enumerate(text.split("\n")) if line.strip()}
        height = max((row * self._leading + len(ink) for row, ink in lines.items()), default=1)
        width = max((ink.shape[1] for ink in lines.values()), default=1)
        block = np.zeros((height, width), np.uint8)
        for row, ink in lines.items():
            area = block[row * self._leading :][: len(ink), : ink.shape[1]]
            np.maximum(area, ink, out=area)
        return block

    def _fitted(self, ink: Grey) -> Grey:
        """Condensed, if it is too wide for the frame."""
        room = int(self.format.width * 0.9)
        if ink.shape[1] <= room:
            return ink
        return np.asarray(cv2.resize(ink, (room, len(ink)), interpolation=cv2.INTER_AREA))


def _caption(picture: np.ndarray, ink: Grey, left: int, top: int, plate: Colour | None, tone: Colour) -> None:
    """Paint ink on a plate, or white with a black outline if there is none. `left` may lie outside the picture."""
    ink = np.ascontiguousarray(ink[:, max(-left, 0) :])
    if not ink.size:
        return
    area = picture[top:, max(left, 0) :][: len(ink), : ink.shape[1]]
    if plate:
        area[:] = plate
    else:
        _paint(area, np.asarray(cv2.dilate(ink, np.ones((5, 5), np.uint8))), (0, 0, 0))
    _paint(area, ink, tone if plate else WHITE)


def _hum(number: int) -> av.AudioFrame:
    """One frame's worth of a quiet tone."""
    count = _SOUND_RATE // RATE
    frame = av.AudioFrame.from_ndarray(
        np.sin(np.arange(count, dtype=np.float32) * np.pi / 96)[None] / 50, "fltp", "mono"
    )
    frame.pts, frame.sample_rate = number * count, _SOUND_RATE
    return frame


def _paint(area: np.ndarray, ink: Grey, tone: Colour) -> None:
    share = ink * np.float32(1 / 255)
    area[:] = cv2.blendLinear(np.full_like(area, tone), np.ascontiguousarray(area), share, 1 - share)
