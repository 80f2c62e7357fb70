"""Bring pieces of a recording from the ingest's host to the sink's."""

import secrets
import time
from dataclasses import dataclass, field

from ...core.errors import MessageError
from ...core.records import Span
from ...ingest.recording.recordings import PIECE_NAME, ROLLING, folder_of, pieces_of
from ..service import Service
from .broker import CLIP_PIECES, CLIP_REQUESTS, Broker
from .messages import MOST_BYTES, Chunk, ClipRequest, decoded, encoded
from .sender import Sender

_ASKED_AGAIN_AFTER = 30.0


def serve_recordings(service: Service, broker: Broker, sender: Sender) -> None:
    def answer(value: bytes) -> None:
        request, sent = decoded(value, ClipRequest), 0
        if request.channel not in service.config.feeds():
            return
        for piece in pieces_of(service.config.data, request.channel, request.span, (ROLLING,)):
            if piece.stat().st_size > request.held.get(piece.name, 0):
                whole, sent = piece.read_bytes(), sent + 1
                for offset in range(0, len(whole), MOST_BYTES):
                    chunk = Chunk(request.id, piece.name, len(whole), offset, whole[offset : offset + MOST_BYTES])
                    sender.send(CLIP_PIECES, request.channel, encoded(chunk))
                sender.confirmed()  # leaves room for frames
        sender.send(CLIP_PIECES, request.channel, encoded(Chunk(request.id, "", sent)))

    broker.follow(CLIP_REQUESTS, answer)


@dataclass
class _Asked:
    channel: str
    heard: float = field(default_factory=time.monotonic)
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    piece: bytearray = field(default_factory=bytearray)
    pieces: int = 0
    is_done: bool = False


class Fetcher:
    """Asks again until an answer comes whole."""

    def __init__(self, service: Service, broker: Broker, sender: Sender) -> None:
        self._data, self._sender = service.config.data, sender
        self._asked: dict[int, _Asked] = {}
        broker.follow(CLIP_PIECES, self._take)

    def fetch(self, number: int, channel: str, span: Span) -> bool:
        asked = self._asked.get(number)
        if asked and asked.is_done:
            return self._asked.pop(number).is_done
        if not asked or time.monotonic() - asked.heard > _ASKED_AGAIN_AFTER:
            asked = self._asked[number] = _Asked(channel)
            held = {piece.name: piece.stat().st_size for piece in pieces_of(self._data, channel, span, (ROLLING,))}
            self._sender.offer(CLIP_REQUESTS, channel, encoded(ClipRequest(asked.id, channel, span, held)))
        return False

    def _take(self, value: bytes) -> None:
        chunk = decoded(value, Chunk)
        for asked in (one for one in list(self._asked.values()) if one.id == chunk.request):
            asked.heard = time.monotonic()
            if not chunk.name:
                asked.is_done = asked.pieces == chunk.size
                return
            if not PIECE_NAME.fullmatch(chunk.name):
                raise MessageError("a piece of recording has a name that no recorder gives")
            asked.piece[chunk.offset :] = chunk.data
            if len(asked.piece) == chunk.size:
                self._keep(asked.channel, chunk.name, asked.piece)
                asked.pieces += 1

    def _keep(self, channel: str, name: str, piece: bytearray) -> None:
        path = folder_of(self._data, ROLLING, channel) / name
        if not path.exists() or path.stat().st_size < len(piece):  # a recorder that shares the folder is never behind
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(".part").write_bytes(piece)
            path.with_suffix(".part").replace(path)
