"""Word error rate and CPU of a speech model, and what subtitles add to a channel's CPU.

A sound file needs its transcript beside it: NAME.tsv, with the columns start, end and text. NAME begins with its language.

A file's subtitles, of any format that a transport stream carries, are repeated in generated footage. Without a file,
they are roll-up captions of 160 words a minute. FOLDER keeps the footage between runs.
"""

import csv
import random
import socket
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import islice
from math import ceil, sqrt
from pathlib import Path

import av
import click
import cv2
import newsspot
from newsspot.core.records.passages import Origin
from newsspot.core.text import fold
from newsspot.ingest.speech.models import loaded
from newsspot.ingest.speech.sound import SoundTrack
from newsspot.ingest.subtitles.captioning import Captioner, with_triplets
from newsspot.ingest.subtitles.captions.video import caption_data
from newsspot.ingest.subtitles.tracks import DEMUXER_OPTIONS, SubtitleTracks
from newsspot.match.language.tags import word_frequencies
from newsspot.match.learned.reader import reader_for
from newsspot.pipeline.extractor import ExtractorSettings
from newsspot.pipeline.transcript import Transcript
from playout import Playout
from rapidfuzz.distance import Levenshtein
from watching import LOOP, cpu_seconds, videos_in, write_watch_list

TESTS = Path(__file__).parent.parent / "tests"
sys.path += [str(TESTS), str(TESTS / "spoken")]
from live import Kafka, Running, eventually, free_port, webhook  # noqa: E402
from subtitle_streams import RATE, write_video  # noqa: E402

BLANK_SECONDS = 180
SETTLING = 15
CODECS = {"dvbsub": "dvb_subtitle", "dvb_teletext": "dvb_teletext"}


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
@click.option("--rounds", default=8)
@click.argument("folder", type=Path)
@click.argument("files", nargs=-1, type=Path)
def index(lang, rounds, folder, files):
    """What subtitles add to `index`, beside its CPU for 576i.

    They are put in a tiny blank picture, since the noise in the time for a real one would hide them.
    """

    def cost_of(video):
        reader_for.cache_clear()  # or else it would remember the lines
        with tempfile.TemporaryDirectory() as data:
            began = time.process_time()
            (result,) = newsspot.index(video, data=data, lang=lang)
            return 1000 * (time.process_time() - began) / result.seconds

    cv2.setNumThreads(1)  # as the command does
    (broadcast,) = videos_in(folder, 1)
    cost_of(broadcast)  # loads the networks and the lexicon
    with tempfile.TemporaryDirectory() as scratch:
        blank = write_video(Path(scratch, "blank.ts"), BLANK_SECONDS, codec="mpeg2video")
        for file in files or [None]:
            subtitled = with_subtitles(blank, BLANK_SECONDS, file, Path(scratch, "subtitled.ts"))
            cost_of(subtitled)
            added, costs = [], []
            for _ in range(rounds):  # the machine's pace drifts, so the real picture is timed in each round
                added.append(cost_of(subtitled) - cost_of(blank))
                costs.append(cost_of(broadcast))
            print(f"{file.name if file else 'roll-up'}: {as_share(added, statistics.mean(costs))}", flush=True)


