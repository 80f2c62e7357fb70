"""The ways that a word may sound, from its Latin or Indic letters."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from anyascii import anyascii

from ....core.text import script_of
from .abugidas import BLOCKS, sounds_of
from .sounds import Choices, Step, Steps, choices, is_consonant, table

_READ_AS_LATIN = {"Latn", "Cyrl", "Grek", "Armn", "Geor"}  # alphabets that write their vowels
_LETTER_NAMES = """a=ए|b=बई|c=सई|d=डई|e=ई|f=ऎF|g=जई|h=ऎच हऎच|i=आई ऐ|j=जए|k=कए|l=ऎल|m=ऎम ऎं|n=ऎन|o=ओ|p=पई|q=कयऊ|r=आर
s=ऎस|t=टई|u=यऊ|v=वई|w=डअबलयऊ|x=ऎकस|y=वआई वऐ|z=जऎड"""
_LONGEST_ACRONYM, _UNMARKED_ACRONYM = 5, 2.5
_LOOKS_ENGLISH = re.compile("c(?!c?h)|[fx]|ea|oa|o[uw]|igh|tion|[^aeiou]y$|(on|er|le)s?$")
_UNLIKELIER = 1.0  # the cost of saying a word that looks English as an Indian name, or the other way round
_SAID_ONCE = 0.8  # the cost of a doubled letter that stands for one sound
_UNASPIRATED = str.maketrans("खघछझठढथधफभ", "कगचजटडतदपब")
_DRIFT = table("""इ=ई:1|ई=इ:1|उ=ऊ:1.5|ऊ=उ:1.5|ए=ऎ:0.7|ओ=ऒ:0.7|ऎ=ए:1|ऒ=ओ:1|आ=अ:2 ऑ:2|अ=आ:3|ळ=ल:1|ल=ळ:3|श=ष:2|ष=श:2
ज=Z:1|फ=F|ब=व:3|व=ब:3|ड=R:2 द:3|द=ड:3|ण=न:2""")
"""How the same name's sounds differ from one Indian language to the next."""


class _Rule(NamedTuple):
    before: str
    letters: str
    after: str
    sounds: Choices


def pronunciations(word: str, is_in_capitals: bool = False) -> list[Steps]:
    """Each way to say a folded word, or none if its script cannot be read. One typed in capitals may be spelt out."""
    script = script_of(word[0])
    if script in BLOCKS:
        return [_indic(sounds_of(word, script))]
    letters = anyascii(word).lower().replace("'", "")
    if script not in _READ_AS_LATIN or not letters.isalpha():
        return []
    # A word is English throughout or not at all, so it is said in two ways, and no spelling mixes them.
    as_indian = _latin(letters, is_in_capitals, english=False)
    as_english = _latin(letters, is_in_capitals, english=True)
    unlikelier = as_indian if _LOOKS_ENGLISH.search(letters) else as_english
    unlikelier[0] = [step._replace(cost=step.cost + _UNLIKELIER) for step in unlikelier[0]]
    return [as_indian, as_english]


def _indic(sounds: str) -> Steps:
    steps = []
    for place, sound in enumerate(sounds):
        heard = {sound: 0.0} | _DRIFT.get(sound, {})
        if sound == "अ" and place > 1 and is_consonant(sounds[place - 1]):  # the inherent vowel is often silent
            heard[""] = 0.0 if place == len(sounds) - 1 else 1.0
        steps.append([Step(place + 1, one, cost) for one, cost in heard.items()])
    return steps


def _latin(word: str, is_in_capitals: bool, english: bool) -> Steps:
    steps = [_steps_at(word, place, english) for place in range(len(word))]
    for place, letter in enumerate(word[:-1]):
        if letter == word[place + 1] and letter not in "aeiouy":
            steps[place] += [Step(end, sounds, cost + _SAID_ONCE) for end, sounds, cost in steps[place + 1] if sounds]
            steps[place] += [Step(end, _doubled(sounds), cost) for end, sounds, cost in steps[place + 1] if sounds]
    if 1 < len(word) <= _LONGEST_ACRONYM:
        names, spelt = table(_LETTER_NAMES), [""]
        for letter in word:
            spelt = [start + name for start in spelt for name in names[letter]]
        if not re.search("[aeiouy]", word):  # BJP can only be spelt out
            steps[0].clear()
        cost = 0 if is_in_capitals or not steps[0] else _UNMARKED_ACRONYM * len(word)
        steps[0] += [Step(len(word), sounds, cost) for sounds in spelt]
    return steps


def _doubled(sounds: str) -> str:
    return sounds[0].translate(_UNASPIRATED) + sounds


def _steps_at(word: str, place: int, english: bool) -> list[Step]:
    costs: dict[tuple[int, str], float] = {}
    for before, letters, after, sounds in _rules(english)[word[place]]:
        end = place + len(letters)
        if word[place:end] == letters and re.search(before, word[:place]) and re.match(after, word[end:]):
            for sound, cost in sounds.items():
                costs.setdefault((end, sound), cost)
    return [Step(end, sound, cost) for (end, sound), cost in costs.items()]


@cache
def _rules(english: bool) -> dict[str, list[_Rule]]:
    rules = defaultdict(list)
    classes = str.maketrans({"V": "[aeiou]", "C": "[^aeiou]", "_": ""})
    names = ["english_rules.txt", "latin_rules.txt"] if english else ["latin_rules.txt"]
    text = "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)
    for row in text.splitlines():
        if row and not row.startswith("#"):
            before, letters, after, sounds = row.split(maxsplit=3)
            rule = _Rule(f"{before.translate(classes)}$", letters, after.translate(classes), choices(sounds))
            rules[letters[0]].append(rule)
    return rules
