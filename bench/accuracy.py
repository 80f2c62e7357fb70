"""Accuracy on generated channels: matching by language, the detector alone, and false alerts."""

import random
import tempfile
from pathlib import Path

import click
import cv2
import newsspot
import numpy as np
from channels import LOW, SD, Channel, f1, sentence, vocabulary
from newsspot.app.demo.footage import Footage, Shown
from newsspot.app.spotting import matcher_for
from newsspot.core.records import Box, Sample
from newsspot.detect.lines import find_lines
from newsspot.detect.tracker import Tracker
from newsspot.match.language.tags import word_frequencies

TRAINED = "en vi ru el ar he hi bn ta te kn ml th am ko zh"
UNSEEN = "hy lo"


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("languages", nargs=-1)
@click.option("--features", default="learned")
@click.option("--seconds", default=21)
def matching(languages: tuple[str, ...], features: str, seconds: int) -> None:
    """F1 for each language, at 576 rows and at 360. Armenian and Lao were never trained on."""
    with tempfile.TemporaryDirectory() as folder:
        for language in languages or f"{TRAINED} {UNSEEN}".split():
            row = []
            for seed, look in enumerate((SD, LOW)):
                channel = Channel(language, seconds, look, seed)
                path = channel.write(Path(folder))
                marks = channel.marks(
                    lambda words, p=path, t=language: newsspot.spot(p, words, lang=t, features=features)
                )
                row.append(f"{look.height}: F1 {f1(*marks):.3f} ({marks[1]} of {marks[0]}, {marks[2]} false)")
            print(language, *row, sep="\t", flush=True)


def compressed(footage: Footage, time: float) -> np.ndarray:
    grey = cv2.cvtColor(footage.frame(time), cv2.COLOR_RGB2GRAY)
    return cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 50])[1], 0)


@main.command()
def detector() -> None:
    """The share of headlines that are cut as one box with all of their ink, within a fifth of their height."""
    rng, outcomes = random.Random(0), []
    for language in f"{TRAINED} {UNSEEN}".split() * 20:
        line, look = [Shown(sentence(vocabulary(language), rng, 25), 0, 1)], rng.choice((SD, LOW))
        ink = Footage(line, format=look).frame(0)[:, :, 0] == 20
        ink[: int(0.76 * look.height)] = False
        left, top, width, height = cv2.boundingRect(
            (ink & (Footage([], format=look).frame(0)[:, :, 0] != 20)).view("u1")
        )
        true = Box(left, top, left + width, top + height)
        boxes = find_lines(compressed(Footage(line, format=look, bare=rng.random() < 0.5, seed=rng.randrange(999)), 0))
        outcomes.append([any(_fits(box, true) for box in boxes), any(box.in_row_with(true) for box in boxes)])
    whole, seen = np.mean(outcomes, 0)
    print(f"{len(outcomes)} lines: {seen:.1%} seen, {whole:.1%} cut whole")


def _fits(box: Box, true: Box) -> bool:
    short = max(box.top - true.top, true.bottom - box.bottom, (box.left - true.left) / 3, (true.right - box.right) / 3)
    return short < 0.2 * true.height and box.height < 1.5 * true.height


@main.command("false-alerts")
@click.option("--minutes", default=60)
def false_alerts(minutes: int) -> None:
    """Watch 500 names that never appear, in frames at one a second: densely captioned, and then without text."""
    rng, words = random.Random(0), vocabulary("en")
    known, foreign = set(word_frequencies("en")), [word for tag in ("es", "id", "tr", "it") for word in vocabulary(tag)]
    names = rng.sample(sorted({word for word in foreign if len(word) >= 5 and word.isascii()} - known), 500)
    matcher = matcher_for(names, ["en"], "learned", 0.5)
    for has_text in (True, False):
        hits, count = set(), 0
        for minute in range(minutes if has_text else minutes // 6):
            footage = Channel("en", 60, rng.choice((SD, LOW)), minute).footage if has_text else Footage([], seed=minute)
            tracker = Tracker(matcher.same_text)
            captions = [one for time in range(60) for one in tracker.update(Sample(time, compressed(footage, time)))]
            for caption in captions + tracker.close():
                hits |= {(minute, one.keyword) for one in matcher.find(caption.picture)}
            count += (
                sum(len(line.text.split()) for line in [*footage.headlines, *footage.crawl_times(60)])
                if has_text
                else 0
            )
        print(f"{minute + 1} minutes, {count:,} words of {len(words):,} kinds: {len(hits)} hits", *sorted(hits))


if __name__ == "__main__":
    main()
