"""The names by which rules, logs and the console know addresses. The URLs hold secrets, and stay in the config."""

import hashlib
from collections.abc import Mapping

from ..index.store import Store


def default_name(url: str) -> str:
    """For an address that the config does not name."""
    return f"{url.partition(':')[0]}-{hashlib.sha256(url.encode()).hexdigest()[:8]}"


def set_addresses(store: Store, urls: Mapping[str, str]) -> None:
    """When an address is given a name, the rules and the deliveries that used it follow."""
    with store.transaction():
        known = store.alerts.outbox.addresses()
        for name, url in urls.items():
            former = default_name(url)
            if former in known and former not in urls:
                store.alerts.rules.rename_target(former, name)
                store.alerts.outbox.rename_target(former, name)
        store.alerts.outbox.set_addresses({name: url.partition(":")[0] for name, url in urls.items()})
