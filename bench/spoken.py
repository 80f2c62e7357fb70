"""Word error rate and CPU of a speech model, and the CPU that subtitles add to a channel.

A sound file needs its transcript beside it: NAME.tsv, with the columns start, end and text. NAME begins with its language.
"""

import csv
import time
from pathlib import Path

import av
import click
from newsspot.core.passages import Origin
from newsspot.core.text import fold
from newsspot.ingest.speech.models import loaded
from newsspot.ingest.speech.sound import SoundTrack
from newsspot.ingest.subtitles.tracks import DEMUXER_OPTIONS, SubtitleTracks
from newsspot.pipeline.extractor import ExtractorSettings
from newsspot.pipeline.transcript import Transcript
from rapidfuzz.distance import Levenshtein


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.option("--model", default="small")
@click.argument("files", nargs=-1, type=Path)
def speech(model, files):
    loaded(model)
    for path in files:
        with path.with_suffix(".tsv").open(newline="") as file:
            sentences = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        settings = ExtractorSettings(speech=model)
        passages, seconds, cpu = transcribe(path, path.name[:2], settings, lambda streams: SoundTrack(streams.audio[0]))
        said = fold(" ".join(sentence["text"] for sentence in sentences)).split()
        heard = fold(" ".join(passage.text for passage in passages)).split()
        errors = Levenshtein.distance(said, heard)
        print(
            f"{model} {path.name}: {errors} errors in {len(said)} words ({errors / len(said):.0%}), {cpu / seconds:.3f} CPU s a second"
        )


@main.command()
@click.option("--lang", default="en")
@click.argument("files", nargs=-1, type=Path)
def subtitles(lang, files):
    """As a live channel's, with each word handed on at once. Compare with what bench/speed.py gives for its pictures."""
    for path in files:
        for _ in range(2):  # the first run loads the networks and the lexicon
            passages, seconds, cpu = transcribe(path, lang, ExtractorSettings(is_live=True), SubtitleTracks)
        words = sum(len(text.split()) for text in {passage.key: passage.text for passage in passages}.values())
        print(f"{path.name}: {words} words in {seconds:.0f} s, {1000 * cpu / seconds:.2f} CPU ms a second")


def transcribe(path, language, settings, make_track):
    """The passages, the seconds of media, and the CPU seconds beyond demuxing."""
    transcript = Transcript(Origin("bench", path.name, 0.0, languages=(language,)), settings)
    with av.open(path, options=dict(DEMUXER_OPTIONS)) as container:
        track = make_track(container.streams)
        packets = [one for one in container.demux() if one.stream_index in track.streams and one.pts is not None]
        times = [float((one.pts - packets[0].pts) * one.time_base) for one in packets]
        began = time.process_time()
        batch = transcript.open()
        for packet, seconds in zip(packets, times, strict=True):
            for item in track.feed(packet, seconds):
                batch.extend(transcript.feed(item))
        for item in track.finish():
            batch.extend(transcript.feed(item))
        batch.extend(transcript.close())
    return batch.passages, max(times), time.process_time() - began


if __name__ == "__main__":
    main()
