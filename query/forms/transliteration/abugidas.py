"""Read and write the Indic scripts. Unicode lays them out alike, so one shift turns Devanagari into any of them."""

import unicodedata

from .sounds import NASAL, START, VOWELS, Choices, Writing, is_consonant, table

BLOCKS = {
    "Deva": 0x900, "Beng": 0x980, "Guru": 0xA00, "Gujr": 0xA80, "Orya": 0xB00,
    "Taml": 0xB80, "Telu": 0xC00, "Knda": 0xC80, "Mlym": 0xD00,
}  # fmt: skip
_SOUTHERN = {"Taml", "Telu", "Knda", "Mlym"}
_VIRAMA, _NUKTA = "्", "़"
_SIGNS = dict(zip(VOWELS, ["", *"ािीुूृॆेैॊोौॅॉ"], strict=True))
_NORTH = "ऎ=ए|ऒ=ओ|ऴ=ल:1|ळ=ल:1|Z=ज|F=फ|"
_SOUTH = "ऑ=आ ऒ:1 ओ:1.3|Z=ज|F=फ|R=ड:1|"
# The letters for each sound that a script lacks or writes in its own way.
_LETTERS = {
    "Deva": _NORTH + "ळ=ळ:1|Z=ज़|F=फ|R=ड़ ढ़:1.5|ऍ=ऐ ऍ:2 ए:2|ऑ=ऑ आ:1.2 ओ:1.5",
    "Beng": _NORTH + "व=ब भ:1 ओय़:0.7 उ:2.5|य=य़ य:0.5 इय़:2|ज=ज य:1.5|Z=ज य:2|R=ड़|ऍ=यआ ए:1.5|ऑ=अ ओ:1|"
    "ओ=ओ अ:0.5|अ=अ आ:1|स=स श:1|श=श स:1|त=त ৎ:1.5|ं=ं ँ:1.5 न:0.5 ङ:0.5 ञ:1 म:1 ण:1.5|ऐ=ऐ आइ:1|"
    "ख=ख कष:2|ग=ग जञ:3|न=न ण:1|ई=ई इ:0.5|ऊ=ऊ उ:0.5",
    "Guru": _NORTH + "Z=ज़|F=फ फ़:0.5|R=ੜ|श=स़|ष=स़|ऋ=रइ|ऍ=ऐ|ऑ=औ आ:0.7 ओ:1|ं=ੰ ं:0.3|ः=ह",
    "Gujr": _NORTH + "ळ=ळ|Z=झ ज:0.5|R=ड|ऍ=ए|ऑ=ओ ऑ:1",
    "Orya": _NORTH + "ळ=ळ|ल=ल ळ:1|व=ब भ:1 ୱ:1|य=ୟ य:1|R=ड़|ऍ=आ ए:1|ऑ=अ|ओ=ओ अ:1|ं=ं न:0.5 ङ:0.5 ञ:1 म:1 ण:1",
    "Taml": _SOUTH + "खगघ=क|छ=च|झ=ज|ज=ज च:1.5|ठडढR=ट|थदध=त|फबभ=प|F=प ःप:0.5|श=ष च:0.5 स:1|स=च स|ऋ=इरउ रइ:1|"
    "न=ऩ न:0.3|र=र ऱ:2|ह=ह क:1.5|ऍ=ए आ:1|ं=न ङ ञ ण म ऩ:0.5|ल=ल ऴ:3",
    "Telu": _SOUTH + "ऍ=आ यआ:0.5 ऎ:1.5|ऴ=ळ",
    "Knda": _SOUTH + "ऍ=यआ आ:0.5 ऎ:1.5|ऴ=ळ",
    "Mlym": _SOUTH + "ऍ=आ|ऑ=ओ आ:1 ऒ:1|र=र ऱ:0.7|ट=ट ऱऱ:0.7|ड=ड ट:1|ं=ं:0.5 न ङ:0.3 ञ:0.3 ण:0.5 म:0.3|औ=औ ൗ",
}
_CHILLUS = dict(zip("णनरऱलळ", "ൺൻർർൽൾ", strict=True))
_OWN_LETTERS = str.maketrans(
    {chillu: letter + _VIRAMA for letter, chillu in _CHILLUS.items() if letter != "ऱ"}
    | {"ৎ": "त्", "ੰ": NASAL, "ੜ": "ड", "ੱ": "", "ୟ": "य", "ୱ": "व", "ൗ": "ौ"}
)
_DENTAL, _RETROFLEX = "तथदध", "टठडढ"
_STOPS_AFTER = {"ङ": "कखगघ", "ञ": "चछजझ", "ण": _RETROFLEX + "यमव", "म": "पफबभयरलहनस"}
_UNLIKELY = 4.0


