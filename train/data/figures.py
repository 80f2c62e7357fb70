"""What captions hold besides words: amounts, times, abbreviations, tags and addresses."""

import random
import string
from collections.abc import Callable

_CURRENCIES = "$$$$$$££€€₹₹¥₩₽₺₪"
_UNITS = "K", "M", "M", "B", "bn", "m", "k", "km", "kg", "°", "°C", "°F", "st", "nd", "th", "s", "x", "+", "G"
_DOMAINS = "com", "com", "org", "net", "tv", "in", "co.uk", "gov"
# Letters and digits that sans-serif fonts draw alike.
_ALIKE = "Il1O0o5S8B"


def _whole(rng: random.Random) -> str:
    return str(rng.randrange(10 ** rng.randint(1, 3)))


def _amount(rng: random.Random) -> str:
    kind = rng.random()
    if kind < 0.45:
        return _whole(rng)
    if kind < 0.8:
        return _whole(rng) + rng.choice("....,") + str(rng.randrange(100)).zfill(rng.randint(1, 2))
    return _whole(rng) + rng.choice(",,,.") + rng.choice(("000", f"{rng.randrange(1000):03}"))


def figure(rng: random.Random) -> str:
    """A number, as any language may show it."""
    clock = f"{rng.randrange(24):0{rng.randint(1, 2)}}:{rng.randrange(60):02}"
    forms = {
        _whole(rng): 6,
        str(rng.randint(1900, 2040)): 2,
        _amount(rng): 3,
        _amount(rng) + "%": 2,
        rng.choice(_CURRENCIES) + _amount(rng): 2,
        rng.choice("+-") + _amount(rng): 1,
        clock: 2,
        _whole(rng) + rng.choice("-/") + _whole(rng): 1.5,
    }
    return rng.choices(list(forms), list(forms.values()))[0]


def latin_form(rng: random.Random, word: Callable[[], str]) -> list[str]:
    """The pieces of something like U.S., AT&T, COVID-19, #MeToo or an address, which stand without spaces."""

    def capitals(least: int, most: int) -> str:
        return "".join(rng.choices(string.ascii_uppercase, k=rng.randint(least, most)))

    match rng.randrange(13):
        case 0:
            return [rng.choice(("U.S.", "U.K.", "U.N.", "a.m.", "p.m.", "Dr.", "Mr.", "St.", "No.", "vs."))]
        case 1:
            return [".".join(capitals(1, 3)) + "."]
        case 2:
            return [capitals(1, 2) + "&" + capitals(1, 1)]
        case 3:
            return [capitals(1, 5), rng.choice(("-", "-", "")) + _whole(rng)]
        case 4:
            return [rng.choice("##@") + word().title(), rng.choice((str.title, str.upper, "_".__add__))(word())]
        case 5:
            path = ["/" + word()] if rng.random() < 0.4 else []
            return [rng.choice(("www.", "", "")) + word(), "." + rng.choice(_DOMAINS), *path]
        case 6:
            return [rng.choice(_CURRENCIES) + _amount(rng) + rng.choice(_UNITS[:7])]
        case 7:
            return [_amount(rng) + rng.choice(_UNITS)]
        case 8:
            return [rng.choice(("Mc", "Mac", "De", "O'", "i", "Al-", "al-", "d'", "l'", "L'")) + word().title()]
        case 9:
            return [rng.choice(("I", "I", "I", "I'm", "I'll", "II", "III", "AI", "Ill", "It", "In", "If", "Is", "A"))]
        case 10:
            return [capitals(2, 4)]
        case 11:  # such as H5N1 or B2B
            return ["".join(capitals(1, 2) + str(rng.randrange(10)) for _ in range(2))[: rng.randint(3, 6)]]
        case _:
            return ["".join(rng.choices(_ALIKE + string.ascii_letters + string.digits, k=rng.randint(2, 5)))]
