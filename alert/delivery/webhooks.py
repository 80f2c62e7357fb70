"""Post to a json:// address what Apprise would, with the alerts' own fields. Apprise would hide the answer."""

import base64
import json
from http import HTTPStatus
from urllib.parse import urljoin, urlsplit

import requests
from apprise.plugins.custom_json import NotifyJSON
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ...core.secrets import redacted
from .notices import Notice
from .outcomes import SENT, Outcome

_MOST_REDIRECTS = 5


def post(service: NotifyJSON, notice: Notice) -> Outcome:
    port = f":{service.port}" if service.port else ""
    url = f"{'https' if service.secure else 'http'}://{service.host}{port}{service.fullpath}"
    body = json.dumps(_payload(service, notice))
    parameters = service.params
    for _ in range(_MOST_REDIRECTS + 1):
        try:
            response = requests.request(
                str(service.method),
                url,
                params=parameters,
                data=body,
                headers={"User-Agent": "newsspot", "Content-Type": "application/json", **service.headers},
                auth=service.request_auth,
                verify=service.verify_certificate,
                timeout=service.request_timeout,
                allow_redirects=False,
                stream=True,  # the answer's body is of no use, and might never end
            )
        except requests.RequestException as error:
            return _outcome_of_error(error, service.socket_read_timeout)
        response.close()
        if not response.is_redirect:
            return _outcome_of(response)
        moved_to = urljoin(url, response.headers["Location"])
        if not _may_follow(url, moved_to):
            reason = f"HTTP {response.status_code}: it has moved to {redacted(moved_to)}; change the config"
            return Outcome(is_sent=False, reason=reason)
        url, parameters = moved_to, {}
    return Outcome(is_sent=False, reason="it redirects too many times")


def _payload(service: NotifyJSON, notice: Notice) -> dict[str, object]:
    attachments = [
        {"filename": one.name, "base64": base64.b64encode(one.content).decode(), "mimetype": one.media_type}
        for one in notice.pictures
    ]
    payload: dict[str, object] = {
        "version": service.json_version,
        "title": notice.title,
        "message": notice.text,
        "attachments": attachments,
        "type": "info",
    }
    for key, value in service.payload_extras.items():  # Apprise's ?:KEY=VALUE adds, renames or removes a field
        if key not in payload:
            payload[key] = value
        elif value:
            payload[value] = payload.pop(key)
        else:
            del payload[key]
    return payload | {"id": notice.id, "alerts": notice.alerts}


def _may_follow(url: str, moved_to: str) -> bool:
    """Alerts and credentials go to no host but the one in the config, and never from HTTPS to HTTP."""
    old, new = urlsplit(url), urlsplit(moved_to)
    return (
        new.netloc == old.netloc if new.scheme == old.scheme else (new.scheme, new.hostname) == ("https", old.hostname)
    )


def _outcome_of(response: requests.Response) -> Outcome:
    status = response.status_code
    if 200 <= status < 300:
        return SENT
    try:
        retry_after = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        retry_after = 0.0
    phrase = HTTPStatus(status).phrase if status in HTTPStatus else ""
    return Outcome(is_sent=False, reason=f"HTTP {status} {phrase}".strip(), retry_after=retry_after)


def _outcome_of_error(error: requests.RequestException, patience: float) -> Outcome:
    """The error's own message would hold the URL."""
    if isinstance(error, requests.ReadTimeout):
        return Outcome(is_sent=False, reason=f"no answer within {patience:g} s", may_have_arrived=True)
    if isinstance(error, requests.exceptions.SSLError):
        return Outcome(is_sent=False, reason="its certificate is not trusted, or TLS failed")
    if isinstance(error, requests.ConnectionError):
        return Outcome(is_sent=False, reason="cannot connect, or the connection broke")
    return Outcome(is_sent=False, reason=type(error).__name__)
