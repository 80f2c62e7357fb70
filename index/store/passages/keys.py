"""What a search asks of the postings."""

from collections import defaultdict
from collections.abc import Iterable

from .rows import filed

type Product = tuple[frozenset[str], ...]
"""Wants a passage that has a key of each of these."""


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

    def as_products(self) -> list[Product]:
        """The same, in few terms. The forms of a phrase's words make many sets, but one product."""
        products = [tuple(frozenset([key]) for key in sorted(keys)) for keys in self.sets]
        for place in range(max(map(len, products), default=0)):
            choices: dict[tuple[Product, Product], set[str]] = defaultdict(set)
            shorter = [product for product in products if len(product) <= place]
            for product in products:
                if len(product) > place:
                    choices[product[:place], product[place + 1 :]] |= product[place]
            products = shorter + [(*before, frozenset(keys), *after) for (before, after), keys in choices.items()]
        return products

    def admits(self, stored_keys: str) -> bool:
        if self.wants_all:
            return True
        held = set(stored_keys.split())
        return any(keys <= held for longest in self._by_longest.keys() & held for keys in self._by_longest[longest])