def sounds_of(word: str, script: str) -> str:
    """A consonant has the inherent vowel, unless a vowel sign or a virama follows it."""
    shift = BLOCKS[script] - BLOCKS["Deva"]
    vowel_of = {sign: vowel for vowel, sign in _SIGNS.items()}
    sounds = ""
    for own in word.translate(_OWN_LETTERS):
        letter = chr(ord(own) - shift) if 0 <= ord(own) - BLOCKS[script] < 0x80 else own
        letter = {"ऩ": "न", "ऱ": "र", "ँ": NASAL}.get(letter, letter)
        if letter in vowel_of or letter == _VIRAMA:
            sounds = sounds.removesuffix("अ") + vowel_of.get(letter, "")
        elif "क" <= letter <= "ह":
            sounds += letter + "अ"
        elif letter != _NUKTA:
            sounds += letter
    return sounds


def _clash(first: str, second: str) -> bool:
    """Whether two consonants seldom meet: a dental and a retroflex, or a nasal and a stop that is not its own."""
    if first in _STOPS_AFTER:
        return second not in _STOPS_AFTER[first] + first
    return bool({first, second} & set(_DENTAL) and {first, second} & set(_RETROFLEX))


class Abugida:
    """Writes sounds one by one. A consonant is left bare, and what follows adds its vowel sign or its virama."""

    has_vowels = True

    def __init__(self, script: str) -> None:
        self._script = script
        self._southern = script in _SOUTHERN
        self._letters = table(_LETTERS[script])

    def write(self, last: str, sound: str) -> list[Writing]:
        writings = []
        for letters, cost in self._letters.get(sound, {sound: 0.0}).items():
            partial = [Writing("", last, cost)]
            for letter in letters:
                partial = [
                    Writing(start.letters + more, start.last if letter == _NUKTA else letter, start.cost + extra)
                    for start in partial
                    for more, extra in self._joined(start.last, letter).items()
                ]
            writings += [one._replace(letters=self._shifted(one.letters)) for one in partial]
        # A script's block has gaps where it lacks a letter.
        return [one for one in writings if all(unicodedata.name(letter, "") for letter in one.letters)]

    def finished(self, text: str, last: str) -> Choices:
        """The ways to end a word. The south marks a last consonant that has no vowel."""
        if not self._is_bare(last):
            return {text: 0.0}
        if self._script == "Mlym" and last in _CHILLUS:
            return {text[:-1] + _CHILLUS[last]: 0.0}
        endings = {_VIRAMA: 0.0, "ु": 2.5, "": 3.0} if self._southern else {"": 0.0, _VIRAMA: 5.0}
        return {text + self._shifted(ending): cost for ending, cost in endings.items()}

    def _joined(self, last: str, letter: str) -> Choices:
        """The ways to add a letter after `last`, still in Devanagari."""
        bare = self._is_bare(last)
        if letter in VOWELS:
            if last == START:
                return {letter: 0.0}
            if bare:  # in the north a full letter may follow the inherent vowel, as where two words are joined
                return {_SIGNS[letter]: 0.0} | ({} if self._southern else {letter: 2.5})
            glide = ("व" if last in "उऊऒओ" else "य") + _SIGNS[letter]
            if self._southern:  # a vowel's full letter stands only at the start of a word
                return {glide: 0.8, letter: 3.0}
            glide = glide.replace("य", "य़") if self._script == "Beng" else glide
            return {letter: 0.7 if letter != "अ" else 2.5, glide: 1.0}
        if not self._is_bare(letter):
            return {letter: 0.0} if last != START or letter == "ः" else {}
        if not bare:
            return {} if (last, letter) == (START, "ऩ") else {letter: 0.0}
        joins = {_VIRAMA + letter: 0.0, letter: 3.5 if self._southern else 0.7}
        if self._script == "Beng" and last == letter:  # a consonant is said twice before a silent y, v or m
            joins |= {_VIRAMA + silent: cost for silent, cost in (("य", 0.7), ("ब", 1.5), ("म", 2.0))}
        if self._script == "Guru":  # conjuncts are rare, and the inherent vowel is not marked absent
            joins = {letter: 0.0, _VIRAMA + letter: 0.0 if letter in "रहव" else _UNLIKELY}
        penalty = _UNLIKELY if _clash(last, letter) else 0.0
        return {join: cost + penalty for join, cost in joins.items()}

    @staticmethod
    def _is_bare(letter: str) -> bool:
        return is_consonant(letter) and unicodedata.category(letter) == "Lo" and letter != "ৎ"

    def _shifted(self, text: str) -> str:
        shift = BLOCKS[self._script] - BLOCKS["Deva"]
        return "".join(chr(ord(letter) + shift) if "\u0900" <= letter <= "\u097f" else letter for letter in text)
