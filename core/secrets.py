"""Show an address without its secrets."""

import re

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]+)://(?:.*@)?(?P<host>[^/?#@]*)(?P<rest>.*)", re.DOTALL)


def is_url(location: str) -> bool:
    return _URL.fullmatch(location) is not None


def redacted(location: str) -> str:
    """A URL's scheme and host. Passwords, stream keys and tokens may be anywhere in the rest. A path is unchanged."""
    url = _URL.fullmatch(location)
    if url is None:
        return location
    # With an @ after the first slash, there is no telling a host from a password or a token.
    host = "…" if re.search(r"://[^@]*[/?#].*@", location, re.DOTALL) else url["host"]
    return f"{url['scheme']}://{host}{'/…' if url['rest'].strip('/') else ''}"
