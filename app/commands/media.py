"""The commands that read recorded media."""

import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Literal

import click
import newsspot

from ...core.times import clock
from ...pipeline.indexing.records import Indexed
from ..terminal import Terminal, local_time, note, print_json, print_line, when
from . import options

_EVIDENCE_IN_WORDS = {
    "pattern": "by the pattern",
    "broadcast": "as broadcast",
    "name": "by its name",
    "container": "by its creation time",
    "folder": "by its folder",
}


def _speech[Command: Callable[..., object]](command: Command) -> Command:
    flag = click.option("--speech", is_flag=True, help="Search what is said too. It needs newsspot[speech].")
    model = click.option("--speech-model", metavar="NAME|DIR", help="The same, with this model.")
    return flag(model(command))


@click.command()
@options.media
@click.option("-k", "--keyword", "words", multiple=True, metavar="WORD", help="A word or phrase. May be repeated.")
@options.keywords
@options.lang
@options.programme
@click.option("--threshold", type=click.FloatRange(0.01, 1), default=0.5, show_default=True, help="The least score.")
@click.option(
    "--features",
    type=click.Choice(["learned", "profiles"]),
    default="learned",
    help="`profiles` is the paper's baseline.",
)
@_speech
@options.as_json
def spot(
    media: tuple[str, ...],
    words: tuple[str, ...],
    keyword_file: Path | None,
    column: str | None,
    lang: tuple[str, ...],
    programme: int | None,
    threshold: float,
    features: Literal["learned", "profiles"],
    speech: bool,
    speech_model: str | None,
    as_json: bool,
) -> None:
    """Find words in videos, stills, folders or URLs. Nothing is stored."""
    keywords = [*words, *options.words_in(keyword_file, column)]
    if not keywords:
        raise click.UsageError("name the words with -k WORD or --keywords FILE")
    terminal, count = Terminal(), 0
    hits = newsspot.spot(
        media,
        keywords,
        lang=lang,
        programme=programme,
        threshold=threshold,
        features=features,
        speech=speech_model or speech,
        observer=terminal,
    )
    for hit in hits:
        count += 1
        if as_json:
            print_json(hit.to_json())
        else:
            print_line(_hit_in_words(hit))
    if terminal.failures:
        sys.exit(1)
    if not count:
        note("no hits")


def _hit_in_words(hit: newsspot.Hit) -> str:
    """Times count from the first frame, as a player shows them. The channel tells a multiplex's programmes apart."""
    channel = "" if hit.channel in hit.source else f" [{hit.channel}]"
    said = f" ({hit.kind})" if hit.kind in ("subtitle", "speech") else ""
    return f"{hit.source}{channel}  {when(replace(hit, at=None)):>11}  {hit.score:.2f}  {hit.keyword}{said}"


@click.command()
@options.media
@options.data
@options.lang
@click.option("--words", "word_file", type=Path, metavar="FILE", help="A word list, corpus or .dic for the lexicon.")
@click.option("--channel", metavar="NAME", help="The channel's name.  [default: as broadcast, or by the file's name]")
@click.option(
    "--start", metavar="TIME", help="When the first frame aired, such as '2027-01-03 18:00'.  [default: likewise]"
)
@click.option("--pattern", metavar="LAYOUT", help="How files are named, such as '{channel}/%d.%m.%Y %H%M {title}'.")
@options.zone
@options.programme
@click.option("--faces", is_flag=True, help="Store faces too, for person:NAME. This is biometric data.")
@_speech
@options.as_json
def index(
    media: tuple[str, ...],
    data: str,
    lang: tuple[str, ...],
    word_file: Path | None,
    channel: str | None,
    start: str | None,
    pattern: str | None,
    zone: tzinfo | None,
    programme: int | None,
    faces: bool,
    speech: bool,
    speech_model: str | None,
    as_json: bool,
) -> None:
    """Add videos, stills, folders or URLs to an archive. Running it again adds nothing, or resumes."""
    from ...match.language.word_sources import words_from

    terminal = Terminal()
    results = newsspot.index(
        media,
        data=data,
        lang=lang,
        words=words_from(word_file) if word_file else (),
        channel=channel,
        start=start,
        zone=zone,
        pattern=pattern,
        programme=programme,
        faces=faces,
        speech=speech_model or speech,
        observer=terminal,
    )
    for result in results:
        if as_json:
            print_json(result.to_json())
        else:
            print_line(_indexed_in_words(result, zone))
    if undated := sum(not result.at for result in results):
        note(
            f"{undated} undated: time filters go by the moment of indexing, and charts leave them out. "
            "Give --start or --pattern, or use `newsspot sources set`"
        )
    if terminal.failures:
        sys.exit(1)


def _indexed_in_words(result: Indexed, zone: tzinfo | None) -> str:
    def with_evidence(fact: str, evidence: str) -> str:
        return f"{fact} ({_EVIDENCE_IN_WORDS[evidence]})" if evidence in _EVIDENCE_IN_WORDS else fact

    channel = with_evidence(result.channel, result.channel_from)
    start = with_evidence(f"from {local_time(result.at, zone)}", result.start_from) if result.at else "undated"
    already = "" if result.is_new else " (already indexed)"
    return f"{result.source}: {result.captions} captions in {clock(result.seconds)}, as {channel}, {start}{already}"


@click.command()
@options.media
@options.programme
@click.option("--frame", type=Path, metavar="PNG", help="Save a frame with the detected lines drawn on it.")
@click.option(
    "--at", type=click.FloatRange(0), default=0.0, metavar="SECONDS", help="Which frame.  [default: the first]"
)
@click.option("--seconds", type=click.FloatRange(0), help="Read only this much.  [default: all of a file, 10 of a URL]")
@options.as_json
def probe(
    media: tuple[str, ...], programme: int | None, frame: Path | None, at: float, seconds: float | None, as_json: bool
) -> None:
    """Say what a source holds: its programmes, their sizes and subtitles, and the time that can be decoded."""
    from ...pipeline.files import for_each_source
    from ..probing import Prober

    terminal = Terminal()
    for found in for_each_source(media, Prober(programme, frame, at, seconds, terminal).probe, terminal):
        if as_json:
            print_json(found.to_json())
        else:
            for line in found.in_words():
                print_line(line)
    if terminal.failures:
        sys.exit(1)


COMMANDS = [spot, index, probe]
