import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest
from made_media import pictures_in, read, shown_time, write
from newsspot import SourceError
from newsspot.core.records.cues import Cue, Sound
from newsspot.core.records.samples import Span
from newsspot.ingest.files.folders import media_at
from newsspot.ingest.recording.clips import Piece, cut
from PIL import Image


@pytest.mark.parametrize(("codec", "suffix"), [("libx264", "mp4"), ("libx264", "ts"), ("mpeg2video", "ts")])
@pytest.mark.parametrize("gop", [1, 12, 25, 40, 50, 200])
def test_samples_are_close_and_truly_timed(tmp_path, codec, suffix, gop):
    samples, (programme,) = read(write(tmp_path / f"a.{suffix}", 8, codec, gop, options={"bf": "2"}))
    times = [sample.time for sample in samples]
    assert np.diff([*times, 8]).max() < 1.5
    assert len(samples) <= 13
    assert [shown_time(sample) for sample in samples] == pytest.approx(times, abs=0.1)
    assert programme.seconds == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("preset", ["veryfast", "medium"])
@pytest.mark.parametrize("gop", [50, 200])
def test_the_frames_that_are_skipped_change_no_pixel(tmp_path, preset, gop):
    path, source = tmp_path / "a.mp4", "testsrc2=size=320x180:duration=6,noise=alls=6:allf=t"
    options = f"-c:v libx264 -preset {preset} -g {gop} -x264-params b-adapt=0:scenecut=0"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, *options.split(), path], check=True)
    with av.open(path) as container:
        pictures = [frame.to_ndarray()[:180] for frame in container.decode(video=0)]
    samples, _ = read(path)
    assert np.diff([sample.time for sample in samples]).max() < 1.5
    for sample in samples:
        np.testing.assert_array_equal(sample.picture, pictures[round(25 * sample.time)])


def test_a_key_frame_that_does_not_come_when_due_leaves_no_gap(tmp_path):
    even, late = (
        write(tmp_path / "a.ts", 4, gop=50),
        write(tmp_path / "b.ts", 4.6, gop=200, first=100, counted_from=100),
    )
    (tmp_path / "both.ts").write_bytes(even.read_bytes() + late.read_bytes())
    samples, _ = read(tmp_path / "both.ts")
    times = [sample.time for sample in samples]
    assert np.diff([*times, 8.6]).max() < 1.5
    assert [shown_time(sample) for sample in samples] == pytest.approx(times, abs=0.1)


def test_a_single_frame_is_sampled(tmp_path):
    assert len(read(write(tmp_path / "a.mp4", 0.04))[0]) == 1


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"aspect": Fraction(3, 2)}, (240, 96)),
        ({"rotation": 90}, (96, 160)),
        ({"pixels": "yuv420p10le"}, (160, 96)),
        ({"pixels": "yuv422p"}, (160, 96)),
    ],
)
def test_frames_are_as_shown_and_in_colour(tmp_path, options, size):
    (sample, *_), (programme,) = read(write(tmp_path / "a.mp4", 1, **options))
    assert programme.sizes == [size]
    blue = np.rot90(sample.chroma, -1 if "rotation" in options else 0)[:, :, 0]
    assert blue.shape == (48, 80)
    assert (blue[:, :30].mean(), blue[:, 50:].mean()) == pytest.approx((200, 128), abs=3)


def test_stills_have_colour_only_if_they_do(tmp_path):
    Image.new("RGB", (40, 20), "red").save(tmp_path / "red.png")
    Image.new("L", (40, 20), 90).save(tmp_path / "grey.png")
    ((red,), _), ((grey,), _) = read(tmp_path / "red.png"), read(tmp_path / "grey.png")
    assert (red.page, red.chroma.shape, red.chroma[0, 0, 1]) == (1, (10, 20, 2), 255)
    assert (grey.chroma, grey.picture[0, 0]) == (None, 90)


