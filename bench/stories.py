"""Measure how well passages are grouped into stories, on generated days whose stories are known.

A day has several stories of each topic, people and places that are in more than one story, headlines that leave the
names out, misread letters, and logos, clocks and one-off items that belong to no story.
"""

import random
import statistics
import string
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import click
from newsspot.core.records.live import WATCHED
from newsspot.core.records.passages import Kind, Origin, Passage
from newsspot.core.records.samples import Span
from newsspot.index.batch import Batch
from newsspot.index.reports.stories import told_stories
from newsspot.index.store import Store
from newsspot.match.readings import text_reading
from newsspot.query.scope import Scope

DAY = 86_400
MIDNIGHT = datetime(2026, 5, 4, tzinfo=UTC).timestamp()

# {who} is a whole name, {surname} its second half.
TOPICS = [
    "Floods cut off villages near {place}|{place} river bursts its banks|Thousands flee flooding in {place}|{who} visits flooded {place}|Rescue boats reach {place} villages|{surname}: flood defences failed|Death toll rises in {place} floods",
    "{who} resigns as {firm} chief|{firm} boss {surname} steps down|{firm} shares fall after {surname} quits|Who will succeed {who} at {firm}?|{firm} board seeks new chief executive|{surname} defends record at {firm}",
    "{who} wins {place} election|{place} voters go to the polls|{surname} claims victory in {place}|Recount ordered in {place} vote|Turnout high in {place} election|Rivals dispute {surname} election win",
    "{firm} workers begin strike over pay|Talks collapse in {firm} pay dispute|Union leader {who} rejects {firm} offer|{firm} walkout halts {place} plant|{surname}: strike will go on|Pickets block {firm} gates",
    "{who} goes on trial for fraud|Jury hears of {surname} secret accounts|{surname} denies fraud charges in {place} court|Witness says {who} took bribes from {firm}|Verdict due in {surname} fraud trial",
    "Wildfire spreads towards {place}|Firefighters battle {place} blaze|Homes evacuated as fire nears {place}|Strong winds fan {place} wildfire|Smoke closes {place} airport|Arson suspected in {place} fire",
    "{firm} recalls faulty batteries|Regulator opens inquiry into {firm}|{firm} knew of battery fault, says {who}|{firm} recall widens to more models|Customers sue {firm} over battery fires",
    "{who} scores twice as {place} win cup|{place} lift the trophy after extra time|Fans celebrate {place} cup victory|{surname} named player of the final|Parade planned for {place} champions",
    "Measles outbreak in {place} schools|{place} hospitals report new measles cases|Health minister {who} urges vaccination|Clinics open late as {place} outbreak grows|{surname}: vaccine stocks are enough",
    "{who} arrives in {place} for peace talks|Ceasefire agreed at {place} summit|{surname} hails breakthrough in talks|{place} negotiations enter second night|Envoy {surname} says truce will hold",
    "Train derails outside {place}|Dozens injured in {place} rail crash|Signal fault blamed for {place} derailment|{firm} suspends trains through {place}|Investigators examine {place} crash site",
    "{firm} agrees takeover of rival|{firm} merger faces competition probe|{who} backs {firm} takeover bid|Investors cheer {firm} deal|Jobs at risk after {firm} merger",
]  # fmt: skip
FIRST_NAMES = "Maria David Aisha Peter Elena Omar Grace Victor Nadia Samuel Irene Hugo".split()  # noqa: SIM905
KNOWN_SURNAMES = "Garcia Patel Okafor Novak Brown Schmidt Rossi Khan Baker Silva Murphy Tanaka".split()  # noqa: SIM905
KNOWN_PLACES = "Mumbai Chicago Lagos Madrid Leeds Sydney Cairo Denver Manila Oslo Lima Nairobi".split()  # noqa: SIM905
OPENINGS = "", "", "", "", "Breaking: ", "Latest: ", "Exclusive: "
ODD_WORDS = """museum painting farmers prices weather holiday traffic pension students satellite festival bridge tourists
housing rents whale harvest library scientists desert island concert airline budget taxes border ancient robot coffee
unveils warns delays approves cancels discovers launches reopens doubles bans"""


class Aired(NamedTuple):
    channel: str
    kind: Kind
    span: Span
    """From midnight."""
    text: str
    story: int | None


@dataclass
class KnownStory:
    wordings: list[str]
    begins: float
    ends: float
    airings_an_hour: float


def _invented(chance: random.Random) -> str:
    syllables = (chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))
    return ("".join(syllables) + chance.choice("nrskl")).title()


def _known_stories(chance: random.Random, count: int) -> list[KnownStory]:
    """Names are drawn with replacement, so stories share them. One leader is in a fifth of all the stories."""
    surnames, places, firms = ([_invented(chance) for _ in range(3 * count)] for _ in range(3))
    people = [f"{chance.choice(FIRST_NAMES)} {surname}" for surname in surnames + 2 * KNOWN_SURNAMES]
    places += 2 * KNOWN_PLACES
    stories = []
    for _ in range(count):
        who = people[0] if chance.random() < 0.2 else chance.choice(people)
        names = {"who": who, "surname": who.split()[1], "place": chance.choice(places), "firm": chance.choice(firms)}
        wordings = [template.format(**names) for template in chance.choice(TOPICS).split("|")]
        begins = chance.uniform(0, 2 * DAY - 4 * 3600)
        stories.append(KnownStory(wordings, begins, begins + chance.uniform(2, 12) * 3600, chance.uniform(0.5, 3)))
    return stories