@main.command()
@click.option("--lang", default="en")
@click.option("--channels", default=3)
@click.option("--rounds", default=4)
@click.option("--kafka", "with_kafka", is_flag=True, help="Run the three roles, and a broker.")
@click.argument("folder", type=Path)
@click.argument("file", type=Path, required=False)
def live(lang, channels, rounds, with_kafka, folder, file):
    """What subtitles add to `watch`, with recording on and a list of 500 words that raises few alerts.

    Two services get the same streams at once, so that both meet the same noise. One has `subtitles = false`.
    Each round is a minute with new processes, and the two take turns to go first.
    """
    added, costs = defaultdict(list), []
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        scratch = Path(name)
        videos = [
            with_subtitles(video, LOOP, file, scratch / video.name, seed)
            for seed, video in enumerate(videos_in(folder, channels))
        ]
        write_watch_list(scratch / "words.txt", fires_often=False)
        kafka = Kafka(scratch) if with_kafka else None
        if kafka:
            stack.callback(kafka.kill)
        for number in range(rounds):
            tops = {}
            for reads in (False, True) if number % 2 else (True, False):
                own = f"round{number}{reads}"
                tops[reads] = f'data = "{own}"\n[[alert]]\nname = "words"\nkeywords = "words.txt"\n'
                if kafka:
                    tops[reads] += f'[kafka]\nservers = "{kafka.servers}"\nprefix = "{own}"\n'
            spent = side_by_side(scratch, tops, videos, lang, ["sink", "work", "ingest"] if kafka else ["watch"])
            costs.append(sum(spent[False].values()))
            for role in spent[False]:
                added[role].append(spent[True][role] - spent[False][role])
            print(f"without: {costs[-1]:.1f}, with: {sum(spent[True].values()):.1f} CPU ms a second", flush=True)
    if kafka:
        added["all"] = list(map(sum, zip(*added.values(), strict=True)))
    for role, differences in added.items():
        print(f"{role}: {as_share(differences, statistics.mean(costs))}")


def side_by_side(scratch, tops, videos, lang, roles):
    """The CPU milliseconds a channel-second of each service's roles. `tops` are by whether subtitles are read."""
    with ExitStack() as stack:
        services, ports = {}, {}
        for reads, top in tops.items():
            ports[reads] = {free_port(socket.SOCK_DGRAM): video for video in videos}
            config = write_config(scratch / f"{reads}.toml", top, ports[reads], lang, reads)
            services[reads] = {role: stack.enter_context(Running(role, config)) for role in roles}
        for service in services.values():
            wait_until_ready(service)
        for own in ports.values():
            stack.callback(Playout(own, LOOP).stop)
        time.sleep(SETTLING)

        def so_far():
            return {reads: [cpu_seconds(one.process.pid) for one in own.values()] for reads, own in services.items()}

        before = so_far()
        time.sleep(LOOP)
        after = so_far()
    return {
        reads: {
            role: 1000 * (last - first) / (LOOP * len(videos))
            for role, first, last in zip(roles, before[reads], after[reads], strict=True)
        }
        for reads in services
    }


def write_config(path, top, ports, lang, reads_subtitles=True):
    settings = f'lang = "{lang}"\nsubtitles = {str(reads_subtitles).lower()}\n'
    tables = [f'[[channel]]\nname = "{port}"\nurl = "udp://127.0.0.1:{port}"\n{settings}' for port in ports]
    path.write_text(top + "".join(tables))
    return path


def wait_until_ready(service):
    eventually(lambda: "down" in service.get("ingest", service.get("watch")).log, 900)
    eventually(lambda: "work" not in service or "took on" in service["work"].log, 900)


