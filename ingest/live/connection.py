"""One connection to a live channel. It runs in a process of its own, which can be killed if FFmpeg hangs."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection

import cv2

from ...core.errors import SourceError
from ...core.records.cues import Cue
from ...core.records.samples import Sample
from ...core.secrets import is_url, redacted
from ..files.container import ContainerMedia
from ..files.media import Arrival, Media
from ..files.source import DashError, open_media
from ..files.streams import Wanted
from ..hls.media import PlaylistMedia
from ..recording.recorder import Recorder
from .anchor import Anchor
from .feed import Feed
from .outbox import Ended, Opened, Outbox, Received, Warned
from .pauses import Pauses
from .remuxer import remuxed
from .udp import Datagrams, plain_address

PATIENCE = 5.0
"""Seconds that a read may wait."""

_SEGMENTED_PATIENCE = 25.0  # a whole segment passes between reads
_SUBTITLE_PATIENCE = 120.0  # nothing need be sent while nobody speaks
_OPTIONS = {"analyzeduration": "2500000"}  # a DVB stream announces its titles every 2 s at most
_OPTIONS_BY_SCHEME = {
    "udp": {"overrun_nonfatal": "1", "buffer_size": "4000000", "reuse": "1"},
    "rtsp": {"rtsp_flags": "prefer_tcp"},
}
_MOST_HELD = 5000


def run(feed: Feed, pipe: Connection) -> None:
    """Send one `Opened`, then `Received` and `Warned` as they come, and at last `Ended`."""
    # A group, to be killed with any ffmpeg. Linux would give a whole session as much CPU as all the workers together.
    os.setpgid(0, 0)
    cv2.setNumThreads(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    outbox, prefix = Outbox(pipe), f"{redacted(feed.url)}: "
    logging.getLogger("newsspot").handlers = [_Forwarder(outbox, prefix)]
    try:
        try:
            pauses = Pauses()
            media, patience = _open(feed, pauses)
            if not media.readers[0].streams.video and not feed.speech:
                patience = _SUBTITLE_PATIENCE
            outbox.send(Opened(patience))
            for received in _receive(feed, media, patience):
                outbox.send(received)
                if isinstance(received.item, Sample):
                    pauses.note_sample(media.readers[0])
            outbox.send(Ended(media.failure or "the stream ended"))
        except SourceError as error:
            outbox.send(Ended(str(error).removeprefix(prefix)))
    except ConnectionError:  # the supervisor has gone
        return


class _Forwarder(logging.Handler):
    def __init__(self, outbox: Outbox, prefix: str) -> None:
        super().__init__(logging.WARNING)
        self._outbox, self._prefix = outbox, prefix

    def emit(self, record: logging.LogRecord) -> None:
        self._outbox.send(Warned(record.getMessage().removeprefix(self._prefix)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.killpg(0, signal.SIGKILL)


def _open(feed: Feed, pauses: Pauses) -> tuple[Media, float]:
    wanted = Wanted(feed.programme, feed.subtitles, feed.speech, sound=feed.recordings is not None)
    scheme = feed.url.partition(":")[0].lower()
    options = _OPTIONS | _OPTIONS_BY_SCHEME.get(scheme, {})
    if scheme == "srt":
        return ContainerMedia(feed.url, wanted, remuxed(feed), options), PATIENCE
    if address := plain_address(feed.url):
        return ContainerMedia(feed.url, wanted, Datagrams(*address, PATIENCE, pauses.next), options), PATIENCE
    try:
        media = open_media(
            feed.url, wanted, headers=dict(feed.headers), options=options, timeout=PATIENCE, joins_live=True
        )
    except DashError:
        return ContainerMedia(feed.url, wanted, remuxed(feed), options), _SEGMENTED_PATIENCE
    return media, media.follower.patience if isinstance(media, PlaylistMedia) else PATIENCE


def _receive(feed: Feed, media: Media, patience: float) -> Iterator[Received]:
    if len(media.readers) > 1:
        raise SourceError(f"a multiplex of {len(media.readers)} programmes; choose one with `programme = 1`")
    (reader,) = media.readers
    recorder = Recorder(feed.recordings, feed.keep_free) if feed.recordings else None
    ticked = -1.0
    try:
        for zero, arrival in _dated(feed, media, patience):
            if recorder and arrival.packet is not None:
                recorder.add(reader.streams, arrival.role, arrival.packet, zero + arrival.time)
            items = list(arrival.items())
            # Without a picture, an empty cue each second shows that the channel is alive, and moves its time on.
            if not reader.streams.video and arrival.time >= ticked + 1:
                ticked = arrival.time
                items.append(Cue(ticked, ""))
            for item in items:
                title = reader.programme.title_at(item.time)
                yield Received(zero + (reader.zero or 0), item, title, recorder.trouble if recorder else "")
            # The recording reaches as far as what has been seen. Subtitles mostly wait for a picture.
            if recorder and items and not all(isinstance(item, Cue) and item.track for item in items):
                recorder.flush()
    finally:
        if recorder:
            recorder.close()


def _dated(feed: Feed, media: Media, patience: float) -> Iterator[tuple[float, Arrival]]:
    """Each arrival, with the Unix time that its time counts from."""
    if isinstance(media, PlaylistMedia):
        return _dated_by_playlist(media) if media.follower.is_live else _paced(media)
    is_rtmp = feed.url.lower().startswith("rtmp")  # which may state a length, though it is live
    is_recorded = not is_url(feed.url) or (media.expected_seconds and not is_rtmp)
    return _paced(media) if is_recorded else _dated_by_arrival(media, patience)


def _paced(media: Media) -> Iterator[tuple[float, Arrival]]:
    """A recording plays as if it were on air now."""
    zero = time.time()
    for arrival in media.arrivals():
        early = zero + min(arrival.time, arrival.reader.clock.latest) - time.time()
        if early > 0.1:
            time.sleep(early)
        yield zero, arrival


def _dated_by_playlist(media: PlaylistMedia) -> Iterator[tuple[float, Arrival]]:
    """By its date-times. Without them, the end of the playlist is taken to be on air when it is first seen."""
    follower = media.follower
    zero = time.time() - follower.end
    for arrival in media.arrivals():
        if follower.zero is not None:
            zero = follower.zero
        elif arrival.packet is not None and arrival.packet.is_keyframe and arrival.role == "picture":
            newest = max(follower.end, arrival.time)
            if abs(zero + newest - time.time()) > follower.patience + PATIENCE:
                zero = time.time() - newest
        yield zero, arrival


def _dated_by_arrival(media: Media, patience: float) -> Iterator[tuple[float, Arrival]]:
    anchor = Anchor(most_behind=2 * patience)
    held: list[Arrival] = []
    for arrival in media.arrivals():
        held.append(arrival)
        if arrival.packet is not None and arrival.reader.is_leading(arrival.role, arrival.packet):
            anchor.observe(arrival.time, time.time())
        if arrival.packet is None or len(held) > _MOST_HELD:  # it ended, or floods, before it found its pace
            anchor.conclude()
        if anchor.zero is not None:
            for one in held:
                yield anchor.zero, one
            held.clear()
