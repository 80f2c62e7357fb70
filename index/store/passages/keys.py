"""What a search asks of the postings."""

from collections import defaultdict
from collections.abc import Iterable

from .rows import filed


class KeySets:
    """A passage is wanted if it has all the keys of any one set."""

    def __init__(self, sets: Iterable[Iterable[str]]) -> None:
        self.sets = {frozenset(map(filed, keys)) for keys in sets}
        self.wants_all = frozenset() in self.sets
        self._by_longest: dict[str, list[frozenset[str]]] = defaultdict(list)
        for keys in self.sets - {frozenset()}:
            self._by_longest[max(keys, key=len)].append(keys)

    @property
    def longest_keys(self) -> list[str]:
        """A wanted passage has one of these."""
        return list(self._by_longest)

    def admits(self, stored_keys: str) -> bool:
        if self.wants_all:
            return True
        held = set(stored_keys.split())
        return any(keys <= held for longest in self._by_longest.keys() & held for keys in self._by_longest[longest])
