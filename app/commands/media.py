"""The commands that read recorded media."""

import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Literal

import click
import newsspot

from ...core.times import clock
from ..terminal import Terminal, note, print_json, print_line, when
from . import options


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
@options.as_json
def spot(
    media: tuple[str, ...],
    words: tuple[str, ...],
    keyword_file: Path | None,
    lang: tuple[str, ...],
    programme: int | None,
    threshold: float,
    features: Literal["learned", "profiles"],
    as_json: bool,
) -> None:
    """Find words in videos, stills, folders or URLs. Nothing is stored."""
    keywords, terminal, count = [*words, *options.words_in(keyword_file)], Terminal(), 0
    if not keywords:
        raise click.UsageError("name the words with -k WORD or --keywords FILE")
    for hit in newsspot.spot(
        media, keywords, lang=lang, programme=programme, threshold=threshold, features=features, observer=terminal
    ):
        count += 1
        if as_json:
            print_json(hit.to_json())
        else:
            part = (
                "".join(hit.channel.rpartition("#")[1:])
                if "#" in hit.channel.removeprefix(Path(hit.source).stem)
                else ""
            )
            print_line(f"{hit.source}{part}  {when(hit):>11}  {hit.score:.2f}  {hit.keyword}")
    if terminal.failures:
        sys.exit(1)
    if not count:
        note("no hits")


@click.command()
@options.media
@options.data
@options.lang
@click.option("--words", "word_file", type=Path, metavar="FILE", help="A word list, corpus or .dic for the lexicon.")
@click.option("--channel", metavar="NAME", help="The channel's name.  [default: each file's name]")
@click.option("--start", type=options.Moment(), help="When the first frame aired, such as '2027-01-03 18:00'.")
@options.programme
@click.option("--faces", is_flag=True, help="Store faces too, for person:NAME. This is biometric data.")
@options.as_json
def index(
    media: tuple[str, ...],
    data: Path,
    lang: tuple[str, ...],
    word_file: Path | None,
    channel: str | None,
    start: datetime | None,
    programme: int | None,
    faces: bool,
    as_json: bool,
) -> None:
    """Add videos, stills, folders or URLs to an archive. Running it again adds nothing, or resumes."""
    from ...match.language.word_sources import words_from

    terminal, words = Terminal(), words_from(word_file) if word_file else {}
    for done in newsspot.index(
        media,
        data=data,
        lang=lang,
        words=words,
        channel=channel,
        start=start,
        programme=programme,
        faces=faces,
        observer=terminal,
    ):
        if as_json:
            print_json(asdict(done))
        else:
            already = "" if done.is_new else " (already indexed)"
            print_line(f"{done.source}: {done.captions} captions in {clock(done.seconds)}, as {done.channel}{already}")
    if terminal.failures:
        sys.exit(1)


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
    """Say what a source holds: its programmes, their sizes, and the time that can be decoded."""
    from ..captioning import for_each_source
    from ..probing import Prober

    terminal = Terminal()
    for found in for_each_source(media, Prober(programme, frame, at, seconds, terminal).probe, terminal):
        if as_json:
            print_json(found.to_json())
        else:
            print_line(str(found))
    if terminal.failures:
        sys.exit(1)
