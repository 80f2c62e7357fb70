"""The likeliest row of written glyphs in a line: a beam search, with the lexicon as a prior and never a gate."""

from functools import lru_cache
from typing import NamedTuple

import numba
import numpy as np

from ....core.arrays import Floats, Ints
from ....core.text import WORD, is_unspaced
from ...language.lexicon import Lexicon
from ...render.glyphs import BLANK, GAP
from ...render.inventory import REPH, TRAILING
from ...render.order import role_of
from ..encoding.bank import Bank
from ..warping.tree import NOWHERE, ROOT, descend, lexicon_tree
from .lattice import FOREIGN, Cells, characters_of

# What a glyph is. A symbol is a sign that seldom touches a letter. Those from _SMALL on belong to words.
_SPACE, _SIGN, _STOP, _SYMBOL, _SMALL, _CAPITAL, _DIGIT, _CASELESS, _UNSPACED = range(9)
_STOPS, _SYMBOLS = ".:!?", "•|*=_~<>[]$£€₹¥₩₽₺₪"
# What came before it. Between words: any word, a word in capitals, a sentence's end, or a symbol with no space.
# From _INITIAL on, within a word: one capital, several, small letters, a capital after those, digits, a code such as
# H5N1, letters without case, or a run of a script without spaces.
_OPEN, _ALL_CAPS, _SENTENCE, _TOUCHING, _INITIAL, _CAPITALS, _SMALLS, _CAMEL, _DIGITS, _CODE, _OTHER, _RUN = range(12)

