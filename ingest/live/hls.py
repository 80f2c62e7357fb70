"""Find when the segment at which FFmpeg joins a live playlist was on air. FFmpeg does not say."""

from typing import NamedTuple

import m3u8
import requests

JOIN_AT = -2


class Joining(NamedTuple):
    sequence: int
    aired: float | None


def joining(url: str, timeout: float) -> Joining | None:
    """None if the playlist cannot be had, in which case FFmpeg will give the reason."""
    try:
        playlist = _playlist(url, timeout)
        if playlist.is_variant:
            playlist = _playlist(playlist.playlists[0].absolute_uri, timeout)
        place = max(len(playlist.segments) + JOIN_AT, 0)
        aired = playlist.segments[place].current_program_date_time
    except requests.RequestException, ValueError, IndexError, KeyError:
        return None
    live = aired and aired.tzinfo and not playlist.is_endlist
    return Joining((playlist.media_sequence or 0) + place, aired.timestamp() if live else None)


def _playlist(url: str, timeout: float) -> m3u8.M3U8:
    with requests.get(url, timeout=timeout, stream=True) as answer:
        answer.raise_for_status()
        text = answer.raw.read(5_000_000, decode_content=True)
        return m3u8.loads(text.decode(errors="replace"), answer.url)
