"""Send a notice to an Apprise URL."""

import re
from urllib.parse import parse_qs, unquote

import apprise
from apprise.attachment.memory import AttachMemory
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.email import NotifyEmail

from ...core.errors import UsageError
from .notices import Notice
from .outcomes import SENT, Outcome
from .webhooks import post

_SECONDS_FOR_AN_ANSWER = 30.0  # Apprise's 4 s would take a slow server's success for a failure
_MOST_ATTACHED = 10  # Discord's limit


def service_at(url: str) -> apprise.NotifyBase:
    """With defaults that suit alerts. The URL's own options override them."""
    # After most redirects, requests would send a GET without the message, and call that a success.
    service = apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(http_redirects=False))
    if service is None:
        raise UsageError("not an Apprise URL; a webhook is json://HOST/PATH")
    options = parse_qs(url.partition("?")[2])
    if "rto" not in options:
        service.socket_read_timeout = _SECONDS_FOR_AN_ANSWER
    if "overflow" not in options:
        service.overflow_mode = apprise.OverflowMode.SPLIT
    if isinstance(service, NotifyEmail):
        if "cto" not in options:  # which is its only time limit
            service.socket_connect_timeout = _SECONDS_FOR_AN_ANSWER
        if "inline" not in options:
            service.inline = True
        if "overflow" not in options:
            service.overflow_mode = apprise.OverflowMode.UPSTREAM
    return service


def sends_password_in_clear(url: str) -> bool:
    service = service_at(url)
    return isinstance(service, NotifyEmail) and bool(service.password) and not service.secure


def send(url: str, notice: Notice) -> Outcome:
    service = service_at(url)
    if isinstance(service, NotifyJSON):
        return post(service, notice)
    is_mail = isinstance(service, NotifyEmail)
    pictures = notice.pictures if is_mail else notice.pictures[:_MOST_ATTACHED]
    attachments = [AttachMemory(content=one.content, name=one.name, mimetype=one.media_type) for one in pictures]
    body, body_format = (notice.html, "html") if is_mail else (notice.text, "text")
    notifier = apprise.Apprise(service)
    with notifier.notify(body, notice.title, body_format=body_format, attach=attachments or None) as result:
        if result:
            return SENT
        complaints = [entry.message for entry in result.logs() if entry.level in ("WARNING", "ERROR")]
    reason = " ".join(complaints[0].split()) if complaints else "the service did not take it"
    return Outcome(is_sent=False, reason=_without_secrets(reason, url)[:300])


def _without_secrets(text: str, url: str) -> str:
    """A token may stand anywhere in a URL, even in the place of its host."""
    pieces = {form for piece in re.split(r"[/:@?&=#]", url)[1:] for form in (piece, unquote(piece))}
    for piece in sorted(pieces, key=len, reverse=True):
        if len(piece) > 3:
            text = text.replace(piece, "…")
    return text
