"""Fit the decision's constants on generated lines, and print them for `match/decision.py`. Needs no PyTorch."""

import random
from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from newsspot.core.text import fold
from newsspot.match.learned.decision import CALIBRATION, THRESHOLD, Calibration, boosts, opposed, scores
from newsspot.match.learned.reader import Reader
from newsspot.match.learned.tree import tree_of
from newsspot.match.learned.warp import warp
from newsspot.match.render.fonts import reference_fonts
from newsspot.match.render.glyphs import UNSPACED, Word, words_of

from .line_samples import LineSampler
from .places import WORK
from .scenery import Scenery
from .scripts import TRAINED, Script, load_scripts

LANGUAGES = {
    "latin": "en", "cyrillic": "ru", "arabic": "ar", "nastaliq": "ur", "devanagari": "hi", "bengali": "bn",
    "tamil": "ta", "telugu": "te", "kannada": "kn", "thai": "th", "ethiopic": "am", "hangul": "ko", "han": "zh",
}  # fmt: skip
# Every word of the language is tried on every line, but people watch the words that are in the news.
_FALSE_WEIGHT = 0.15
_HARDNESS = 0.7


class Trials:
    """Each place where some word might be, whether it is, and the rivals for that place."""

    def __init__(self) -> None:
        self._lists: dict[str, list[float]] = defaultdict(list)
        self.shown = 0

    def add(self, script: Script, sampler: LineSampler, lines: int) -> None:
        reader, samples = Reader([LANGUAGES[script.name]]), [sampler.sample(script, _HARDNESS) for _ in range(lines)]
        lexicon = reader.lexicon
        spellings = {fold(word) for word in script.languages[0].words[:60_000]}
        spellings |= {word for sample in samples for word in sample.whole_words}
        known: dict[Word, str] = {words_of(word, reference_fonts())[0]: word for word in spellings if word}
        words = [word for word in known if len(word.shapes) > 1]
        tree, twins = tree_of(words), np.array([lexicon.tree.number_of(word) for word in words], np.int32)
        for sample in samples:
            reading = reader.read(sample.picture)
            found, rivals = warp(reading.lattice, tree), reading.rivals
            against = opposed(found, twins[found.words], rivals)
            unseen = {word for word in sample.whole_words if len(words_of(word, reference_fonts())[0].shapes) > 1}
            self.shown += len(unseen)
            for place in np.argsort(-found.chances):
                word, twin = words[found.words[place]], twins[found.words[place]]
                shown = known[word] in unseen
                anywhere = sample.text.replace(" ", "") if word.ends == UNSPACED else sample.text.split()
                if shown or known[word] not in anywhere:
                    unseen.discard(known[word])
                    own = rivals.words[against[place]]
                    self._note(
                        owner=[len(self._lists["shown"])] * len(own), rival_chance=rivals.chances[against[place]]
                    )
                    self._note(rival_frequency=lexicon.frequencies[own], rival_surprise=lexicon.surprises[own])
                    self._note(shown=[shown], chance=[found.chances[place]], surprise=[word.surprise])
                    self._note(frequency=[lexicon.frequencies[twin] * (twin >= 0)])
                    self._note(unlisted_part=[word.ends == UNSPACED and twin < 0])
        self._arrays = {name: np.array(values) for name, values in self._lists.items()}

    def _note(self, **values: np.ndarray | list[float]) -> None:
        for name, some in values.items():
            self._lists[name].extend(some)

    def judged(self, fit: Calibration) -> tuple[float, float, float]:
        """The loss, the recall and the weighted precision."""
        trials = self._arrays
        added = trials["rival_chance"] * (boosts(trials["rival_frequency"], trials["rival_surprise"], fit) - 1)
        opposition = np.bincount(trials["owner"].astype(int), added, len(trials["shown"]))
        boost = boosts(trials["frequency"], trials["surprise"], fit)
        score = scores(trials["chance"], boost, opposition, trials["unlisted_part"], fit)
        shown, hits = trials["shown"], score >= THRESHOLD
        weights = np.where(shown, 1, _FALSE_WEIGHT)
        loss = -(weights * np.log(np.where(shown, score, 1 - score) + 1e-6)).sum() / self.shown
        return loss, (hits & shown).sum() / self.shown, (hits & shown).sum() / (hits * weights).sum()


def fitted(trials: Trials, fixed: set[str]) -> Calibration:
    """Descend one constant at a time."""
    fit, loss = CALIBRATION, trials.judged(CALIBRATION)[0]
    for step in np.geomspace(0.5, 0.01, 40):
        for name in set(Calibration._fields) - fixed:
            for sign in (-1, 1):
                size = sign * step * (0.15 if name.endswith("weight") else 1)
                while (
                    lower := trials.judged(tried := fit._replace(**{name: getattr(fit, name) + size}))[0]
                ) < loss - 1e-6:
                    fit, loss = tried, lower
    return Calibration(*(round(float(value), 2) for value in fit))


@click.command(help=__doc__)
@click.option("--work", type=Path, default=WORK, help="The fetched fonts.")
@click.option("--lines", default=500, help="For each script.")
def main(work: Path, lines: int) -> None:
    trials = trials_of(work, lines)
    fit = fitted(trials, fixed={"most"})  # a higher cap would make the search index grow
    print(fit, "loss {:.3f}, recall {:.3f}, precision {:.3f}".format(*trials.judged(fit)))


def trials_of(work: Path, lines: int) -> Trials:
    table = {name: (TRAINED[name][0], 1.0, TRAINED[name][2].split()[0]) for name in LANGUAGES}
    scripts, trials = load_scripts(work, table), Trials()
    sampler = LineSampler(scripts[0], Scenery(random.Random(0), 60), lambda word: [0])
    for script in scripts:
        trials.add(script, sampler, lines)
    return trials


if __name__ == "__main__":
    main()
