"""These download Whisper's smallest model. espeak-ng says the words."""

import subprocess
import sys
from itertools import pairwise

import av
import numpy as np
import pytest
from newsspot.core.errors import UsageError
from newsspot.core.records.cues import HEARD, SAMPLE_RATE, UNHEARD, Cue, Sound
from newsspot.core.records.passages import Extent, Origin
from newsspot.ingest.speech.models import check_model
from newsspot.ingest.speech.sound import SoundTrack, best_sound
from newsspot.pipeline.transcript.listener import Listener
from subtitle_streams import ffmpeg

ORIGIN = Origin("radio", "radio.wav", 0.0, languages=("en",))
WEATHER = "The weather will be cold in the north of the country tomorrow."
TRAVEL = "Many people are waiting for the train."


def spoken(folder, text):
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", folder / "said.wav", text], check=True)
    return np.frombuffer(b"".join(sound.samples for sound in sounds_in(folder / "said.wav")), "<i2")


def sounds_in(path, lost=(0, 0)):
    with av.open(path) as container:
        stream = best_sound(container.streams.audio)
        track, sounds = SoundTrack(stream), []
        for packet in container.demux(stream):
            time = float((packet.pts - (stream.start_time or 0)) * packet.time_base) if packet.size else None
            if packet.size and not lost[0] <= time < lost[1]:
                sounds += track.feed(packet, time)
        return [*sounds, *track.finish()]


def mixed(seconds, *parts):
    samples = np.zeros(seconds * SAMPLE_RATE, "<i2")
    for start, part in parts:
        samples[start * SAMPLE_RATE :][: len(part)] = part
    return [Sound(float(time), second.tobytes()) for time, second in enumerate(samples.reshape(seconds, -1))]


def heard(items, is_live=False, model="tiny"):
    listener = Listener(ORIGIN, model, is_live)
    batch = listener.open()
    for item in items:
        batch.extend(listener.feed(item))
    batch.extend(listener.close(longest_wait=200))
    return batch


def time_of(batch, word):
    (passage,) = {one.key: one for one in batch.passages if word in one.text}.values()
    place = passage.text.index(word)
    return passage.locate(Extent(0, place, place + len(word)))[0].start


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    check_model("tiny")
    return spoken(tmp_path_factory.mktemp("speech"), WEATHER)


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    return spoken(tmp_path_factory.mktemp("speech"), TRAVEL)


@pytest.mark.parametrize("is_live", [False, True])
def test_words_are_timed_across_windows_and_a_faint_voice_is_heard(weather, travel, is_live):
    batch = heard(mixed(34, (8, weather // 100), (26, travel)), is_live)
    assert {passage.kind for passage in batch.passages} == {"speech"}
    assert time_of(batch, "country") == pytest.approx(10.4, abs=1)
    assert time_of(batch, "people") == pytest.approx(26.2, abs=1)
    assert time_of(batch, "train") == pytest.approx(25 + len(travel) / SAMPLE_RATE, abs=1)
    assert {state for state, _ in batch.coverage} == {HEARD}


def test_silence_noise_and_music_give_no_words(weather):
    times = np.arange(12 * SAMPLE_RATE) / SAMPLE_RATE
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5])[(3 * times).astype(int) % 6] / 12)
    tune = sum(np.sin(2 * np.pi * notes * times * overtone) / overtone for overtone in (1, 2, 3, 4))
    noise = np.random.default_rng(1).normal(0, 2000, 6 * SAMPLE_RATE)
    batch = heard(mixed(25, (3, 6000 * tune * np.exp(-3 * (3 * times % 1))), (17, noise)))
    assert (batch.passages, batch.coverage) == ([], [(HEARD, (0, 25))])


def test_speech_that_subtitles_cover_is_not_recognised(weather, travel):
    cue = Cue(2.0, "CC1", (WEATHER,), duration=4)
    batch = heard([cue, *mixed(22, (1, weather), (15, travel))])
    assert ["people" in passage.text for passage in batch.passages] == [True]


def test_coverage_says_what_was_dropped_when_recognition_falls_behind(weather):
    batch = heard(mixed(400, (1, weather), (392, weather)), is_live=True)
    spans = [span for _, span in batch.coverage]
    assert (spans[0].start, spans[-1].end) == (0, 400)
    assert all(one.end == pytest.approx(other.start) for one, other in pairwise(spans))
    assert sum(span.end - span.start for state, span in batch.coverage if state == UNHEARD) > 100
    assert batch.passages[-1].start == pytest.approx(392, abs=1)


def test_a_model_that_fails_while_live_leaves_the_speech_unheard(weather, tmp_path, caplog):
    batch = heard(mixed(8, (1, weather)), is_live=True, model=str(tmp_path))
    assert (batch.passages, batch.coverage) == ([], [(UNHEARD, (0, 8))])
    assert "radio: speech is not heard" in caplog.text


def test_a_file_is_done_only_as_far_as_it_has_been_recognised():
    listener = Listener(ORIGIN, "tiny")
    progress = []
    for sound in mixed(31):
        listener.feed(sound)
        progress.append(listener.done_until)
    assert (progress[10], progress[30]) == (0, 29)


def test_any_sound_becomes_16_khz_mono_with_its_gaps_kept(tmp_path):
    path = tmp_path / "a.ts"
    inputs = ["-f", "lavfi", "-i", "anullsrc=d=6", "-f", "lavfi", "-i", "sine=440:r=48000:d=6", "-map", 0, "-map", 1]
    ffmpeg(*inputs, "-ac", 6, "-c:a", "ac3", "-metadata:s:0", "language=eng", "-disposition:0", "visual_impaired", path)
    sounds = sounds_in(path, lost=(2, 4))
    gaps = [(one.end, other.time) for one, other in pairwise(sounds) if other.time != one.end]
    assert gaps == [pytest.approx((2, 4), abs=0.05)]
    assert sounds[-1].end == pytest.approx(6, abs=0.05)
    tone = np.frombuffer(sounds[0].samples, "<i2")[:SAMPLE_RATE]
    assert np.abs(np.fft.rfft(tone)).argmax() == 440


def test_a_model_is_read_from_a_folder(weather):
    assert check_model(str(check_model("tiny"))) == check_model("tiny")


@pytest.mark.parametrize("name", ["tinny", "", "/no/such/folder", "./missing", "a/b/c"])
def test_a_name_that_is_no_model_is_refused(name):
    with pytest.raises(UsageError, match="is not a speech model"):
        check_model(name)


def test_a_damaged_model_is_refused(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(UsageError, match="cannot be prepared"):
        check_model(str(tmp_path))


def test_subtitles_alone_load_no_speech_library():
    code = "import sys, newsspot.pipeline.transcript; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert "sentencex" in loaded
    assert not {"faster_whisper", "huggingface_hub", "ctranslate2"} & set(loaded)
