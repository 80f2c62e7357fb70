import gc
import weakref
from fractions import Fraction

import av
import numpy as np
import pytest
from newsspot import SourceError
from newsspot.core.parallel import Crew
from newsspot.ingest.files.folders import media_at
from newsspot.ingest.files.source import open_source


def write(path, seconds, codec="libx264", gop=25, first=0, size=(160, 96), pixels="yuv420p", streams=1, **options):
    """Each frame's brightness is its number."""
    aspect, rotation = options.pop("aspect", None), options.pop("rotation", 0)
    with av.open(str(path), "w") as container:
        videos = [container.add_stream(codec, 25, options) for _ in range(streams)]
        for video in videos:
            (video.width, video.height), video.gop_size, video.pix_fmt = size, gop, pixels
            if aspect:
                video.codec_context.sample_aspect_ratio = aspect
            if rotation:
                video.set_display_rotation(rotation)
        for number in range(round(seconds * 25)):
            planes = np.full((size[1] * 3 // 2, size[0]), 16 + number % 220, np.uint8)
            for video in videos:
                frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
                frame.pts, frame.time_base = first + number, Fraction(1, 25)
                container.mux(video.encode(frame))
        for video in videos:
            container.mux(video.encode())
    return path


def read(path, programme=None, threads=1):
    with open_source(str(path), programme) as source, Crew(threads) as crew:
        return [sample for _, sample in source.samples(None, crew)], source.programmes


@pytest.mark.parametrize(("codec", "suffix"), [("libx264", "mp4"), ("libx264", "ts"), ("mpeg2video", "ts")])
@pytest.mark.parametrize("gop", [1, 12, 25, 40, 50, 200])
def test_samples_are_close_and_truly_timed(tmp_path, codec, suffix, gop):
    samples, (programme,) = read(write(tmp_path / f"a.{suffix}", 8, codec, gop, sc_threshold="0", bf="2"))
    times = [sample.time for sample in samples]
    assert np.diff([*times, 8]).max() < 1.5
    assert len(samples) <= 13
    assert [sample.picture.mean() - 16 for sample in samples] == pytest.approx(np.array(times) * 25, abs=2.5)
    assert programme.seconds == pytest.approx(8, abs=0.1)


def test_a_single_frame_is_sampled(tmp_path):
    assert len(read(write(tmp_path / "a.mp4", 0.04))[0]) == 1


@pytest.mark.parametrize(
    ("options", "size"),
    [({"aspect": Fraction(3, 2)}, (240, 96)), ({"rotation": 90}, (96, 160)), ({"pixels": "yuv420p10le"}, (160, 96))],
)
def test_frames_are_as_shown(tmp_path, options, size):
    assert read(write(tmp_path / "a.mp4", 1, **options))[1][0].sizes == [size]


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


def test_joining_late_and_losing_a_stretch(tmp_path, news, caplog):
    data = news.read_bytes()
    part = len(data) // 188 // 20 * 188
    (tmp_path / "a.ts").write_bytes(data[part * 2 : part * 8] + data[part * 14 :])
    _, (programme,) = read(tmp_path / "a.ts")
    assert len(programme.gaps) == 1
    assert "have no picture" in caplog.text


def test_a_playlist_in_a_folder_is_one_source(tmp_path):
    write(tmp_path / "list.m3u8", 6)
    assert media_at(str(tmp_path)) == [str(tmp_path / "list.m3u8")]
    assert read(tmp_path / "list.m3u8")[1][0].seconds == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize(("codec", "suffix"), [("libx264", "mp4"), ("mpeg2video", "ts")])
@pytest.mark.parametrize("gop", [1, 12, 37, 50, 700])
def test_decoders_that_take_turns_miss_nothing(tmp_path, codec, suffix, gop):
    path = write(
        tmp_path / f"a.{suffix}", 60, codec, gop, size=(160, 120), sc_threshold="0", bf="2", aspect=Fraction(4, 3)
    )
    samples, (programme,) = read(path, threads=3)
    times = np.array([sample.time for sample in samples])
    assert 0 < np.diff([*times, 60]).min() <= np.diff([*times, 60]).max() < 1.5
    assert [sample.picture.mean() - 16 for sample in samples] == pytest.approx((times * 25).round() % 220, abs=2.5)
    assert (programme.sizes, programme.damaged_packets) == ([(213, 120)], 0)
    with open_source(str(path)) as source, Crew(3) as crew:
        assert 29 < next(source.samples({1: 30.0}, crew))[1].time < 31.5


def test_a_crew_samples_each_programme_of_a_multiplex_as_one_thread_does(tmp_path):
    path = write(tmp_path / "a.ts", 40, "mpeg2video", 12, streams=3)
    alone, shared = (sorted((one.time, one.picture.mean()) for one in read(path, threads=n)[0]) for n in (1, 2))
    assert len(alone) > 110
    assert shared == alone


def test_a_closed_source_does_not_wait_for_the_garbage_collector(tmp_path):
    path = write(tmp_path / "a.mp4", 30)
    gc.disable()
    try:
        with open_source(str(path)) as source, Crew(2) as crew:
            assert len(list(source.samples(None, crew))) >= 30
        remains = weakref.ref(source)
        del source
        assert remains() is None
    finally:
        gc.enable()
