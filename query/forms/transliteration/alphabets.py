"""Write sounds in the scripts that give each a letter of its own, or leave out the short vowels."""

from .sounds import START, VOWELS, Choices, Writing, is_consonant, table

_ARABIC = """क=ك ق:1|ख=خ ك:2|ग=غ ج:0.5 ك:2|घ=غ|चछ=تش ش:1|जझ=ج|टठत=ت ط:1.2|थ=ث ت:1|डढद=د ض:2.5|ध=ذ د:0.5 ظ:2 ض:2|Rर=ر
ङञणनं=ن|पबभ=ب|फF=ف|म=م|य=ي|लळऴ=ل|व=و ف:0.7|शष=ش|स=س ص:1 ث:1.7|हः=ه ح:0.7|Z=ز ظ:2 ذ:2.5|ऋ=ري
अ=- ا:1.5 ع:3|आऍ=ا عا:3|इ=ي:0.3 -:0.5|ईऐ=ي|ऎ=-:0.4 ي:0.4|ए=ي اي:2|उ=و:0.3 -:0.5|ऊओऑ=و|ऒ=و -:0.8|औ=و او:1"""
_PERSIAN = _ARABIC.replace("ك", "ک").replace("ي", "ی") + "|प=پ|चछ=چ|ग=گ ق:2.5|घ=غ ق:0.5|व=و|Z=ز ض:1 ظ:1.2 ذ:1.2 ژ:2"
_URDU = f"""{_PERSIAN}|ख=کھ خ|ग=گ غ:1|घ=گھ غ|छ=چھ|झ=جھ|ट=ٹ|ठ=ٹھ|ड=ڈ|ढ=ڈھ|R=ڑ ڑھ:0.7|थ=تھ|द=د|ध=دھ|भ=بھ|F=ف پھ:0.7
फ=پھ|हः=ہ ح:0.8 ھ:2 ه:2|ं=ن ں:0.3 م:1.5|अ=- ا:2.5 ع:1.8|आ=ا عا:1.5 ع:2.5 اع:2|ऍ=ی ا:1|इ=- ی:0.7 ع:2.5
उ=- و:1 ع:3|ऎ=ی:0.3 -:0.8
ऑ=ا و:0.5|ए=ی ے:2.5|ऐ=ی ے:2.5 ائ:2|औ=و"""
_LATIN = """क=k c:0.5 ck:1.5 q:2 ch:2.5|ख=kh|ग=g|घ=gh|ङञणन=n nn:2|च=ch|छ=chh ch:0.5|ज=j g:1.5 z:1.5
झ=jh z:1.5|ट=t tt:1.5
त=t th:1|ठथ=th|डद=d|ढध=dh|R=r d|प=p pp:2|फF=f ph:0.3|ब=b|भ=bh|म=m|य=y i:1.5 -:2|र=r rr:2|लळ=l ll:1.5|ऴ=zh l|व=v w:0.4
शष=sh s:1.5|स=s c:1.5 ss:1.5 ce:2|हः=h|Z=z s:1|ं=n m:0.7 -:2|ऋ=ri ru:1|अ=a u:1.5 e:1.5 o:1.5|आ=a aa:2 o:2|इ=i y:1.5 e:3
ई=i ee:1 y:1 e:3.5 ea:3|उ=u oo:2|ऊ=u oo:1|ऎए=e a:1.5 ay:2|ऐ=ai a:1 i:1.5|ऒओऑ=o|औ=au ou:1 ow:1.5|ऍ=a"""
_CYRILLIC = """क=к|ख=х кх:1|गघ=г|ङञणनं=н|चछ=ч|जझ=дж ж:1 й:2|टतठथ=т|डदढध=д|Rर=р|प=п|फF=ф|बभ=б|म=м|य=й ь:1.5|लळऴ=л ль:1
व=в у:1|शष=ш|स=с|हः=х г:1|Z=з ц:2|ऋ=ри|अआ=а|इई=и і:0.5 ий:1.5 ы:2|उऊ=у|ऎएऍ=е э:1|ऐ=ай|ऒओऑ=о|औ=ау"""
# An abjad's vowel needs a letter to carry it at the start of a word, and may take a hamza after another vowel.
_FIRST = "अ=ا ع:0.8|आ=آ عا:0.8 ا:1 اع:1.5|इ=ا ع:1 ای:1.5|उ=ا ع:1 او:1.5|ईएऐऍ=ای عی:1.5|ऎ=ا ای|ऊओऒऔ=او عو:1.5|ऑ=آ او|ऋ=ر"
_AFTER_VOWEL = """अ=- ی:1 ع:1 ئ:1|आ=ا:0.3 یا:0.5 عا:1.5|इ=ئ ئی:0.5 ی:1 ع:2 عی:2|ईऎ=ئی ی:1 عی:1.5 ئ:1.5
ए=ئی ی:1 عی:1.5 ئے:2.5|उऊओऒ=ؤ و:0.3 ئو:1 عو:1.5"""
SCRIPTS = {"Arab", "Latn", "Cyrl"}


