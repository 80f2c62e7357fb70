"""The kinds of value in a config. No complaint repeats a value that may be a secret."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import AfterValidator, BeforeValidator, Field

from ...core.errors import NewsspotError
from ...core.secrets import is_url
from ...core.times import seconds_in
from ...match.language.tags import checked
from ...match.term_sets import check_terms

log = logging.getLogger(__name__)

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_UP_TO_A_HOST = re.compile(r"[\w+.-]+://(?:[^/?#]*@)?[^/?#@]*")
_PATH_SO_FAR = re.compile(r"[\w+.-]+://[^/?#]*/[^?#]*")


def through[T](convert: Callable[[Any], T]) -> Callable[[Any], T]:
    """Pydantic names the place of a fault only if it is a ValueError."""

    def validator(value: Any) -> T:
        try:
            return convert(value)
        except NewsspotError as error:
            raise ValueError(str(error)) from None

    return validator


def _value_of(name: str) -> str:
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def _with_variables(text: str) -> str:
    return _VARIABLE.sub(lambda variable: _value_of(variable[1]), text)


def _url_with_variables(text: str) -> str:
    """Within a URL, a variable's value is quoted as its place needs. One that is the whole URL is left as it is."""

    def value_in_place(variable: re.Match[str]) -> str:
        before, after, value = text[: variable.start()], text[variable.end() :], _value_of(variable[1])
        if not is_url(before):
            return value
        if _PATH_SO_FAR.fullmatch(before):
            return quote(value, safe="/:")
        is_login = re.match(r"[^/?#]*@", after) is not None
        if _UP_TO_A_HOST.fullmatch(before) and not is_login:  # a host and its port, or a service's tokens
            return value
        return quote(value, safe="")

    return _VARIABLE.sub(value_in_place, text)


def _password(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank, which would leave the console open to all; set it, or remove the key")
    return text


def notifiable(url: str) -> str:
    from ...alert.delivery.services import sends_password_in_clear

    if through(sends_password_in_clear)(url):
        log.warning("a mailto:// address sends its password in clear; write mailtos:// for TLS")
    return url


def _url_or_name(text: str) -> str:
    return notifiable(text) if is_url(text) else text


def _address(text: str) -> str:
    if not re.fullmatch(r".+:\d{1,5}", text) or int(text.rpartition(":")[2]) > 65535:
        raise ValueError('write a host and a port, such as "127.0.0.1:8765"')
    return text


def _drawable(words: Sequence[str]) -> Sequence[str]:
    check_terms(words)
    return words


def _header_value(text: str) -> str:
    if not text.isprintable():
        raise ValueError("a header is one line of text")
    return text


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _length_of_time(value: object) -> float:
    return seconds_in(str(value)[:100])


type Many[T] = Annotated[list[T], BeforeValidator(_as_list)]
Seconds = Annotated[float, BeforeValidator(through(_length_of_time))]
Secret = Annotated[str, AfterValidator(_with_variables)]
Url = Annotated[str, AfterValidator(_url_with_variables)]
Password = Annotated[Secret, AfterValidator(_password)]
HostAndPort = Annotated[Secret, AfterValidator(_address)]
AppriseUrl = Annotated[Url, AfterValidator(notifiable)]
Target = Annotated[Url, AfterValidator(_url_or_name)]
Name = Annotated[str, Field(min_length=1, max_length=100)]
AddressName = Annotated[str, Field(pattern=r"^[\w.-]{1,60}$")]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderValue = Annotated[Secret, AfterValidator(_header_value)]
Languages = Annotated[Many[str], AfterValidator(through(checked))]
Words = Annotated[Many[str], AfterValidator(through(_drawable))]
Share = Annotated[float, Field(ge=0, le=1)]
