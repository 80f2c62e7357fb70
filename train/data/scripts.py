"""The scripts that are trained on: their words and their fonts."""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import cyrtranslit
import regex
import wordfreq
from fontTools.unicodedata import script_code
from newsspot.core.text import fold, is_unspaced, scripts_in
from newsspot.match.language.alphabets import words_of_names
from newsspot.match.language.tags import in_traditional_characters
from newsspot.match.render.fonts import Font, FontStack, bundled_fonts, font_files
from newsspot.match.render.glyphs import letters_of
from newsspot.match.render.shaping import Run, shape, shape_run

from .graphite import needs_graphite

# Name: ISO 15924 code, share of training, and languages. Three letters name a fetched list, two a wordfreq one.
TRAINED = {
    "latin": (
        "Latn",
        22,
        "en " * 9 + "vi " * 14 + "aze aze aze est est es fr de de pt tr tr pl cs sk sk ro id sv hu lt lv ca is ha yo",
    ),
    "cyrillic": ("Cyrl", 10, "ru ru ru ru uk uk bg mk sr-Cyrl bel kaz kaz kaz kir mon tgk tgk tgk tt"),
    "greek": ("Grek", 2, "el"),
    "arabic": ("Arab", 16, "ar " * 7 + "fa fa fa ur pus pus snd snd uig ckb"),
    "nastaliq": ("Arab", 11, "ur"),
    "hebrew": ("Hebr", 1.5, "he"),
    "devanagari": ("Deva", 11, "hi hi hi hi mar nep"),
    "bengali": ("Beng", 7, "bn bn bn asm"),
    "tamil": ("Taml", 4, "ta"),
    "telugu": ("Telu", 9, "tel"),
    "kannada": ("Knda", 6.5, "kan"),
    "malayalam": ("Mlym", 3, "mal"),
    "gujarati": ("Gujr", 1.5, "guj"),
    "gurmukhi": ("Guru", 1.2, "pan"),
    "odia": ("Orya", 1.3, "ori"),
    "sinhala": ("Sinh", 2.2, "sin"),
    "thai": ("Thai", 7.5, "tha"),
    "khmer": ("Khmr", 4.5, "khm"),
    "myanmar": ("Mymr", 2, "mya"),
    "ethiopic": ("Ethi", 3, "amh"),
    "lao": ("Laoo", 1.5, "lao"),
    "armenian": ("Armn", 2, "hye"),
    "georgian": ("Geor", 1.2, "kat"),
    "hangul": ("Hang", 8, "ko"),
    "han": ("Hani", 12, "zh zh zh zh-Hant zh-Hant ja ja"),
}
_WITHOUT_A_LIST = "ckb", "ha", "tt", "yo"  # Unicode's names of countries and languages stand in
# Never trained on, to measure what a new script gets from a font alone.
UNSEEN = {"thaana": ("Thaa", 0, "div"), "syllabics": ("Cans", 0, "iku")}
# Random words in these teach the encoder to compare shapes, not to remember alphabets.
RARE = (
    "Cherokee Coptic Tifinagh Yi Vai OlChiki Bamum Glagolitic Lisu Gothic Runic Deseret Osage "
    "Shavian Osmanya KayahLi Miao Elbasan CaucasianAlbanian OldPermic WarangCiti PauCinHau Mro Medefaidrin Carian"
)
RARE_SHARE = 4
_MOST_LISTED_WORDS = 60_000
# Families kept for evaluation, with their close relatives, and faces that are not for reading.
LEFT_OUT = re.compile(
    r"Roboto|Lato|Carlito|Cabin|^PT|Sarai|Mandali|Ramabhadra|Lohit-Tamil|Mukti|KacstOne|Abyssinica|Waree|microhei|"
    r"Droid|Thin|ExtraLight|Symbol|D050000L|Math|Music|_I\.|_K\.|Keyboard|cmunb?[tv][tbxi]|Z003|Rashi|KacstQurn|"
    r"BMEuljiro|BMKIRANG|UnPilgi|UnPen|UnYetgul|UnJamo|UnShinmun|UnBom|Nanum(Pen|Brush)|KacstDigital|^Ani\.|Gidugu|"
    r"ae_(Shado|Graph|Granada|Electron|Ostorah|Nada|Japan|Kayrawan|Sindbad|Dimnah|Metal)|Ponnala|LakkiReddy|RaviPrakash",
    re.IGNORECASE,
)
_UNSHAPED = "Latn Cyrl Grek Hebr Ethi Geor Armn Hang Hani Thai Laoo Guru Thaa Cans"
_NASTALIQ = re.compile("nastaliq|gulzar", re.IGNORECASE)
# Letters that differ by a dot or a small stroke, besides those that Unicode writes as one base with different marks.
_NEAR_LETTERS = (
    "بتثنيپٹئ جحخچ دذڈ رزژڑڕ سش صض طظ عغ فق کگ هة اأإآ وؤۆ يىێ لڵ iıl dđ oø lł "
    "гғґ жҗ кқ нң уүұ хҳһ чҷ еөэә "
    "बव घध भम पष यथ डङ ढद टठ \u0902\u0901 \u0947\u0948 \u094b\u094c\u0949 \u0941\u0942 বরৰৱ যষ"
)
# The share of words that get a letter of a name, or of a language with no word list.
_UNLISTED_SHARES = {"Arab": 0.04, "Latn": 0.04, "Cyrl": 0.04, "Hani": 0.12, "Hang": 0.08}
_RARE_INITIAL_SHARE = 0.01  # at a word's start, any letter is well formed
# Some of these lists' words were typed with stand-ins for letters that old character sets lacked.
_STAND_INS = {"aze": str.maketrans("ė", "ə"), "tgk": str.maketrans("њїќљўѓ", "ҳӣқҷӯғ")}
# The Korean list has stems, whereas a written word mostly ends in one of these.
_KOREAN_ENDINGS = "은 는 이 가 을 을 를 를 에 에 의 의 도 와 과 로 으로 에서 만 까지 들 한 해 하는 하고 했다 된 다 요"
_SPLIT_SARA_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")
_TAKES_NUKTA = regex.compile("([कखगजफडढ])(?!\u093c)")


