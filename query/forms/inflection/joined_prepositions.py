"""Arabic and Hebrew join "and", "in", "to" and "from" to the word that follows, even to a name."""

_PREPOSITIONS = {"ar": "و ب ل وب ول", "he": "ו ב ל מ וב ול"}
_SHORTEST_WORD = 3
_ARTICLE = "ال"


def with_joined_prepositions(phrase: str, code: str) -> list[str]:
    if len(phrase) < _SHORTEST_WORD or not phrase[0].isalpha():
        return []
    forms = []
    for preposition in _PREPOSITIONS.get(code, "").split():
        drops_alef = preposition.endswith("ل") and phrase.startswith(_ARTICLE)
        forms.append(preposition + (phrase[1:] if drops_alef else phrase))
    return forms
