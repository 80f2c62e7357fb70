"""Put the rules in force to what has just been stored. One bad rule never stops another."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ..core.errors import ArchiveError, NewsspotError
from ..core.records.alerts import Alert, StoredRule
from ..core.records.passages import Passage
from ..index.corrections import corrections_in
from ..index.search import answers
from ..index.store import Store
from ..query.evaluator import Evaluator, Found, Question
from ..query.grammar import spans_passages
from ..query.nearness import reach_of
from ..query.scope import Scope
from .hits import Decisions
from .readings import RecentReadings
from .rules import in_force, question_of

log = logging.getLogger(__name__)

_NAMING_DELAY = 45.0  # a face is named some time after its caption has gone
_SEARCHED_TOGETHER = 120.0  # channels whose clocks are this close share a search


def edition_of(store: Store) -> object:
    """Changes with anything that a `Watcher` is made from, but for mutes."""
    with store.reading():
        return store.alerts.rules.versions(), store.edit_stamp()


def _as_questions(stored: StoredRule, name: str) -> list[Question]:
    return [question_of(stored.rule, name)]


class Watcher:
    """The rules as they stood when it was made. `faults` says which of them fail, and why."""

    def __init__(self, store: Store) -> None:
        self._store, self._mutes = store, store.live.mutes()
        self.rules = in_force(store)
        self.faults: dict[str, str] = {}
        # A hit leaves out a term that equals its question's name, so these names can be no term.
        self._by_question = {f"\0{stored.id}": stored for stored in self.rules if not stored.rule.on}
        self._single: list[Question] = []
        self._spanning: list[Question] = []
        for name, stored in self._by_question.items():
            for question in self._guarded(name, partial(_as_questions, stored, name)):
                (self._spanning if spans_passages(question.query) else self._single).append(question)
        self._evaluators: dict[tuple[str, ...], Evaluator] = {}
        self._set_apart: set[str] = set()
        self._readings = RecentReadings()
        self._decisions = Decisions(store, self._by_question)

    @property
    def has_spanning_rules(self) -> bool:
        return bool(self._spanning)

    def hits_in(self, passages: Sequence[Passage]) -> list[Found]:
        """Of the rules that one passage can answer."""
        return self._isolating(self._single, partial(self._evaluate, passages)) if passages else []

    def hits_across(self, since: Mapping[str, float]) -> list[Found]:
        """Of the rules with NEAR or person:, given the Unix time from which each channel has something new."""
        together: dict[float, list[str]] = defaultdict(list)
        for channel, moment in since.items():
            together[moment // _SEARCHED_TOGETHER].append(channel)
        reach = max((reach_of(question.query) for question in self._spanning), default=0.0)
        hits = []
        for channels in together.values():
            first = min(since[channel] for channel in channels) - reach - _NAMING_DELAY
            hits += self._isolating(self._spanning, partial(self._search, Scope(channels=tuple(channels), since=first)))
        return [found for found in hits if found.origin.is_live]

    def may_alert(self, hits: Sequence[Found]) -> bool:
        """False if these hits, in passages that are yet to be stored, would only lengthen or repeat alerts."""
        return self._decisions.may_alert(hits)

    def alerts_of(self, hits: Sequence[Found]) -> list[Alert]:
        """To be called in a transaction that holds the locks of the hits' channels."""
        return self._decisions.alerts_of(hits)

    def _evaluate(self, passages: Sequence[Passage], questions: Sequence[Question]) -> list[Found]:
        names = tuple(question.name for question in questions)
        if names not in self._evaluators:
            aliases, corrections = self._store.aliases(), corrections_in(self._store)
            self._evaluators[names] = Evaluator(questions, aliases, corrections, self._mutes, self._readings.of)
        return self._evaluators[names].evaluate(passages)

    def _search(self, scope: Scope, questions: Sequence[Question]) -> list[Found]:
        return list(answers(self._store, questions, scope, self._mutes))

    def _isolating(
        self, questions: Sequence[Question], ask: Callable[[Sequence[Question]], list[Found]]
    ) -> list[Found]:
        """Ask the questions together. If that fails, ask each alone, and keep those that fail apart from then on."""
        together = [question for question in questions if question.name not in self._set_apart]
        alone = [question for question in questions if question.name in self._set_apart]
        hits, has_failed = [], False
        try:
            hits = ask(together) if together else []
        except ArchiveError:
            raise
        except Exception:
            alone, has_failed = list(questions), True
        for question in alone:
            hits += self._guarded(question.name, partial(ask, [question]))
        if has_failed:
            names = [question.name for question in together]
            failing = [name for name in names if self._by_question[name].rule.name in self.faults]
            self._set_apart.update(failing or names)  # rules that fail only together pass the limit on terms
        return hits

    def _guarded[T](self, question: str, work: Callable[[], list[T]]) -> list[T]:
        rule = self._by_question[question]
        try:
            result = work()
        except ArchiveError:
            raise
        except Exception as error:
            if rule.rule.name not in self.faults and not isinstance(error, NewsspotError):
                log.exception("the rule %r failed", rule.rule.name)
            self.faults[rule.rule.name] = str(error) or type(error).__name__
            return []
        self.faults.pop(rule.rule.name, None)
        return result
