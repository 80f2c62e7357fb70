"""A passage as the paper's matcher searches it."""

from collections.abc import Sequence

from ...core.pictures import unpacked
from ...core.records.passages import Passage, StoredReading
from ...core.records.terms import Match, Word
from ..term_sets import TermSet
from .matcher import ProfileMatcher


class ProfileReading:
    """Profiles can only compare, so the text is still that of the learned reading."""

    def __init__(self, passage: Passage, matcher: ProfileMatcher) -> None:
        self._passage, self._matcher = passage, matcher
        self.text, self.wording = passage.text, passage.reading.wording
        self.languages = passage.reading.languages
        self.words: Sequence[Word] = ()

    def find(self, terms: TermSet) -> list[Match]:
        """The matcher was made with the same terms."""
        return [
            match._replace(extents=tuple(extent._replace(line=number) for extent in match.extents))
            for number, picture in enumerate(self._passage.pictures)
            for match in self._matcher.find(unpacked(picture))
        ]

    def stored(self) -> StoredReading:
        return self._passage.reading
