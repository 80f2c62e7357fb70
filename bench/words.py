"""Measure stems and transliteration on lists of words.

FOLDER holds lemmas-LANGUAGE.tsv (lemma, form) and romanised-LANGUAGE.tsv (Latin spelling, native spelling).
"""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import click
import newsspot
import wordfreq
from babel import Locale
from newsspot.app.demo.footage import Footage, Format, Shown
from newsspot.core.text import fold
from newsspot.query.forms.inflection.stems import Stems, snowball
from newsspot.query.forms.transliteration.beam_search import from_list, generated, writer_for
from newsspot.query.forms.transliteration.phrases import transliterations
from newsspot.query.forms.transliteration.pronunciation import pronunciations
from newsspot.query.forms.vocabulary import Language

Pairs = list[tuple[str, str]]


def pairs_in(path: Path, every: int = 1) -> Pairs:
    rows = [tuple(map(fold, line.split("\t"))) for line in path.read_text("utf-8-sig").splitlines()[::every]]
    return [_last_words(one, other) for one, other in rows]


def _last_words(one: str, other: str) -> tuple[str, str]:
    """A search inflects the last word of a phrase, so cross-stitch and cross-stitches stand for their last words."""
    (start, _, last), (other_start, _, other_last) = one.rpartition(" "), other.rpartition(" ")
    return (last, other_last) if start == other_start else (one, other)


def share(marks: Iterable[bool]) -> str:
    return f"{statistics.mean(marks):.1%}"


def measure_stems(tag: str, pairs: Pairs) -> None:
    """A merge is wrong if a form's search finds another word of the file with which it shares no lemma."""
    language = Language(tag, tuple(sorted({word for pair in pairs for word in pair})))
    lemmas = defaultdict(set)
    for lemma, form in pairs:
        lemmas[form].add(lemma)
        lemmas[lemma].add(lemma)
    for name, stemmer in (("learned affixes alone", None), ("with Snowball", snowball(tag))):
        stems = Stems(language.words, language.affixes, stemmer)
        found = {word: {fold(form) for form in stems.forms(word)} for word in lemmas}
        merges = [(word, other) for word, others in found.items() for other in others if other in lemmas]
        print(
            f"lemmas-{tag}, {name}: {len(pairs)} forms;",
            f"in the lemma's cluster {share(lemma in stems.clusters(form) for lemma, form in pairs)};",
            f"right stem {share(stems.stem(form) == lemma for lemma, form in pairs)};",
            f"found by the lemma's search {share(form == lemma or form in found[lemma] for lemma, form in pairs)};",
            f"wrong merges {share(not lemmas[word] & lemmas[other] for word, other in merges)}",
        )


def measure_listed(language: Language, pairs: Pairs, misses: bool) -> None:
    tag = language.tag
    writer = writer_for(min(language.scripts), tag)
    among_three, searched, counts, seconds = [], [], [], []
    assert writer
    for latin, native in pairs:
        best = list(from_list(pronunciations(latin), writer, language.words))
        among_three.append(native in map(fold, best))
        started = time.process_time()
        spellings = transliterations(latin, language)
        seconds.append(time.process_time() - started)
        searched.append(native in map(fold, spellings[:3]))
        counts.append(len(spellings))
        if misses and not searched[-1]:
            print(" ", latin, native, "far" if among_three[-1] else "", *best)
    print(
        f"romanised-{tag}, lexicon of {len(language.words.words)}: {len(pairs)} words;",
        f"among the 3 nearest listed words {share(among_three)}; among a search's first 3 {share(searched)};",
        f"searches with at most 3 spellings {share(count <= 3 for count in counts)};",
        f"p95 {statistics.quantiles(seconds, n=20)[-1] * 1000:.0f} ms",
    )


def measure_generated(name: str, tag: str, pairs: Pairs, misses: bool) -> None:
    writer, found, counts = writer_for(min(Language(tag).scripts), tag), [], []
    assert writer
    for latin, native in pairs:
        heard = pronunciations(latin)
        spellings = list(generated(heard, writer)) if heard else []
        found.append(native in map(fold, spellings))
        counts.append(len(spellings))
        if misses and not found[-1]:
            print(" ", latin, native, *spellings[:1])
    print(f"{name}, no lexicon: {len(pairs)} words; found {share(found)}; median {statistics.median(counts)} spellings")


def measure_captions(tag: str, pairs: Pairs) -> None:
    """Show the native spellings three to a headline, and spot every spelling that the Latin ones give."""
    seconds, language = 3, Language(tag)
    starts = [number // 3 * seconds for number in range(len(pairs))]
    lines = [" ".join(native for _, native in pairs[first : first + 3]) for first in range(0, len(pairs), 3)]
    shown = [Shown(line, number * seconds, (number + 1) * seconds) for number, line in enumerate(lines)]
    spellings = [set(transliterations(latin, language)) for latin, _ in pairs]
    with tempfile.TemporaryDirectory() as folder:
        footage = Footage(shown, format=Format(640, 360, "libx264", 1.0, 700_000))
        video = footage.write(Path(folder, "names.ts"), len(lines) * seconds)
        hits = list(newsspot.spot(video, sorted(set().union(*spellings)), lang=tag))
    timely = [
        [hit.start < start + seconds and hit.end >= start for hit in hits if hit.keyword in asked]
        for start, asked in zip(starts, spellings, strict=True)
    ]
    print(
        f"captions in {tag}, no lexicon: {len(pairs)} words; found {share(map(any, timely))};",
        f"also found where not shown {share(not all(marks) for marks in timely)}",
    )


def cities(tag: str) -> Pairs:
    """The one-word names of the cities in CLDR's time zones, which lie all over the world."""
    zones = Locale.parse(tag).time_zones.items()
    pairs = [(fold(zone.rpartition("/")[2]), fold(about["city"])) for zone, about in zones if "city" in about]
    return [pair for pair in pairs if len(" ".join(pair).split()) == 2]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="*", help="A pattern for the files' names.")
@click.option("--every", default=1, help="Take one romanised word in this many.")
@click.option("--misses", is_flag=True, help="Print each word that is missed.")
@click.option("--captions", default=0, help="Also spot this many names in generated Telugu captions.")
def main(folder: Path, only: str, every: int, misses: bool, captions: int) -> None:
    for path in sorted(folder.glob(f"{only}.tsv")):
        kind, _, tag = path.stem.partition("-")
        if kind == "lemmas":
            measure_stems(tag, pairs_in(path))
        elif kind == "romanised":
            pairs = pairs_in(path, every)
            measure_listed(Language(tag, tuple(native for _, native in pairs_in(path))), pairs, misses)
            measure_generated(path.stem, tag, pairs, False)
            # The files do not mark names. A spelling that English text uses is a name or an English word.
            known = [pair for pair in pairs if wordfreq.word_frequency(pair[0], "en")]
            measure_generated(f"{path.stem}, spellings that English text uses", tag, known, misses)
            measure_generated(f"CLDR's cities in {tag}", tag, cities(tag), misses)
            if captions and tag == "te":
                measure_captions(tag, known[:captions])


if __name__ == "__main__":
    main()
