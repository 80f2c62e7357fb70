"""A rule's Test: what it looks for, and what it would have found."""

import time
from itertools import islice
from typing import NamedTuple

from ..core.errors import UsageError
from ..core.records.alerts import Rule
from ..index.search import answers, evaluator_for
from ..index.store import Store
from ..query.evaluator import Found
from ..query.scope import Scope, channels_called
from .rules import check, known_channels, question_of

_TRIED_SECONDS, _MOST_FOUND = 86_400, 200


class Trial(NamedTuple):
    forms: list[str]
    found: list[Found]
    """Newest first, and before any cooldown."""
    has_more: bool
    scope: Scope
    """What was searched."""


def try_rule(store: Store, rule: Rule) -> Trial:
    """Put a rule to the last 24 hours, with the live channels' mutes."""
    channels = known_channels(store)
    check(rule, channels)
    if rule.on:
        raise UsageError("only a rule with a query or keywords can be tested")
    question = question_of(rule)
    evaluator = evaluator_for(store, [question])
    forms: dict[str, None] = {}
    vocabularies: list[tuple[tuple[str, ...], tuple[str, ...]]] = [*store.passages.languages()] or [((), ())]
    for languages, own_words in vocabularies:
        forms |= dict.fromkeys(evaluator.forms_of(question, languages, own_words))
    # A live channel that has given nothing yet is known to rules, but not to a search.
    archived = set(store.sources.channels())
    searched = tuple(channel for channel in channels_called(rule.channels, channels) if channel in archived)
    scope = Scope(channels=searched, since=time.time() - _TRIED_SECONDS)
    found = list(islice(answers(store, [question], scope, store.live.mutes()), _MOST_FOUND + 1))
    return Trial(list(forms), found[:_MOST_FOUND], len(found) > _MOST_FOUND, scope)
