"""This downloads Whisper's smallest model. espeak-ng says the words."""

import subprocess
import time
import wave
from math import inf

from live import eventually
from live_stages import ZERO, SinkStage
from newsspot.core.records.alerts import Rule
from newsspot.core.records.cues import SAMPLE_RATE, Sound
from newsspot.core.records.live import Frame
from newsspot.index.store import Store
from newsspot.ingest.speech.models import check_model
from newsspot.pipeline.kafka.frames import packed_frame, unpacked_frame
from newsspot.pipeline.kafka.updates import packed_update, unpacked_update
from newsspot.pipeline.live.settings import ChannelSettings
from newsspot.pipeline.live.work.speech import SpeechWorker


def test_sound_alerts_and_is_replayed_until_it_has_been_recognised(tmp_path):
    check_model("tiny")
    said, padded = tmp_path / "said.wav", tmp_path / "padded.wav"
    subprocess.run(
        [
            "espeak-ng",
            "-v",
            "en-us",
            "-s",
            "140",
            "-w",
            said,
            "The weather will be cold in the north of the country tomorrow.",
        ],
        check=True,
    )
    subprocess.run(["ffmpeg", "-v", "error", "-i", said, "-af", "apad", "-t", "20", "-ar", "16000", padded], check=True)
    worker, settings, updates = SpeechWorker("one"), ChannelSettings(("en",), speech="tiny"), []
    with wave.open(str(padded)) as file:
        for second in range(20):
            frame = Frame("one", ZERO, 0, time.time(), Sound(float(second), file.readframes(SAMPLE_RATE)))
            updates += worker.take(unpacked_frame(packed_frame(frame)), settings)
            if second == 2:
                assert worker.replay_from == ZERO
    eventually(lambda: updates.extend(worker.checkpoint()) or worker.replay_from > ZERO)
    updates += worker.close()
    assert worker.replay_from == inf
    with Store.open(tmp_path / "archive", create=True) as store:
        sink = SinkStage(store, Rule("w", "weather OR north OR country"))
        sink.take(*(unpacked_update(packed_update(update), {}) for update in updates))
    assert [alert.kind for alert in sink.alerts] == ["speech"], updates