@dataclass
class Words:
    tag: str
    words: list[str]
    cumulative: list[float]

    def draw(self, rng: random.Random) -> str:
        return rng.choices(self.words, cum_weights=self.cumulative)[0]


@dataclass(eq=False)
class Script:
    name: str
    code: str
    share: float
    languages: list[Words]
    families: list[list[Font]]
    letters: list[str]

    @property
    def right_to_left(self) -> bool:
        return self.code in ("Arab", "Hebr", "Thaa")

    @property
    def unspaced(self) -> bool:
        return is_unspaced(self.letters[0])

    def font(self, rng: random.Random) -> Font:
        return rng.choice(rng.choice(self.families))

    def word(self, language: Words, rng: random.Random) -> str:
        """A real word, now and then with a letter changed, so that spelling cannot stand in for sight."""
        word = language.draw(rng)
        if self.code == "Thai" and rng.random() < 0.04:  # the list has no tone mark over a sara am
            return rng.choice("นนนนตคซยลกขรชปพ") + rng.choice("\u0e48\u0e49\u0e49") + "\u0e33"
        if rng.random() < 0.1:
            word = self._with_near_letter(word, rng)
        elif rng.random() < _UNLISTED_SHARES.get(self.code, 0):
            at = rng.randrange(len(word))
            word = word[:at] + rng.choice(self._unlisted_letters) + word[at + 1 :]
        elif rng.random() < _RARE_INITIAL_SHARE:
            word = rng.choice(self._unlisted_letters or self.letters) + word
        elif rng.random() < (0.4 if self.code == "Thai" else 0.12):  # the Thai list is short enough to learn by heart
            at, letter = rng.randrange(len(word)), rng.choice(self.letters)
            letter = rng.choice(
                self._marks.get((unicodedata.category(word[at]), unicodedata.combining(word[at])), [letter])
            )
            if unicodedata.category(letter)[0] == unicodedata.category(word[at])[0]:
                word = word[:at] + letter + word[at + 1 :]
        if self.code == "Hang" and rng.random() < 0.35:
            word += rng.choice(_KOREAN_ENDINGS.split())
        if self.code == "Deva" and rng.random() < 0.06:
            word = _TAKES_NUKTA.sub("\\1\u093c", word, count=1)
        return self._borrowed(word, rng) if self.virama and rng.random() < 0.12 else word

    def _with_near_letter(self, word: str, rng: random.Random) -> str:
        places = [at for at, letter in enumerate(word) if letter in self._near_letters]
        if not places:
            return word
        at = rng.choice(places)
        return word[:at] + rng.choice(self._near_letters[word[at]]) + word[at + 1 :]

    @cached_property
    def _near_letters(self) -> dict[str, str]:
        """For a letter, those that differ from it by one dot or mark."""
        by_base: dict[str, str] = defaultdict(str)
        for letter in self.letters:
            by_base[unicodedata.normalize("NFD", letter)[0]] += letter
        groups = [*by_base.values(), *_NEAR_LETTERS.split()]
        return {letter: group for group in groups if len(group) > 1 for letter in group}

    @cached_property
    def _unlisted_letters(self) -> list[str]:
        usual = set(self.letters[: len(self.letters) // 2])
        return [letter for letter in letters_of(self.code) if letter.isalpha() and letter not in usual]

    @cached_property
    def digits(self) -> list[str]:
        """Each of the script's own rows of ten digits that captions use."""
        if self.code == "Arab":
            return ["٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"]
        own = "".join(letter for letter in letters_of(self.code) if letter.isdecimal())
        return [own[:10]] if len(own) >= 10 else []

    @cached_property
    def _marks(self) -> dict[tuple[str, int], list[str]]:
        marks = defaultdict(list)
        for letter in self.letters:
            if unicodedata.category(letter)[0] == "M":
                marks[unicodedata.category(letter), unicodedata.combining(letter)].append(letter)
        return marks

    @cached_property
    def virama(self) -> str:
        return "" if self.unspaced else "".join(self._marks.get(("Mn", 9), [])[:1])

    def _borrowed(self, word: str, rng: random.Random) -> str:
        """Names and loans pile up consonants as a language's own words do not."""
        places = [at for at, letter in enumerate(word) if letter in self._consonants]
        if not places:
            return word
        at = rng.choice(places)
        added = self._consonants[min(rng.randrange(len(self._consonants)) for _ in range(2))]
        cluster = word[at] + self.virama + added
        ending = self.virama + "\u200c" + added if rng.random() < 0.2 else ""
        return word[:at] + cluster + ending + word[at + 1 :]

    @cached_property
    def _consonants(self) -> list[str]:
        """Commonest first."""
        return [letter for letter in self.letters if regex.match(r"\p{InSC=Consonant}", letter)]


def _is_plain_word(word: str, allowed_scripts: set[str]) -> bool:
    scripts = scripts_in(word)
    if len(word) >= 18 or not scripts or not scripts <= allowed_scripts or " " in fold(word):
        return False
    return unicodedata.category(word[0])[0] == "L" and unicodedata.category(word[-1])[0] in "LM"


def _words(language: str, code: str, work: Path) -> Words:
    if language in _WITHOUT_A_LIST:
        weights = dict.fromkeys(words_of_names(language), 1.0)
    elif len(language) == 3:
        listed = (work / "words" / f"{language}.txt").read_text(encoding="utf-8").split()
        listed = random.Random(0).sample(listed, min(len(listed), _MOST_LISTED_WORDS))
        weights = {word.translate(_STAND_INS.get(language, {})): 1 / max(len(word), 4) ** 2 for word in listed}
    else:
        frequencies = wordfreq.get_frequency_dict("sh" if language == "sr-Cyrl" else language[:2], "small")
        weights = {word: frequency**0.55 for word, frequency in frequencies.items()}
    if language == "zh-Hant":
        weights = in_traditional_characters(weights)
    if language == "sr-Cyrl":
        weights = {cyrtranslit.to_cyrillic(word, "sr"): weight for word, weight in weights.items()}
    if language == "tha":  # the list has sara am in two parts, which fonts stack wrongly with a tone mark
        weights = {_SPLIT_SARA_AM.sub("\\1\u0e33", word): weight for word, weight in weights.items()}
    if language == "hye":  # the list lacks the ligature, which is the usual spelling
        weights |= {word.replace("եւ", "և"): 8 * weight for word, weight in weights.items() if "եւ" in word}
        weights["և"] = sum(weights.values()) / 40
    if language == "ta":  # this syllable is common in names, and is drawn unlike its letters
        weights |= {word: 30 * weight for word, weight in weights.items() if "ஸ்ரீ" in word}
    if language == "de":  # wordfreq writes every ß as ss
        weights |= {word.replace("ss", "ß"): 2 * weight for word, weight in weights.items() if "ss" in word}
    allowed = {code, "Hira", "Kana"} if language == "ja" else {code}
    kept = {re.sub("σ$", "ς", word): weight for word, weight in weights.items() if _is_plain_word(word, allowed)}
    return Words(language, list(kept), list(accumulate(kept.values())))


def _shapes_well(font: Font, code: str, sample: list[str]) -> bool:
    """Whether the font covers the sample and, where the script needs it, has rules to shape it."""
    if sum(map(font.covers, sample)) < 0.9 * len(sample):
        return False
    if code in _UNSHAPED.split() or needs_graphite(font):
        return True
    shaped = {g.codepoint for word in sample for g in shape_run(Run(word, font, code == "Arab")).glyph_infos}
    return len(shaped - {font.shaper.get_nominal_glyph(ord(letter)) for letter in "".join(sample)}) > 5


def _families(fonts: list[Font]) -> list[list[Font]]:
    families: dict[str, list[Font]] = {}
    for font in fonts:
        one_family = font.path.parent.name[:5] != "fonts"
        name = font.path.parent.name if one_family else re.split(r"[-_.]", font.path.name.replace("ae_", ""))[0]
        unusual = re.search("Italic|Oblique|Light", font.path.name)
        heavy = re.search("Bold|Medium", font.path.name)
        families.setdefault(name, []).extend([font] * (2 if unusual else 8 if heavy else 6))
    # Families that come in several weights are the workaday ones, which broadcasters choose.
    return [family for family in families.values() for _ in range(3 if len(set(family)) > 1 else 1)]


def _stacks_lam_and_meem(font: Font) -> bool:
    """That form is common on screen and rare in open fonts."""

    def width(text: str) -> float:
        return shape(text, FontStack([font]))[1]

    forms = ["لم\u200d", "\ufccc"] if font.covers("\ufccc") else ["لم\u200d"]
    return min(map(width, forms)) < 0.8 * (width("ل\u200d") + width("\u200dم\u200d"))


def load_scripts(work: Path, table: dict[str, tuple[str, float, str]] = TRAINED) -> list[Script]:
    paths = [path for path in font_files([work / "fonts"]) if not LEFT_OUT.search(path.name)]
    fonts = [Font(path, weight=600) for path in paths]
    fonts += [font for weight in (350, 550, 750, 900) for font in bundled_fonts(weight)]
    rng, scripts = random.Random(0), []
    for name, (code, share, languages) in table.items():
        loaded = {language: _words(language, code, work) for language in set(languages.split())}
        lists = [loaded[language] for language in languages.split()]
        sample = [lists[0].draw(rng) for _ in range(40)]
        styled = (font for font in fonts if bool(_NASTALIQ.search(font.path.name)) == (name == "nastaliq"))
        usable = [font for font in styled if _shapes_well(font, code, sample)]
        if code in ("Latn", "Cyrl", "Grek"):  # fonts for other scripts repeat a few Latin designs
            usable = [
                font
                for font in usable
                if not re.search("^Noto.*(CJK|[a-z][A-Z].*[a-z][A-Z])|^ae_|Kacst|PakType", font.path.name)
            ]
        counts = Counter("".join(words.draw(rng) for words in lists for _ in range(20_000 // len(lists))))
        letters = [letter for letter, count in counts.most_common() if count > 1 and scripts_in(letter)]
        families = _families(usable)
        if name == "nastaliq":  # there are only three designs, and two of the families are Noto's
            families += [family for family in families if "Noto" not in family[0].path.name] * 3
        if name == "arabic":
            families += [family for family in families if _stacks_lam_and_meem(family[0])] * 4
        scripts.append(Script(name, code, share, lists, families, letters))
    return scripts


def rare_scripts(work: Path) -> list[Script]:
    rng, scripts = random.Random(0), []
    for name in RARE.split():
        fonts = [Font(path) for path in sorted((work / "fonts").rglob(f"NotoSans{name}-*.ttf"))]
        code = script_code(re.sub("(?<=[a-z])(?=[A-Z])", "_", name))
        letters = [letter for letter in letters_of(code) if letter.isalpha() and fonts[0].covers(letter)]
        words = ["".join(rng.choices(letters, k=rng.randint(2, 8))) for _ in range(3000)]
        language = Words(name, words, list(map(float, range(1, len(words) + 1))))
        scripts.append(Script(name, code, RARE_SHARE / len(RARE.split()), [language], [fonts], letters))
    return scripts


def reference_stack(rare: list[Script]) -> FontStack:
    return FontStack([*bundled_fonts(), *(script.families[0][-1] for script in rare)])