@main.command()
@click.option("--minutes", default=2)
@click.option("--kafka", "with_kafka", is_flag=True, help="Run the three roles, and a broker.")
@click.argument("folder", type=Path)
def delay(minutes, with_kafka, folder):
    """From the last letter of a word in roll-up captions to its webhook. Half of the words are followed by a pause."""
    chance = random.Random(0)
    names = [f"zorblatt{letter}" for letter in "abcdefghijklmnopqrs"]
    texts = [
        (3 * number + chance.random(), f"They say that {name}{' will speak' * (number % 2)}")
        for number, name in enumerate(names)
    ]
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        scratch = Path(name)
        video = remuxed(videos_in(folder, 1)[0], scratch / "captioned.ts", Captioner(texts).added_to)
        typed_at = {}
        for cue in items_in(video, SubtitleTracks):  # a cue is timed by its last letter
            for word in " ".join(cue.lines).split():
                typed_at.setdefault(word, cue.time)
        hook, received = stack.enter_context(webhook())
        top = "".join(
            f'[[alert]]\nname = "{name}"\nquery = "{name}"\ncooldown = 0\nnotify = "{hook}"\n' for name in names
        )
        if with_kafka:
            kafka = Kafka(scratch)
            stack.callback(kafka.kill)
            top += f'[kafka]\nservers = "{kafka.servers}"\n'
        port = free_port(socket.SOCK_DGRAM)
        config = write_config(scratch / "delay.toml", top, [port], "en")
        roles = ["sink", "work", "ingest"] if with_kafka else ["watch"]
        wait_until_ready({role: stack.enter_context(Running(role, config)) for role in roles})
        playout = Playout({port: video}, LOOP)
        stack.callback(playout.stop)
        time.sleep(SETTLING)
        received.clear()
        time.sleep(minutes * LOOP)
        delays = [
            (message["time"] - playout.began[port] - typed_at[alert["alert"]]) % LOOP
            for message in received
            for alert in message["alerts"]
        ]
    print(f"{len(delays)} alerts for {minutes * len(names)} words:", end=" ")
    print(f"median {statistics.median(delays):.2f} s, longest {max(delays):.2f} s")


def as_share(differences, whole):
    """Their mean, with its standard error."""
    mean, error = statistics.mean(differences), statistics.stdev(differences) / sqrt(len(differences))
    return f"{mean:.2f} ± {error:.2f} CPU ms a second more, {mean / whole:.1%} ± {error / whole:.1%} of {whole:.1f}"


def with_subtitles(video, seconds, file, target, seed=0):
    if file is None:
        frequencies = word_frequencies("en")
        said = iter(random.Random(seed).choices(list(frequencies), list(frequencies.values()), k=3 * seconds))
        texts = [(start, " ".join(islice(said, 8)).capitalize() + ".") for start in range(0, seconds, 3)]
        return remuxed(video, target, Captioner(texts).added_to)
    with av.open(file, options=dict(DEMUXER_OPTIONS)) as container:
        if container.streams.subtitles:
            stream = container.streams.subtitles[0]
            return remuxed(video, target, beside=(stream, repeated(timed_packets(container, stream), seconds)))
        stream = container.streams.video[0]
        frames = [caption_data(data, stream.name) for _, data in timed_packets(container, stream)]
    return remuxed(video, target, lambda packet, time: with_triplets(packet, frames[round(time * RATE) % len(frames)]))


def timed_packets(container, stream):
    """In the order of showing, with seconds from the first."""
    packets = sorted((one.pts, bytes(one)) for one in container.demux(stream) if one.size and one.pts is not None)
    return [(float((stamp - packets[0][0]) * stream.time_base), data) for stamp, data in packets]


def repeated(packets, seconds):
    length = packets[-1][0] + 1 / RATE
    turns = [(turn * length + time, data) for turn in range(ceil(seconds / length)) for time, data in packets]
    return [(time, data) for time, data in turns if time < seconds]


def remuxed(source, target, caption=None, beside=None):
    """`caption` adds to a packet, given its time. `beside` is a stream of subtitles, with its timed packets."""
    with av.open(source) as given, av.open(target, "w") as made:
        video = given.streams.video[0]
        stream = made.add_stream_from_template(video)
        subtitles, waiting = None, []
        if beside:
            subtitles, waiting = made.add_mux_stream(CODECS[beside[0].name]), beside[1]
            subtitles.metadata.update(beside[0].metadata)
        for packet in given.demux(video):
            if not packet.size:
                continue
            seconds = float((packet.pts - video.start_time) * packet.time_base)
            while waiting and waiting[0][0] <= seconds:
                time, data = waiting.pop(0)
                subtitle = av.Packet(data)
                subtitle.stream, subtitle.time_base = subtitles, video.time_base
                subtitle.pts = subtitle.dts = video.start_time + round(time / video.time_base)
                made.mux(subtitle)
            packet.stream = stream
            made.mux(caption(packet, seconds) if caption else packet)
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
