"""Find keywords in media, and store nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from ..core.appearances import Appearances
from ..core.observer import Observer
from ..core.records import Caption, Hit, Track
from ..ingest.files.programme import Programme
from ..ingest.files.source import open_source
from ..match.language.tags import checked
from ..match.learned.watchlist import LearnedMatcher, Matcher, Sighting, reader_for
from .captioning import batches, channel_name


def matcher_for(keywords: Sequence[str], languages: Sequence[str], features: str, threshold: float) -> Matcher:
    languages = checked(languages)
    if features == "profiles":
        from ..match.profiles.matcher import ProfileMatcher

        return ProfileMatcher(keywords, threshold)
    return LearnedMatcher(keywords, reader_for(keywords, languages), threshold)


@dataclass
class Spotter:
    matcher: Matcher
    programme: int | None
    observer: Observer

    def hits_in(self, location: str) -> Iterator[Hit]:
        appearances: dict[Programme, Appearances] = defaultdict(Appearances)
        with (
            open_source(location, self.programme) as source,
            closing(batches(source, self.matcher.same_text, self._sightings, self.observer)) as read,
        ):
            for batch in read:
                channel, own = channel_name(location, source, batch.programme), appearances[batch.programme]
                own.add(
                    Hit(source.name, channel, found.keyword, *span, found.score, box, page=track.page)
                    for track, found in batch.found
                    for span, box in [track.place(found.left, found.right)]
                )
                yield from own.over_by(batch.until)

    def _sightings(self, caption: Caption) -> list[tuple[Track, Sighting]]:
        return [(caption, found) for found in self.matcher.find(caption.picture)]