def test_time_runs_through_a_rollover(tmp_path):
    _, (programme,) = read(write(tmp_path / "a.ts", 6, first=2**33 // 3600 - 100))
    assert programme.covered == [pytest.approx((0, 6), abs=0.1)]


def test_a_splice_with_another_size(tmp_path):
    parts = write(tmp_path / "a.ts", 3, first=90_000), write(tmp_path / "b.ts", 3, size=(320, 192))
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    _, (programme,) = read(tmp_path / "both.ts")
    assert programme.sizes == [(160, 96), (320, 192)]
    assert programme.seconds == pytest.approx(6, abs=0.3)


def test_a_multiplex(tmp_path):
    path = write(tmp_path / "a.ts", 2, streams=2)
    assert [round(programme.seconds) for programme in read(path)[1]] == [2, 2]
    assert [programme.number for programme in read(path, 2)[1]] == [2]
    with pytest.raises(SourceError, match="no programme 3"):
        read(path, 3)


def test_joining_late_and_losing_a_stretch(tmp_path, caplog):
    data = write(tmp_path / "whole.ts", 20).read_bytes()
    part = len(data) // 188 // 20 * 188
    (tmp_path / "a.ts").write_bytes(data[part * 2 : part * 8] + data[part * 14 :])
    _, (programme,) = read(tmp_path / "a.ts")
    assert len(programme.gaps) == 1
    assert "have no picture" in caplog.text


def test_resuming_gives_nothing_earlier(tmp_path):
    items, _ = read(write(tmp_path / "a.mp4", 8, sound=True), resume_at={1: 5.0}, speech=True)
    assert 4.9 < min(item.time for item in items) < 6
    assert shown_time(pictures_in(items)[0]) == pytest.approx(pictures_in(items)[0].time, abs=0.1)


def test_sound_and_subtitles_share_the_pictures_clock(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:02,000 --> 00:00:03,000\nGood evening\n")
    items, _ = read(write(tmp_path / "a.ts", 4, first=90_000, sound=True), speech=True)
    assert [item.time for item in items if isinstance(item, Cue) and item.lines] == [pytest.approx(2, abs=0.15)]
    sounds = [item for item in items if isinstance(item, Sound)]
    assert (sounds[0].time, sounds[-1].end) == pytest.approx((0, 4), abs=0.2)


def test_radio_needs_speech_and_gives_clips_of_sound(tmp_path):
    path = write(tmp_path / "radio.ts", 5, streams=0, sound=True)
    with pytest.raises(SourceError, match="only audio; add --speech"):
        read(path)
    (tmp_path / "radio.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nGood evening\n")
    items, (programme,) = read(path, speech=True)
    assert [type(item) for item in items].index(Cue) <= 2
    assert not programme.has_picture
    assert programme.covered == [pytest.approx((0, 5), abs=0.2)]
    assert cut([Piece(path, 0)], Span(1, 3), tmp_path / "clip.mp4")
    with av.open(str(tmp_path / "clip.mp4")) as clip:
        assert [stream.type for stream in clip.streams] == ["audio"]
        assert clip.duration / av.time_base == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("name", ["a.ts", "a.mp4", "a.m3u8"])
def test_a_clip_shows_its_period(tmp_path, name):
    path = write(tmp_path / name, 8, gop=50, sound=True)
    assert cut([Piece(path, 100)], Span(103, 106), tmp_path / "clip.mp4")
    items, (programme,) = read(tmp_path / "clip.mp4", speech=True)
    assert shown_time(pictures_in(items)[0]) == pytest.approx(3, abs=0.1)
    assert programme.seconds == pytest.approx(3, abs=0.15)
    assert any(isinstance(item, Sound) for item in items)
    assert not cut([Piece(path, 100)], Span(200, 206), tmp_path / "none.mp4")
    assert not (tmp_path / "none.mp4").exists()


def test_a_folder_gives_playlists_whole_and_follows_links(tmp_path):
    for name in ("top", "elsewhere"):
        (tmp_path / name).mkdir()
    top = tmp_path / "top"
    write(top / "list.m3u8", 3)
    (top / "radio.mp3").write_bytes(b"x")
    write(tmp_path / "elsewhere" / "b.mp4", 0.2)
    (top / "linked").symlink_to(tmp_path / "elsewhere")
    (top / "loop").symlink_to(top)
    assert media_at(str(top)) == [str(top / "linked" / "b.mp4"), str(top / "list.m3u8")]
    assert media_at(str(top), with_sound=True)[-1] == str(top / "radio.mp3")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"not a video" * 99, "not a video"), (None, "No such")]
)
def test_bad_files_name_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(SourceError, match=cause):
        read(tmp_path / "a.mp4")
