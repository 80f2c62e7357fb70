"""Voice detection (Silero) and speech recognition (Whisper), both through faster-whisper."""

import logging
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.records.cues import SAMPLE_RATE
from ...core.records.samples import Span
from .models import loaded, require_extra

log = logging.getLogger(__name__)

_WHISPER_NAMES = {"nb": "no", "jv": "jw", "fil": "tl"}
_MOST_COMPRESSION = 2.4
"""Text that compresses better than this is a phrase that the model is stuck repeating."""
_MOST_TOKENS = 440
_SHORTEST_RETRIED = 2.0
_LOUDNESS = 0.08


class HeardWord(NamedTuple):
    text: str
    start: float
    end: float
    joins_last: bool
    """Whether no space stands before it, as in the second half of l'accident."""


def voiced(samples: Floats, longest: float) -> list[Span]:
    """The stretches in which somebody speaks, in seconds. One that outlasts `longest` is parted at a short pause."""
    require_extra()
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=250, max_speech_duration_s=longest, min_silence_duration_ms=300, speech_pad_ms=200
    )
    found = get_speech_timestamps(samples.copy(), options, SAMPLE_RATE)
    return [Span(one["start"] / SAMPLE_RATE, one["end"] / SAMPLE_RATE) for one in found]


class Recogniser:
    """With one language it takes all speech for that. With several it chooses among them, and with none among all."""

    def __init__(self, model: str, languages: tuple[str, ...]) -> None:
        self._model = model
        codes = (language.partition("-")[0].lower() for language in languages)
        self._languages = list(dict.fromkeys(_WHISPER_NAMES.get(code, code) for code in codes))

    def words(self, samples: Floats, stretches: list[Span]) -> tuple[list[HeardWord], str]:
        """What is said in these stretches of the samples, and its language. The model hears nothing else."""
        words, language = self._recognised(samples, stretches, None)
        # Whisper sometimes passes over a whole sentence, most often at a change of speaker.
        long = [one for one in stretches if one.end - one.start >= _SHORTEST_RETRIED]
        missed = [one for one in long if not any(one.start < word.end < one.end for word in words)]
        if missed and missed != stretches:
            words += self._recognised(samples, missed, language)[0]
        return sorted(words, key=lambda word: word.start), language

    def _recognised(self, samples: Floats, stretches: list[Span], language: str | None) -> tuple[list[HeardWord], str]:
        model = loaded(self._model)
        from faster_whisper.transcribe import restore_speech_timestamps

        chunks = [{"start": round(one.start * SAMPLE_RATE), "end": round(one.end * SAMPLE_RATE)} for one in stretches]
        speech = np.concatenate([_levelled(samples[chunk["start"] : chunk["end"]]) for chunk in chunks])
        segments, about = model.transcribe(
            speech,
            language=language or self._language_of(speech),
            beam_size=1,
            temperature=0.0,  # sampling would make two runs disagree
            condition_on_previous_text=False,
            without_timestamps=True,
            word_timestamps=True,
            max_new_tokens=_MOST_TOKENS,
        )
        words = []
        # A second segment would be what follows the last word. It doubles the cost, and its words are invented.
        for segment in restore_speech_timestamps(islice(segments, 1), chunks, SAMPLE_RATE):
            heard = [word for word in segment.words if word.word.strip()]
            if segment.compression_ratio > _MOST_COMPRESSION:
                heard = [word for word in heard if word.end > word.start]  # the repeats take no time
            for number, word in enumerate(heard):
                joins_last = number > 0 and not word.word.startswith(" ")
                words.append(HeardWord(word.word.strip(), float(word.start), float(word.end), joins_last))
        return words, about.language

    def _language_of(self, speech: Floats) -> str | None:
        model = loaded(self._model)
        known = [language for language in self._languages if language in model.supported_languages]
        if self._languages and not known:
            log.warning("the speech model knows no %s, and will guess the language", " or ".join(self._languages))
            self._languages = []
        if len(known) < 2:
            return known[0] if known else None
        _, _, likelihoods = model.detect_language(speech)
        return max(known, key=dict(likelihoods).__getitem__)


def _levelled(speech: Floats) -> Floats:
    """Whisper takes a quiet voice beside a loud one, such as a caller's beside the studio's, for background."""
    gain = _LOUDNESS / max(float(speech.std()), 1e-5)
    return np.asarray(np.clip(speech * gain, -1, 1), np.float32)
