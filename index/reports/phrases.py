"""Join words that always stand together, so that a name is listed as one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ...core.text import is_unspaced
from .wordings import Token, Wording

_LONGEST = 3
_TOGETHER = 0.6
"""The least share of each word's airings in which the other must stand beside it."""
_NAME_RARITY = 0.25
_FEWEST_FOR_PLAIN_WORDS = 3


@dataclass(eq=False, slots=True)
class Phrase:
    """A word, or a few that go together, with the wordings that hold it."""

    tokens: Sequence[Token]
    wordings: list[Wording] = field(default_factory=list)
    airings: int = 0
    spellings: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    capitalised: int = 0
    """Wordings in which its capitals mark it as a name, less those that write it in small letters."""

    @property
    def folded(self) -> tuple[str, ...]:
        return tuple(token.folded for token in self.tokens)

    @property
    def text(self) -> str:
        """Its commonest spelling, if possible one that is not all capitals."""
        return max(self.spellings, key=lambda spelling: (not spelling.isupper(), self.spellings[spelling]))

    @property
    def rarity(self) -> float:
        return max([token.rarity for token in self.tokens])

    @property
    def is_name(self) -> bool:
        """By its capitals. Where they tell nothing, as in a headline in capitals or in most scripts, by its rarity."""
        if self.capitalised:
            return self.capitalised > 0
        may_be_misread = self.airings == 1 and not all(token.frequency for token in self.tokens)
        return self.rarity > 0.6 and not may_be_misread


def _is_sentence_case(wording: Wording) -> bool:
    """Only then do capitals mark names. A Headline in Title Case has small letters in its short words alone."""
    return any(token.text.islower() and len(token.text) > 3 for token in wording.tokens)


def _pairs_in(wording: Wording) -> Iterator[tuple[Token, Token]]:
    for left, right in pairwise(wording.tokens):
        if right.is_telling and left.is_telling and right.follows and not (left.text.islower() or right.text.islower()):
            yield left, right


def _looks_like_a_name(token: Token) -> bool:
    return token.text.istitle() or token.rarity > _NAME_RARITY


def _bonds(wordings: Sequence[Wording]) -> dict[tuple[str, str], float]:
    """For neighbours that go together, the share of the commoner one's wordings in which they do."""
    words = Counter(word for wording in wordings for word in {token.folded for token in wording.tokens})
    pairs: Counter[tuple[str, str]] = Counter()
    likely_names: set[tuple[str, str]] = set()
    for wording in wordings:
        neighbours = {(left.folded, right.folded): (left, right) for left, right in _pairs_in(wording)}
        for pair, tokens in neighbours.items():
            pairs[pair] += 1
            if all(map(_looks_like_a_name, tokens)):
                likely_names.add(pair)
    bonds = {}
    for (left, right), count in pairs.items():
        strength = count / max(words[left], words[right])
        if (left, right) in likely_names:
            # A surname often stands alone, but a first name seldom does.
            is_bound = count >= _TOGETHER * words[left] and (count > 1 or strength == 1)
        else:
            is_bound = count >= _FEWEST_FOR_PLAIN_WORDS and strength >= _TOGETHER
        if is_bound:
            bonds[left, right] = strength
    return bonds


def _runs(wording: Wording, bonds: dict[tuple[str, str], float]) -> list[list[Token]]:
    """Its telling words, of which only those have bonds."""
    runs: list[list[Token]] = []
    previous = ""
    for token in wording.tokens:
        if token.is_telling:
            if runs and token.follows and (previous, token.folded) in bonds:
                runs[-1].append(token)
            else:
                runs.append([token])
        previous = token.folded
    return [part for run in runs for part in _shortened(run, bonds)]


def _shortened(run: list[Token], bonds: dict[tuple[str, str], float]) -> list[list[Token]]:
    """A run too long for a name is cut at its weakest bond, or else before its last two words."""
    if len(run) <= _LONGEST:
        return [run]
    strengths = [bonds[left.folded, right.folded] for left, right in pairwise(run)]
    cut = strengths.index(min(strengths)) + 1 if min(strengths) < max(strengths) else len(run) - 2
    return _shortened(run[:cut], bonds) + _shortened(run[cut:], bonds)


def _joined(run: Sequence[Token]) -> tuple[str, str]:
    """Folded, and as it is written."""
    space = "" if is_unspaced(run[0].text[0]) else " "
    return "|".join(token.folded for token in run), space.join(token.text for token in run)


def phrases_in(wordings: Sequence[Wording]) -> list[Phrase]:
    """The telling words and names. A word that is also part of a name is listed only where it stands without it."""
    bonds = _bonds(wordings)
    phrases: dict[str, Phrase] = {}
    for wording in wordings:
        is_sentence_case = _is_sentence_case(wording)
        for run in _runs(wording, bonds):
            folded, spelling = (run[0].folded, run[0].text) if len(run) == 1 else _joined(run)
            if folded not in phrases:
                phrases[folded] = Phrase(run)
            phrase = phrases[folded]
            if wording not in phrase.wordings[-1:]:
                phrase.wordings.append(wording)
                phrase.airings += len(wording.airings) * wording.stands_for
            phrase.spellings[spelling] += 1
            if run[0].text.islower():
                phrase.capitalised -= 1
            elif is_sentence_case and run[-1].text[0].isupper() and run[-1].follows:
                phrase.capitalised += 1
    return list(phrases.values())


def distinct(phrases: Iterable[Phrase], most: int) -> list[Phrase]:
    """The first that share no word. A lone word gives way to the name that it is part of."""
    phrases = list(phrases)
    names: dict[str, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        if len(phrase.tokens) > 1:
            names[phrase.folded[-1]].append(phrase)
    chosen: list[Phrase] = []
    taken: set[str] = set()
    for phrase in phrases:
        if len(phrase.tokens) == 1 and len(names[phrase.folded[0]]) == 1:
            phrase = names[phrase.folded[0]][0]
        if taken.isdisjoint(phrase.folded):
            chosen.append(phrase)
            taken.update(phrase.folded)
        if len(chosen) == most:
            break
    return chosen
