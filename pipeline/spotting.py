"""Find keywords in media, and store nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing

from ..core.records.passages import Passage
from ..core.records.results import Hit
from ..core.records.terms import Term
from ..core.runtime.observer import Observer
from ..ingest.files.source import open_source
from ..match.language.tags import checked, with_installed_words
from ..match.readings import Reading, reading_of
from ..query.evaluator import Evaluator, Question
from .extractor import ExtractorSettings
from .files import batches, for_each_source
from .origins import origins_of


def spot(
    media: Iterable[str],
    keywords: Sequence[str],
    languages: Sequence[str],
    programme: int | None,
    threshold: float,
    features: str,
    speech: str | None,
    observer: Observer,
) -> Iterator[Hit]:
    """The hits that an exact search would give after indexing. Bad keywords are refused before anything is read."""
    named = tuple(checked(languages))
    own_words = with_installed_words((), named)
    questions = [Question(keyword, Term(keyword)) for keyword in dict.fromkeys(keywords)]
    evaluator = Evaluator(questions, read=_reader_of(features, keywords, threshold), threshold=threshold)
    settings = ExtractorSettings(speech=speech, snapshots=False)

    def hits_in(location: str) -> Iterator[Hit]:
        with open_source(location, programme, speech=bool(speech)) as source:
            origins = origins_of(location, source, named, own_words)
            with closing(batches(source, origins, settings, observer, with_open=False)) as read:
                for batch in read:
                    yield from sorted((found.hit for found in evaluator.evaluate(batch.passages)), key=_screen_order)

    return for_each_source(media, hits_in, observer)


def _screen_order(hit: Hit) -> tuple[float, int, int, str]:
    return hit.start, hit.box.top, hit.box.left, hit.keyword


def _reader_of(features: str, keywords: Sequence[str], threshold: float) -> Callable[[Passage], Reading]:
    if features != "profiles":
        return reading_of
    from ..match.profiles.matcher import ProfileMatcher
    from ..match.profiles.reading import ProfileReading

    matcher = ProfileMatcher(keywords, threshold)
    return lambda passage: ProfileReading(passage, matcher) if passage.lines else reading_of(passage)
