"""The particles that Korean joins to a noun. Its word list has the two apart, whereas captions do not."""

from collections.abc import Iterator

_FIRST_SYLLABLE, _FINALS = 0xAC00, 28  # Unicode lists each syllable that ends in a vowel, and then its 27 closed forms
_AFTER_A_VOWEL, _AFTER_A_CONSONANT = "가 는 를 와 로", "이 은 을 과 으로"
_AFTER_EITHER = "의 에 에서 도"
_RARER = "에게 에는 에도 만 까지 부터"
_RIEUL = 8  # this final consonant takes 로, as a vowel does
_SHORTEST_NOUN, _RAREST_NOUN = 2, 1e-5
_PARTICLE_SHARE = 0.06  # of a noun's occurrences, for each common particle


def with_particles(noun: str, with_rarer: bool = True) -> list[str]:
    if len(noun) < _SHORTEST_NOUN or not "가" <= noun[-1] <= "힣":
        return []
    final = (ord(noun[-1]) - _FIRST_SYLLABLE) % _FINALS
    own = _AFTER_A_CONSONANT if final else _AFTER_A_VOWEL
    if final == _RIEUL:
        own = own.replace("으로", "로")
    return [noun + particle for particle in f"{own} {_AFTER_EITHER} {_RARER if with_rarer else ''}".split()]


def written_words(frequencies: dict[str, float]) -> Iterator[tuple[str, float]]:
    """The commoner words with each common particle. Without these as rivals, any near noun would be a hit."""
    for word, frequency in frequencies.items():
        if frequency >= _RAREST_NOUN:
            yield from ((form, frequency * _PARTICLE_SHARE) for form in with_particles(word, with_rarer=False))
