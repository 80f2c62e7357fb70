"""Accuracy on generated channels: matching by language, the detector alone, and false alerts."""

import random
import tempfile
from functools import partial
from pathlib import Path

import click
import cv2
import newsspot
import numpy as np
from channels import LOW, SD, Channel, sentence, vocabulary
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.core.records.passages import Origin
from newsspot.core.records.samples import Box, Sample
from newsspot.core.records.terms import Term
from newsspot.detect.lines import find_lines
from newsspot.match.language.tags import word_frequencies
from newsspot.match.readings import reading_of
from newsspot.match.term_sets import TermSet
from newsspot.pipeline.extractor import Extractor, ExtractorSettings

TRAINED = "en vi ru el ar he hi bn ta te kn ml th lo hy am ko zh"
UNSEEN = "dv iu"
_INK = 20  # the red of a headline's letters


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("languages", nargs=-1)
@click.option("--features", default="learned")
@click.option("--seconds", default=21)
def matching(languages: tuple[str, ...], features: str, seconds: int) -> None:
    """F1 for each language, at 576 rows and at 360. Thaana and Canadian syllabics were never trained on."""
    with tempfile.TemporaryDirectory() as folder:
        for language in languages or f"{TRAINED} {UNSEEN}".split():
            row = []
            for seed, size in enumerate((SD, LOW)):
                channel = Channel(language, seconds, size, seed)
                marks = channel.marks(
                    partial(newsspot.spot, channel.write(Path(folder)), lang=language, features=features)
                )
                counts = f"{marks.found} of {marks.appearances}, {marks.false_hits} false"
                row.append(f"{size.height}: F1 {marks.f1:.3f} ({counts})")
            print(language, *row, sep="\t", flush=True)


def compressed(footage: Footage, time: float) -> Sample:
    grey = cv2.cvtColor(footage.frame(time), cv2.COLOR_RGB2GRAY)
    return Sample(time, cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 50])[1], 0))


@main.command()
def detector() -> None:
    """The share of headlines that are cut as one box with all of their ink, within a fifth of their height."""
    rng, outcomes = random.Random(0), []
    for language in f"{TRAINED} {UNSEEN}".split() * 20:
        headlines, size = [Shown(sentence(vocabulary(language), rng, 25), 0, 1)], rng.choice((SD, LOW))
        true = _ink_box(headlines, size)
        footage = Footage(headlines, format=size, bare=rng.random() < 0.5, seed=rng.randrange(999))
        boxes = find_lines(compressed(footage, 0))
        outcomes.append([any(_fits(box, true) for box in boxes), any(box.in_row_with(true) for box in boxes)])
    whole, seen = np.mean(outcomes, 0)
    print(f"{len(outcomes)} lines: {seen:.1%} seen, {whole:.1%} cut whole")


def _ink_box(headlines: list[Shown], size: Format) -> Box:
    """Where the headline's dark ink lies on its plate."""
    with_text, without = (Footage(lines, format=size).frame(0)[:, :, 0] == _INK for lines in (headlines, []))
    is_ink = with_text & ~without
    is_ink[: int(0.76 * size.height)] = False
    left, top, width, height = cv2.boundingRect(is_ink.view(np.uint8))
    return Box(left, top, left + width, top + height)


def _fits(box: Box, true: Box) -> bool:
    short = max(box.top - true.top, true.bottom - box.bottom, (box.left - true.left) / 3, (true.right - box.right) / 3)
    return short < 0.2 * true.height and box.height < 1.5 * true.height


@main.command("false-alerts")
@click.option("--minutes", default=60)
def false_alerts(minutes: int) -> None:
    """Watch 500 names that never appear, in frames at one a second: densely captioned, and then without text."""
    rng = random.Random(0)
    foreign = {
        word for tag in ("es", "id", "tr", "it") for word in vocabulary(tag) if len(word) >= 5 and word.isascii()
    }
    terms = TermSet(Term(name) for name in rng.sample(sorted(foreign - set(word_frequencies("en"))), 500))
    captioned = [Channel("en", 60, rng.choice((SD, LOW)), minute).footage for minute in range(minutes)]
    without_text = [Footage([], seed=minute) for minute in range(minutes // 6)]
    for footages in (captioned, without_text):
        hits, word_count = [], 0
        while footages:
            footage = footages.pop()  # so that its pictures are freed
            hits += _hits_in_a_minute(footage, terms)
            lines = [*footage.headlines, *footage.crawl_times(60)] if footage.headlines else []
            word_count += sum(len(line.text.split()) for line in lines)
        print(f"{word_count:,} words shown: {len(hits)} hits", *sorted(hits))


def _hits_in_a_minute(footage: Footage, terms: TermSet) -> set[str]:
    extractor = Extractor(Origin("bench", "bench", 0, languages=("en",)), ExtractorSettings(snapshots=False))
    batches = [extractor.feed(compressed(footage, time)) for time in range(60)]
    passages = [passage for batch in [*batches, extractor.close()] for passage in batch.passages]
    return {match.term.text for passage in passages for match in reading_of(passage).find(terms)}


if __name__ == "__main__":
    main()
