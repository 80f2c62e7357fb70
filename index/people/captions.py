"""The captions that may name faces."""

from functools import cached_property

from ...core.records.passages import Passage
from ...core.records.terms import Match
from ...core.text import fold
from ...core.wording import could_be_same
from ...faces import names
from ...match.readings import Reading, reading_of
from ...query.forms import Vocabulary
from ..store import Store


class Caption:
    """A stored passage, which is read only when its words are asked for."""

    def __init__(self, store: Store, passage: Passage) -> None:
        assert passage.id is not None
        self._store, self._passage = store, passage
        self.is_crawl = passage.kind == "crawl"
        self.id, self.start, self.end, self.box = passage.id, passage.start, passage.end, passage.box

    @cached_property
    def reading(self) -> Reading:
        return reading_of(self._passage, lambda: self._store.passages.pictures(self.id))

    @cached_property
    def name_line(self) -> str:
        """Folded."""
        return fold(" ".join(word.text for word in names.name_line(self.reading)))

    def may_give_a_name(self) -> bool:
        return names.may_give_a_name(self.reading, Vocabulary(self.reading.languages).frequency)

    def gives_name(self, match: Match) -> bool:
        return names.gives_name(self.reading, match, Vocabulary(self.reading.languages).frequency)

    def agrees_with(self, other: Caption) -> bool:
        """The role under a name may change, and either caption may have been caught as it slid in."""
        if self.name_line and self.name_line == other.name_line:
            return True
        return could_be_same(self.reading.wording, True, other.reading.wording, True)