# For each state, in that order, and each kind of glyph: the next state, and how likely that glyph is.
_NEXT_STATE = np.array([
    [_OPEN,     _OPEN,     _SENTENCE, _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
    [_ALL_CAPS, _ALL_CAPS, _ALL_CAPS, _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
    [_SENTENCE, _SENTENCE, _SENTENCE, _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
    [_SENTENCE, _OPEN,     _SENTENCE, _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
    [_OPEN,     _OPEN,     _SENTENCE, _TOUCHING, _SMALLS,   _CAPITALS, _CODE,     _INITIAL,  _RUN],
    [_ALL_CAPS, _ALL_CAPS, _ALL_CAPS, _TOUCHING, _SMALLS,   _CAPITALS, _DIGITS,   _CAPITALS, _RUN],
    [_OPEN,     _OPEN,     _SENTENCE, _TOUCHING, _SMALLS,   _CAMEL,    _DIGITS,   _SMALLS,   _RUN],
    [_OPEN,     _OPEN,     _SENTENCE, _TOUCHING, _SMALLS,   _CAMEL,    _DIGITS,   _CAMEL,    _RUN],
    [_OPEN,     _OPEN,     _OPEN,     _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
    [_OPEN,     _OPEN,     _OPEN,     _TOUCHING, _SMALLS,   _CODE,     _CODE,     _OTHER,    _RUN],
    [_OPEN,     _OPEN,     _OPEN,     _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
    [_OPEN,     _OPEN,     _OPEN,     _TOUCHING, _SMALLS,   _INITIAL,  _DIGITS,   _OTHER,    _RUN],
], np.int32)  # fmt: skip
_WEIGHTS = np.array([
    # space, sign, stop, symbol, small, capital, digit, caseless, unspaced
    [1, 1, 1, 0.4, 1.00, 0.70, 0.80, 1.0, 1.0],
    [1, 1, 1, 0.4, 0.70, 1.00, 0.80, 1.0, 1.0],
    [1, 1, 1, 0.4, 0.60, 1.00, 0.80, 1.0, 1.0],
    [1, 1, 1, 0.4, 0.05, 0.10, 1.00, 0.1, 0.3],
    [1, 1, 1, 0.1, 1.00, 0.90, 0.10, 1.0, 1.0],
    [1, 1, 1, 0.1, 0.03, 1.00, 0.05, 1.0, 1.0],
    [1, 1, 1, 0.1, 1.00, 0.03, 0.03, 1.0, 1.0],
    [1, 1, 1, 0.1, 1.00, 0.05, 0.03, 1.0, 1.0],
    [1, 1, 1, 0.4, 0.10, 0.10, 1.00, 0.3, 1.0],
    [1, 1, 1, 0.4, 0.10, 0.30, 1.00, 0.3, 1.0],
    [1, 1, 1, 0.1, 0.30, 0.30, 0.05, 1.0, 1.0],
    [1, 1, 1, 0.3, 0.30, 0.30, 0.50, 0.3, 1.0],
])  # fmt: skip
_OTHER_SCRIPT_IN_WORD, _OTHER_SCRIPT = 0.01, 0.25
_UNUSUAL_LETTER, _UNUSUAL_SYLLABLE = 0.05, 0.2  # one that the languages' words are not written with
_RAREST_LETTER = 2e-5  # the share of words that must hold a usual letter
_TYPED_BY_LANGUAGE = list("يىیكک")
_LISTED_AS = str.maketrans("İßẞ", "ıää")  # word lists fold these away, but their languages have another letter
_ILL_FORMED = 0.01  # a mark that has no letter to stand on, or that comes twice
_NARROWEST_WIDE_GLYPH, _ABSORBED = 5, 0.1  # columns, and the weight of a second glyph within them
_OWN_DIGIT = 0.5  # most channels use Latin digits, whatever their script
_NUKTA = 0.2  # folding drops this dot, so the lexicon has no say in it
_LATIN_ELSEWHERE = 0.97  # settles a tie between look-alikes in favour of the channel's own script

# A listed word's weight is its frequency over that of an unlisted word of its length.
_UNLISTED_SHARE = 0.02
_LONE_LETTER = -1.5  # nats: only a lone letter, such as l for I, can be less likely than an unlisted word
_KNEE, _SLOPE_PAST_KNEE = 5.0, 0.2  # nats: a word that is clearly another must still win

_BEAM, _NARROWEST = 32, 1e-5
_WORD, _NODE, _GLYPH, _STATE, _SCRIPT, _STEP = range(6)


class Prior(NamedTuple):
    """What the search needs to know of each glyph of a bank, and of each word of a lexicon."""

    kinds: Ints
    scripts: Ints
    weights: Floats
    is_trailing: np.ndarray
    is_wide: np.ndarray
    names: Ints
    word_weights: Floats


def likeliest_glyphs(cells: Cells, bank: Bank, lexicon: Lexicon) -> tuple[Ints, Ints]:
    """The glyphs and gaps from left to right, and the column of each."""
    prior, tree = _prior(bank, lexicon), lexicon_tree(lexicon)
    steps = _search(
        cells.columns, cells.glyphs, cells.chances,
        prior.kinds, prior.scripts, prior.weights, prior.is_trailing, prior.is_wide, prior.names, prior.word_weights,
        tree.children, tree.characters, tree.words,
    )  # fmt: skip
    return steps[:, 0], steps[:, 1]


@lru_cache(32)
def _prior(bank: Bank, lexicon: Lexicon) -> Prior:
    kinds = np.array([_kind_of(name) for name in bank.names], np.int32)
    scripts = np.where(np.isin(bank.scripts, ["Hira", "Kana"]), "Hani", bank.scripts)  # Japanese mixes the three
    is_letter = np.isin(kinds, [_SMALL, _CAPITAL, _CASELESS, _UNSPACED])
    initials = [name.translate(_LISTED_AS).casefold()[:1] for name in bank.names]
    is_usual = np.array([lexicon.letters.get(initial, 0) > _RAREST_LETTER for initial in initials])
    weights = np.ones(len(kinds), np.float32)
    for script in set(scripts[is_letter & is_usual].tolist()):
        weight = _UNUSUAL_SYLLABLE if script in ("Hani", "Hang") else _UNUSUAL_LETTER
        weights[is_letter & ~is_usual & (scripts == script)] = weight
    weights[np.isin(initials, _TYPED_BY_LANGUAGE)] = 1
    weights[["\u093c" in name for name in bank.names]] = _NUKTA
    weights[(kinds == _DIGIT) & (scripts != "")] = _OWN_DIGIT
    weights[scripts == "Latn"] *= _LATIN_ELSEWHERE

    evidence = np.log(lexicon.frequencies / _UNLISTED_SHARE) + lexicon.surprises
    is_lone_letter = np.array([len(row) == 1 and row.islower() for row in lexicon.rows])
    evidence = np.maximum(evidence, np.where(is_lone_letter, _LONE_LETTER, 0))
    evidence = np.minimum(evidence, _KNEE + _SLOPE_PAST_KNEE * (evidence - _KNEE))
    is_trailing = np.array([bool(name) and role_of(name) in (TRAILING, REPH) for name in bank.names])
    is_wide = np.isin(scripts, ["Hani", "Hang"]) & is_letter
    names, folded = bank.folded
    script_numbers = np.unique(scripts, return_inverse=True)[1].astype(np.int32)
    return Prior(
        kinds,
        script_numbers,
        weights,
        is_trailing,
        is_wide,
        characters_of(names)[folded],
        np.exp(evidence, dtype=np.float32),
    )


def _kind_of(name: str) -> int:
    if not name.strip():
        return _SPACE
    if not WORD.match(name):
        return _STOP if name in _STOPS else _SYMBOL if name in _SYMBOLS else _SIGN
    if name.isdigit():
        return _DIGIT
    if is_unspaced(name[0]):
        return _UNSPACED
    return _CAPITAL if name.isupper() else _SMALL if name.islower() else _CASELESS


@numba.njit(cache=True, nogil=True)
def _search(
    columns: Ints, glyphs: Ints, chances: Floats,
    kinds: Ints, scripts: Ints, weights: Floats, is_trailing: np.ndarray, is_wide: np.ndarray,
    names: Ints, word_weights: Floats,
    children: Ints, characters: Ints, words: Ints,
) -> Ints:  # fmt: skip
    """A path stands for all rows that end in the same unfinished word, and remembers the likeliest of them."""
    # Each path has three masses: its chances of being in a blank and in its last glyph, and its largest part.
    paths, next_paths = np.zeros((_BEAM, 6), np.int64), np.zeros((_BEAM, 6), np.int64)
    mass, next_mass = np.zeros((_BEAM, 3)), np.zeros((_BEAM, 3))
    steps = [(-1, GAP, 0)]  # the step before, a glyph and its column
    paths[0, _GLYPH], paths[0, _STATE], mass[0, 0] = GAP, _SENTENCE, 1
    count, begin = 1, 0
    while begin < len(columns):
        end = begin
        while end < len(columns) and columns[end] == columns[begin]:
            end += 1
        strongest = (mass[:count, 0] + mass[:count, 1]).max()
        kept = 0
        for path in range(count):
            word, node, last, state, script, step = paths[path]
            rested, in_glyph = mass[path, 0] / strongest, mass[path, 1] / strongest
            total = rested + in_glyph
            # Columns near a wide glyph's middle may each favour another likeness of it, but there is room for one.
            is_crowded = is_wide[last] and columns[begin] - steps[step][2] < _NARROWEST_WIDE_GLYPH
            resting = staying = 0.0
            for cell in range(begin, end):
                if glyphs[cell] == BLANK or glyphs[cell] == FOREIGN:
                    resting += total * chances[cell]
                elif glyphs[cell] == last:
                    staying += (total if last == GAP else in_glyph) * chances[cell]
                if is_crowded and glyphs[cell] > GAP and is_wide[glyphs[cell]]:
                    resting += (rested if glyphs[cell] == last else total) * chances[cell] * _ABSORBED
            kept, _ = _keep(next_paths, next_mass, kept, (word, node, last, state, script, step), resting, staying)

            ending = word_weights[words[node]] if node > ROOT and words[node] >= 0 else 1.0
            for cell in range(begin, end):
                glyph = glyphs[cell]
                if glyph <= BLANK or glyph == last == GAP or (is_crowded and is_wide[glyph]):
                    continue
                kind = kinds[glyph]
                chance = chances[cell] * (rested if glyph == last else total) * weights[glyph] * _WEIGHTS[state, kind]
                is_in_word = kind >= _SMALL and state >= _INITIAL and (kind == _UNSPACED) == (state == _RUN)
                if is_trailing[glyph] and (glyph == last or not is_in_word):
                    chance *= _ILL_FORMED
                if kind == _DIGIT and state == _DIGITS and scripts[glyph] != scripts[last]:
                    chance *= _OTHER_SCRIPT_IN_WORD
                elif scripts[glyph] and script and scripts[glyph] != script:
                    chance *= _OTHER_SCRIPT_IN_WORD if is_in_word else _OTHER_SCRIPT
                if chance * max(ending, 1) < _NARROWEST:
                    continue
                next_state = _NEXT_STATE[state, kind]
                next_script = scripts[glyph] or script

                # Where words run on, a glyph may both go on with a listed word and begin another. So may the 1 of
                # COVID19, or only a gap before it would earn the word its weight. So may Hangul, since the Korean
                # lexicon lists stems and endings apart.
                may_begin = kind == _UNSPACED or is_wide[glyph] or (kind == _DIGIT and state in (_CAPITALS, _SMALLS))
                for goes_on in (True, False):
                    if goes_on and is_in_word:
                        next_node, next_word, weight = node, word, 1.0
                    elif not goes_on and (not is_in_word or may_begin):
                        next_node, next_word, weight = ROOT, 0, ending
                    else:
                        continue
                    if kind >= _SMALL:
                        next_node = descend(children, characters, next_node, names[glyph])
                        next_word = (next_word * 1_000_003 + glyph) % 2_147_483_647
                    if goes_on and kind == _UNSPACED and next_node == NOWHERE:
                        continue
                    longer = next_word, next_node, glyph, next_state, next_script, len(steps)
                    kept, is_remembered = _keep(next_paths, next_mass, kept, longer, 0.0, chance * weight)
                    if is_remembered:
                        steps.append((step, glyph, columns[begin]))
        if kept:
            paths, next_paths, mass, next_mass, count = next_paths, paths, next_mass, mass, kept
        begin = end

    totals = mass[:count, 0] + mass[:count, 1]
    for path in range(count):
        node = paths[path, _NODE]
        if node > ROOT and words[node] >= 0:
            totals[path] *= word_weights[words[node]]
    backwards = []
    step = paths[totals.argmax(), _STEP]
    while step > 0:
        step, glyph, column = steps[step]
        backwards.append((glyph, column))
    row = np.empty((len(backwards), 2), np.int32)
    for place in range(len(backwards)):
        row[-1 - place, 0], row[-1 - place, 1] = backwards[place]
    return row


@numba.njit(cache=True, nogil=True, inline="always")
def _keep(
    paths: np.ndarray, mass: np.ndarray, count: int, path: tuple[int, ...], resting: float, staying: float
) -> tuple[int, bool]:
    """Add to a path of the beam. Returns the beam's size, and whether the path now remembers this row."""
    added = resting + staying
    if added < _NARROWEST:
        return count, False
    place = weakest = 0
    while place < count:
        is_same = paths[place, _WORD] == path[_WORD] and paths[place, _GLYPH] == path[_GLYPH]
        if is_same and paths[place, _STATE] == path[_STATE] and paths[place, _SCRIPT] == path[_SCRIPT]:
            break
        if mass[place, 0] + mass[place, 1] < mass[weakest, 0] + mass[weakest, 1]:
            weakest = place
        place += 1
    if place == count:
        if count == _BEAM:
            if mass[weakest, 0] + mass[weakest, 1] > added:
                return count, False
            place = weakest
        mass[place] = 0
    mass[place, 0] += resting
    mass[place, 1] += staying
    is_remembered = added > mass[place, 2]
    if is_remembered:
        mass[place, 2] = added
        paths[place, _WORD], paths[place, _NODE], paths[place, _GLYPH] = path[:3]
        paths[place, _STATE], paths[place, _SCRIPT], paths[place, _STEP] = path[3:]
    return max(count, place + 1), is_remembered