def _as_read(text: str, chance: random.Random) -> str:
    """One letter in 200 is misread."""
    wrong = string.ascii_uppercase if text.isupper() else string.ascii_lowercase
    return "".join(chance.choice(wrong) if one.isalpha() and chance.random() < 0.005 else one for one in text)


def two_days(seed: int, channels: int = 4, story_count: int = 40) -> tuple[list[Aired], list[KnownStory]]:
    """The last story breaks on the second day, and gets the most airtime."""
    chance = random.Random(seed)
    stories = _known_stories(chance, story_count)
    stories[-1].begins, stories[-1].ends, stories[-1].airings_an_hour = 1.6 * DAY, 2 * DAY, 8
    aired = []
    for number in range(channels):
        channel, in_capitals = f"channel {number + 1}", number % 2 == 1

        def add(kind: Kind, start: float, seconds: float, text: str, story: int | None = None) -> None:
            if start + seconds < 2 * DAY:
                text = _as_read(text.upper() if in_capitals else text, chance)  # noqa: B023
                aired.append(Aired(channel, kind, Span(start, start + seconds), text, story))  # noqa: B023

        for story_number, story in enumerate(stories):
            own = [chance.choice(OPENINGS) + wording for wording in chance.sample(story.wordings, 4)]
            start = story.begins + chance.expovariate(1 / 900)
            while start < story.ends:
                add(chance.choice(["caption", "crawl"]), start, chance.uniform(8, 40), chance.choice(own), story_number)
                start += chance.expovariate(story.airings_an_hour / 3600)
        for start in range(0, 2 * DAY, 1200):
            add("caption", start, 1190, "Newsday Live")
            add("caption", start, 60, f"{start // 3600 % 24}:{start // 60 % 60:02} PM ET")
            add("crawl", start + 300, 12, " ".join(chance.sample(ODD_WORDS.split(), 5)).capitalize())
    return aired, stories


def write(store: Store, aired: Iterable[Aired], seconds: float = 2 * DAY) -> None:
    by_channel: dict[str, list[Aired]] = defaultdict(list)
    for one in aired:
        by_channel[one.channel].append(one)
    for channel, some in by_channel.items():
        origin = store.sources.add(Origin(channel, f"{channel}.ts", MIDNIGHT, is_dated=True, languages=("en",))).origin
        passages = [
            Passage(origin, str(number), 0, one.kind, *one.span, text_reading(one.text, ("en",)).stored())
            for number, one in enumerate(some)
        ]
        store.write(Batch(origin, passages, coverage=[(WATCHED, Span(0, seconds))], done_until=float("inf")))


def b_cubed(truth: Mapping[int, Hashable], found: Mapping[int, Hashable]) -> tuple[float, float]:
    """Precision and recall, averaged over the passages that belong to a story."""
    together = Counter((truth[item], found[item]) for item in truth)
    true_sizes, found_sizes = Counter(truth.values()), Counter(found.values())
    precision = statistics.mean(together[truth[item], found[item]] / found_sizes[found[item]] for item in truth)
    recall = statistics.mean(together[truth[item], found[item]] / true_sizes[truth[item]] for item in truth)
    return precision, recall


def marks(store: Store, aired: list[Aired], stories: list[KnownStory]) -> dict[str, float]:
    """Of the second day."""
    scope = Scope(since=MIDNIGHT + DAY, until=MIDNIGHT + 2 * DAY)
    began = time.process_time()
    told = told_stories(store, scope, None)
    seconds = time.process_time() - began
    story_at = {(one.channel, round(MIDNIGHT + one.span.start, 3), one.text): one.story for one in aired}
    known = {one.id: story_at[one.channel, round(one.start, 3), one.text] for one in store.words.airings(scope)}
    truth = {passage: story for passage, story in known.items() if story is not None}
    found: dict[int, Hashable] = {passage: f"alone {passage}" for passage in truth}
    found |= {airing.id: number for number, one in enumerate(told) for airing in one.airings}
    precision, recall = b_cubed(truth, found)

    mostly = [Counter(known[airing.id] for airing in one.airings).most_common(1)[0][0] for one in told]
    earliest = {one.story: one.channel for one in sorted(aired, key=lambda one: one.span, reverse=True)}
    top = [(one.story, story) for one, story in zip(told[:10], mostly, strict=False) if story is not None]
    return {
        "precision": precision,
        "recall": recall,
        "F1": 2 * precision * recall / (precision + recall),
        "the breaking story is first": mostly[0] == len(stories) - 1,
        "different stories in the first ten": len({story for _, story in top}),
        "of those, right about who was first": statistics.mean(one.first_channel == earliest[n] for one, n in top),
        "CPU seconds": seconds,
    }


@click.command(help=__doc__)
@click.option("--days", default=10, show_default=True, help="How many pairs of days.")
@click.option("--seed", default=100, show_default=True, help="The thresholds were chosen on seeds 0 to 4.")
@click.option("--channels", default=4, show_default=True)
@click.option("--stories", "story_count", default=40, show_default=True, help="In each pair of days.")
def main(days: int, seed: int, channels: int, story_count: int) -> None:
    results = []
    for number in range(seed, seed + days):
        aired, stories = two_days(number, channels, story_count)
        with tempfile.TemporaryDirectory() as folder, Store.open(folder, create=True) as store:
            write(store, aired)
            results.append(marks(store, aired, stories) | {"passages": len(aired)})
    for name in results[0]:
        values = [float(result[name]) for result in results]
        click.echo(f"{name}: {statistics.mean(values):.3f} (from {min(values):.3f} to {max(values):.3f})")


if __name__ == "__main__":
    main()
