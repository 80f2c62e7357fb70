"""Word error rate and CPU of a speech model, and the CPU that subtitles add to a channel.

A sound file needs its transcript beside it: NAME.tsv, with the columns start, end and text. NAME begins with its language.
"""

import csv
import random
import re
import socket
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

import av
import click
import newsspot
from channels import vocabulary
from newsspot.core.records.passages import Origin
from newsspot.core.text import fold
from newsspot.ingest.speech.models import loaded
from newsspot.ingest.speech.sound import SoundTrack
from newsspot.ingest.subtitles.captioning import Captioner, with_triplets
from newsspot.ingest.subtitles.captions.video import caption_data
from newsspot.ingest.subtitles.tracks import DEMUXER_OPTIONS, SubtitleTracks
from newsspot.match.learned.reader import reader_for
from newsspot.pipeline.extractor import ExtractorSettings
from newsspot.pipeline.transcript import Transcript
from rapidfuzz.distance import Levenshtein
from watching import LOOP, cpu_seconds, videos_in

TESTS = Path(__file__).parent.parent / "tests"
sys.path += [str(TESTS), str(TESTS / "spoken")]
from live import Running, Sender, eventually, free_port, webhook  # noqa: E402
from subtitle_streams import RATE, write_video  # noqa: E402

BLANK_SECONDS = 180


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
    """The CPU of decoding and reading the files' subtitles, as `index` does."""
    for path in files:
        transcribe(path, lang, ExtractorSettings(), SubtitleTracks)  # loads the networks and the lexicon
        reader_for.cache_clear()  # or else it would remember the lines
        passages, seconds, cpu = transcribe(path, lang, ExtractorSettings(), SubtitleTracks)
        if not passages:
            raise click.UsageError(f"{path}: holds no subtitles")
        words = sum(len(passage.text.split()) for passage in passages)
        print(f"{path.name}: {words} words in {seconds:.0f} s, {1000 * cpu / seconds:.2f} CPU ms a second")


@main.command()
@click.argument("folder", type=Path)
@click.argument("files", nargs=-1, type=Path)
def captions(folder, files):
    """What the files' closed captions add to `index`, storing included, beside its CPU for 576i.

    They are repeated in a tiny blank picture, since the noise in the time for a real one would hide them.
    """
    (broadcast,) = videos_in(folder, 1)
    videos = {"576i": broadcast, "blank": write_video(folder / "blank.ts", BLANK_SECONDS, codec="mpeg2video")}
    for path in files:
        frames = caption_data_in(path)
        repeated = list(islice(cycle(frames), BLANK_SECONDS * RATE))
        videos[path.name] = write_video(folder / path.name, BLANK_SECONDS, repeated, "mpeg2video")
    costs = {name: [] for name in videos}
    for _ in range(6):
        for name, video in videos.items():
            with tempfile.TemporaryDirectory() as data:
                began = time.process_time()
                (result,) = newsspot.index(video, data=data, lang="en")
                costs[name].append(1000 * (time.process_time() - began) / result.seconds)
            reader_for.cache_clear()
    least = {name: min(own[1:]) for name, own in costs.items()}
    print(f"576i: {least['576i']:.1f} CPU ms a second")
    for path in files:
        added = least[path.name] - least["blank"]
        print(f"{path.name}: {added:.2f} CPU ms a second more, {added / least['576i']:.1%}")


def caption_data_in(path):
    """The triplets of each frame, in the order of showing."""
    with av.open(path) as container:
        video = container.streams.video[0]
        packets = sorted((packet.pts, bytes(packet)) for packet in container.demux(video) if packet.size)
        return [caption_data(data, video.name) for _, data in packets]


