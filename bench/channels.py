"""Generated channels with a record of what they show, for the benchmarks and the accuracy floor."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel import Locale
from newsspot import Hit
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.core.text import fold, is_unspaced, scripts_in
from newsspot.match.language.tags import scripts_of, word_frequencies
from newsspot.match.render.fonts import FontStack, bundled_fonts

SLACK = 2.5
SD = Format(1024, 576, "mpeg2video", 0.5, 2_500_000)
LOW = Format(640, 360, "libx264", 1.0, 400_000)
AS_576I = "-flags +ildct+ilme -c:v mpeg2video -b:v 3500k -g 12 -bf 2 -vf scale=720:576,setdar=16/9"
"""FFmpeg's options for a broadcast. Further filters may be appended."""


@cache
def vocabulary(language: str) -> list[str]:
    """wordfreq's words, or for a language that it lacks, those in CLDR's names of places and languages."""
    locale = Locale.parse(language)
    words = list(word_frequencies(language))[:20_000]
    words = words or " ".join([*locale.territories.values(), *locale.languages.values()]).split()
    by_folded = {}
    for word in words:
        folded, scripts = fold(word), scripts_in(word)
        shortest = 2 if is_unspaced(word[0]) else 3
        if scripts and scripts <= scripts_of(language) and " " not in folded and len(folded) >= shortest:
            by_folded[folded] = word
    return list(by_folded.values())


def sentence(words: list[str], rng: random.Random, letters: int) -> str:
    """About as wide as so many Latin letters. Common words come oftener."""
    letter_width = 2.5 if "Hani" in scripts_in(words[0]) else 1
    chosen: list[str] = []
    while sum(map(len, chosen)) * letter_width < letters:
        chosen.append(words[int(len(words) * rng.random() ** 2)])
    return " ".join(chosen)


class Marks(NamedTuple):
    appearances: int
    found: int
    false_hits: int

    @property
    def f1(self) -> float:
        return 2 * self.found / (self.appearances + self.found + self.false_hits)


@dataclass
class Channel:
    language: str
    seconds: int
    format: Format = SD
    seed: int = 0

    def __post_init__(self) -> None:
        rng, words = random.Random(f"{self.language}{self.seed}"), vocabulary(self.language)
        headlines = [Shown(sentence(words, rng, 30), start, start + 3) for start in range(0, self.seconds, 3)]
        crawl = [sentence(words, rng, 30) for _ in range(min(self.seconds // 3, 60) + 3)]
        fonts = FontStack(bundled_fonts(rng.choice((400, 700, 900))))
        self.footage = Footage(headlines, crawl, "", self.format, fonts, bare=rng.random() < 0.4, seed=self.seed)

    def write(self, folder: Path) -> Path:
        path = folder / f"{self.language}-{self.format.height}-{self.seconds}-{self.seed}.ts"
        return path if path.exists() else self.footage.write(path, self.seconds)

    def marks(self, find: Callable[[list[str]], Iterable[Hit]]) -> Marks:
        """For the words shown and as many that are not."""
        crawled = list(self.footage.crawl_times(self.seconds))
        lines = [*self.footage.headlines, *crawled]
        whole = [*self.footage.headlines, *(one for one in crawled if one.start > 0 and one.end < self.seconds)]
        shown = sorted({word for line in whole for word in line.text.split()})
        absent = random.Random(0).sample(vocabulary(self.language), len(shown))
        hits = list(find(list(dict.fromkeys(shown + absent))))

        def meets(hit: Hit, line: Shown) -> bool:
            words = fold(line.text).replace(" ", "") if is_unspaced(hit.keyword[0]) else fold(line.text).split()
            return fold(hit.keyword) in words and hit.start <= line.end + SLACK and line.start <= hit.end + SLACK

        wanted = {(word, line) for line in whole for word in line.text.split()}
        found = sum(any(hit.keyword == word and meets(hit, line) for hit in hits) for word, line in wanted)
        false_hits = sum(not any(meets(hit, line) for line in lines) for hit in hits)
        return Marks(len(wanted), found, false_hits)
