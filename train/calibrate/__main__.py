"""Fit the constants that depend on the encoder to generated lines, and print them."""

import random
from pathlib import Path

import click

from ..data.line_samples import LineSampler
from ..data.scenery import Scenery
from ..data.scripts import TRAINED, load_scripts
from ..places import WORK
from .script_detection import ScriptTrials
from .words import WordTrials

LANGUAGES = {
    "latin": "en", "cyrillic": "ru", "arabic": "ar", "nastaliq": "ur", "devanagari": "hi", "bengali": "bn",
    "tamil": "ta", "telugu": "te", "kannada": "kn", "thai": "th", "ethiopic": "am", "hangul": "ko", "han": "zh",
}  # fmt: skip
_HARDNESS = 0.7
_SCRIPT_TRIALS_SHARE = 0.2  # of the lines, since each costs far more than a word's trial does


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--work", type=Path, default=WORK, help="The fetched fonts.")
@click.option("--lines", default=500, help="For each script.")
def main(work: Path, lines: int) -> None:
    first_languages = {name: (TRAINED[name][0], 1.0, TRAINED[name][2].split()[0]) for name in LANGUAGES}
    scripts = load_scripts(work, first_languages)
    sampler = LineSampler(scripts[0], Scenery(random.Random(0), 60), lambda word: [0])
    word_trials, script_trials = WordTrials(), ScriptTrials()
    fewer_lines = round(lines * _SCRIPT_TRIALS_SHARE)
    for script in scripts:
        samples = [sampler.sample(script, _HARDNESS) for _ in range(lines)]
        word_trials.add(script, LANGUAGES[script.name], samples)
        script_trials.add(script, LANGUAGES[script.name], samples[:fewer_lines])
    for _ in range(fewer_lines):
        script_trials.add_scenery(sampler.without_text().picture)
    for file, trials in {"decision.py": word_trials, "script_detection.py": script_trials}.items():
        best, marks, present_marks = trials.fitted()
        print(f"match/learned/{file}: {best}\n  with these: {marks}\n  at present: {present_marks}")


main()