@main.command()
@click.argument("folder", type=Path)
@click.argument("file", type=Path, required=False)
def channel(folder, file):
    """Two `watch` processes at once, on the same 576i footage with and without captions.

    Those are the closed captions of FILE, or else roll-up captions of 160 words a minute.
    """
    (plain,) = videos_in(folder, 1)
    chance = random.Random(0)
    sentences = [chance.sample([word for word in vocabulary("en") if len(word) < 8], 8) for _ in range(20)]
    for number, words in enumerate(sentences[::4]):
        words[3 + number] = f"zorblatt{'abcde'[number]}"
    captioner = Captioner((3 * number, " ".join(words).capitalize() + ".") for number, words in enumerate(sentences))
    frames = caption_data_in(file) if file else []

    def from_file(packet, seconds):
        return with_triplets(packet, frames[round(seconds * RATE) % len(frames)])

    captioned = with_captions(plain, from_file if file else captioner.added_to, folder / "captioned.ts")
    typed_at = {}
    for cue in items_in(captioned, SubtitleTracks):
        for word in fold(" ".join(cue.lines)).split():
            typed_at.setdefault(word, cue.time)
    with ExitStack() as stack:
        hook, received = stack.enter_context(webhook())
        watches, senders = [], []
        for video in plain, captioned:
            url, config = f"udp://127.0.0.1:{free_port(socket.SOCK_DGRAM)}", folder / f"{video.stem}.toml"
            data = stack.enter_context(tempfile.TemporaryDirectory())
            config.write_text(
                f'data = "{data}"\n[[channel]]\nname = "one"\nurl = "{url}"\nlang = "en"\n'
                f'[[alert]]\nname = "z"\nquery = "zorblatt* kind:subtitle"\ncooldown = 0\nnotify = "{hook}"'
            )
            watches.append(stack.enter_context(Running("watch", config)))
            senders.append(Sender(video, f"{url}?pkt_size=1316"))
            stack.callback(senders[-1].stop)
        eventually(lambda: all("receiving" in watch.log for watch in watches), 600)
        time.sleep(LOOP)
        before, received[:] = [cpu_seconds(watch.process.pid) for watch in watches], []
        time.sleep(LOOP)
        costs = [
            1000 * (cpu_seconds(watch.process.pid) - spent) / LOOP for watch, spent in zip(watches, before, strict=True)
        ]
    print(
        f"watch: {costs[0]:.1f} CPU ms a second without captions, {costs[1]:.1f} with them and {len(received)} webhooks"
    )
    if file:
        return
    delays = [
        (message["time"] - senders[1].began - typed_at[re.search(r"zorblatt.", alert["caption"])[0]]) % LOOP
        for message in received
        for alert in message["alerts"]
    ]
    print(
        f"from a word's last letter to its webhook: median {statistics.median(delays):.2f} s, longest {max(delays):.2f} s"
    )


def with_captions(source, add, target):
    with av.open(source) as given, av.open(target, "w") as made:
        video = given.streams.video[0]
        stream = made.add_stream_from_template(video)
        for packet in given.demux(video):
            if packet.size:
                packet.stream = stream
                made.mux(add(packet, float((packet.pts - video.start_time) * packet.time_base)))
    return target


def items_in(path, make_track):
    with av.open(path, options=dict(DEMUXER_OPTIONS)) as container:
        track, zero = make_track(container.streams), None
        for packet in container.demux():
            if packet.stream_index in track.streams and packet.pts is not None:
                stamp = float(packet.pts * packet.time_base)
                zero = stamp if zero is None else zero
                yield from track.feed(packet, stamp - zero)
        yield from track.finish()


def transcribe(path, language, settings, make_track):
    """The passages, the seconds of media, and the CPU seconds, demuxing included."""
    transcript = Transcript(Origin("bench", path.name, 0.0, languages=(language,)), settings)
    began, batch, seconds = time.process_time(), transcript.open(), 0.0
    for item in items_in(path, make_track):
        batch.extend(transcript.feed(item))
        seconds = max(seconds, item.end or item.time)
    batch.extend(transcript.close())
    return batch.passages, seconds, time.process_time() - began


if __name__ == "__main__":
    main()