class Alphabet:
    def __init__(self, script: str, language: str) -> None:
        code = language.partition("-")[0]
        self._is_abjad = script == "Arab"
        self._is_urdu = code in ("ur", "pa", "ks")
        self.has_vowels = not self._is_abjad
        if code == "ar":
            abjad, self._ye, self._he = _ARABIC, "ي", "ة"
        elif self._is_urdu:
            abjad, self._ye, self._he = _URDU, "ی", "ہ"
        else:
            abjad, self._ye, self._he = _PERSIAN, "ی", "ه"
        self._letters = table({"Latn": _LATIN, "Cyrl": _CYRILLIC, "Arab": abjad}[script])
        self._first = table(_FIRST.replace("ی", self._ye))
        self._after_vowel = table(_AFTER_VOWEL.replace("ی", self._ye))

    def write(self, last: str, sound: str) -> list[Writing]:
        letters = self._letters.get(sound, {})
        if self._is_abjad and sound in VOWELS and not is_consonant(last):
            letters = (self._first if last == START else self._after_vowel).get(sound, letters)
        if self._is_abjad and (last, sound) == (START, "स"):  # s cannot start a cluster: Spain is ispain
            letters = letters | {"اس": 2.0}
        if self._is_urdu:  # an Arabic keyboard has only one he
            letters = {letter.replace("ھ", "ه"): cost + 2 for letter, cost in letters.items()} | letters
        if self._is_abjad and sound == "य" and last in VOWELS:  # a glide between vowels is often a hamza
            letters = letters | {"ئ": 1.0, "ع": 2.5}
        if self._is_abjad and sound == last and is_consonant(sound):  # a doubled consonant is written once
            letters = {"": 0.0} | {letter: cost + 2.5 for letter, cost in letters.items()}
        return [Writing(letter, sound, cost) for letter, cost in letters.items()]

    def finished(self, text: str, last: str) -> Choices:
        """The ways to end a word. An abjad writes its last vowel, however short."""
        if not self._is_abjad:
            return {text: 0.0}
        endings = self._endings(text, last)
        if self._is_urdu and last in "आएऎऐईओऒऊ":  # typists leave out the nasal that ends a plural
            before_nasal = _without(text, "ی") + "ی" if last in "एऎऐ" else min(endings, key=endings.__getitem__)
            endings[before_nasal + "ں"] = 1.8
        return endings

    def _endings(self, text: str, last: str) -> Choices:
        if last in "अआ":
            stem = text.removesuffix("ا")
            endings = {"ا": 0.0, self._he: 0.7, self._ye: 3.0, "اء": 2.0, "ه": 2.5}
            return {stem + ending: cost for ending, cost in endings.items()} | {text: 2.5 if last == "अ" else 0.0}
        if last in "एऎऐ" and self._is_urdu:
            stem = _without(text, "ی")
            return {stem + "ے": 0.0, stem + "ہ": 2.0, stem + "ی": 2.0, stem + "ئے": 2.0, stem + "ع": 2.5}
        if last not in VOWELS:
            return {text: 0.0}
        usual = text
        if last in "इईएऎ":
            usual = _without(text, self._ye) + self._ye
        elif last in "उऊओऒ":
            usual = _without(text, "و") + "و"
        return {usual: 0.0, text + "ع": 2.0}


def _without(text: str, letter: str) -> str:
    """The text may be folded, which writes Persian ye as Arabic ye."""
    return text[:-1] if text[-1:].replace("ي", "ی") == letter.replace("ي", "ی") else text
