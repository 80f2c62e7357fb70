"""Rising words, words to teach, and stories."""

import newsspot
import stories as generated
from aired_text import CRAWL, DAY, EVENING, SUBTITLE, air, archive, still  # noqa: F401
from newsspot.index.corrections import correct
from newsspot.index.reports.grouping import Grouping
from newsspot.index.reports.rising import rising
from newsspot.index.reports.stories import new_stories
from newsspot.index.reports.unlisted import unlisted_scope, unlisted_words
from newsspot.query.scope import Scope

# ruff: noqa: F811

FLOOD = ["Floods cut off villages near Vadorin", "Thousands flee flooding in Vadorin", "Vadorin flood toll rises to 12"]
BOEING = [
    "Dave Calhoun resigns as Boeing chief",
    "BOEING BOSS DAVE CALHOUN STEPS DOWN",
    "Boeing falls as Calhoun quits",
]
CRICKET = ["Rain delays the cricket final", "Cricket final delayed by heavy rain"]


def one_by_one(texts, start=0, others=()):
    return [(start + 60 * number, start + 60 * number + 30, text, others) for number, text in enumerate(texts)]


def test_a_name_rises_whole_and_the_usual_words_logos_and_clocks_do_not(store):
    usual = one_by_one(CRICKET * 3)
    air(store, "CNNW", usual, EVENING - 2 * DAY, seconds=1200)
    furniture = [(60 * minute, 60 * minute + 59, f"LIVE CNN 10:{minute:02} PM PT") for minute in range(20)]
    air(store, "CNNW", [*usual, *one_by_one(BOEING * 2, 400), *furniture, (0, 1200, "The Source")])
    words = {word.word: word for word in rising(store, Scope())}
    assert set(words) == {"Dave Calhoun", "Boeing"}
    assert words["Dave Calhoun"].hits == 6


def test_words_that_rise_in_a_sample_of_sentences_have_their_real_counts(store, monkeypatch):
    monkeypatch.setitem(rising.__globals__, "_MOST_SAID", 30)
    said = ["They met Zorblatt there.", "It was in Vadorin.", "We saw Zorblatt."] * 30 + ["Ask Quenmark."] * 2
    air(store, "one", one_by_one(said, others=SUBTITLE))
    assert [(word.word, word.hits) for word in rising(store, Scope(), most=2)] == [("Zorblatt", 60), ("Vadorin", 30)]


def test_a_word_that_a_thin_sample_of_the_past_lacks_does_not_rise_on_a_few_hits(store, monkeypatch):
    monkeypatch.setitem(store.words.count.__globals__, "_MOST_TEXTS", 5)
    air(store, "one", one_by_one(["It is as it was."] * 100, others=SUBTITLE), EVENING - 2 * DAY)
    air(store, "one", one_by_one(["It is Zorblatt."] * 30 + ["It is Quenmark."] * 4, others=SUBTITLE))
    assert [word.word for word in rising(store, Scope())] == ["Zorblatt"]


def test_words_rise_in_scripts_without_capitals_or_spaces(archive):
    hindi = ["अरविंद केजरीवाल ने इस्तीफा दिया", "दिल्ली में अरविंद केजरीवाल की रैली", "अरविंद केजरीवाल का बयान"]
    air(archive, "hindi", one_by_one(hindi), language="hi")
    air(archive, "chinese", one_by_one(["台风今晚登陆", "学校因台风停课", "台风造成损失"]), language="zh")
    assert {word.word for word in newsspot.rising(data=archive.name)} == {"अरविंद केजरीवाल", "台风"}


def test_near_spellings_are_offered_together_until_they_are_named(archive):
    texts = ["Zorblatt wins", "Zorblatt speaks", "Zorblatt rests", "Zorblalt wins again", "Quenmark 2027 opens"]
    air(archive, "one", one_by_one(texts))

    def offered():
        return unlisted_words(archive, unlisted_scope(archive))

    first, second = offered()
    assert ([spelling.text for spelling in first.spellings], first.hits) == (["Zorblatt", "Zorblalt"], 4)
    assert [spelling.text for spelling in second.spellings] == ["Quenmark"]
    for spelling in first.spellings:
        correct(archive, spelling.id, "Zorblatt", True, everywhere=True)
    assert offered() == [second]
    assert [(word.word, word.hits) for word in newsspot.rising(data=archive.name)] == [("Zorblatt", 4)]


def test_stories_span_channels_and_the_new_one_comes_first(store):
    air(store, "one", one_by_one(CRICKET * 4), EVENING - DAY / 2)
    air(store, "one", [*one_by_one(CRICKET * 4), *one_by_one(FLOOD, 600), *one_by_one(BOEING[:2], 1200)])
    said = (700, 705, "Thousands are fleeing the floods in Vadorin tonight.", SUBTITLE)
    air(store, "two", [*one_by_one(FLOOD[1:] * 2, 500, CRAWL), (500, 520, FLOOD[0]), said, (1500, 1530, BOEING[2])])
    scope = Scope(since=EVENING, until=EVENING + DAY)
    flood, boeing, cricket = generated.told_stories(store, scope)
    story = flood.story
    assert story.headline in FLOOD
    assert (story.names, story.channels, story.first_channel) == (("Vadorin",), ("two", "one"), "two")
    assert story.first_at.timestamp() == EVENING + 500
    assert (story.minutes, story.passages, story.mentions) == (3.5, 8, 1)
    assert set(boeing.story.names) == {"Dave Calhoun", "Boeing"}
    assert (cricket.story.minutes, cricket.story.minutes_before) == (4, 4)
    assert [one.id for one in new_stories(store, EVENING, EVENING + DAY)] == [story.id, boeing.story.id]


def test_skipping_sentences_that_share_too_little_changes_no_story(archive, monkeypatch):
    aired, _ = generated.two_days(seed=7, channels=2, story_count=8)
    generated.write(archive, [one._replace(kind="subtitle") if at % 3 else one for at, one in enumerate(aired)])
    found = newsspot.stories(data=archive.name)
    monkeypatch.setattr(Grouping, "may_be_mention", lambda *_: True)
    assert newsspot.stories(data=archive.name) == found
    assert all(story.mentions for story in found[:3])


def test_one_leader_does_not_make_one_story(archive):
    stories = [
        ["Trump appeals defamation verdict", "Trump lawyers plan defamation appeal", "Verdict: Trump appeals"],
        ["Trump threatens steel tariffs", "Steel tariffs will rise, says Trump", "Markets fall on Trump steel tariffs"],
        ["Trump visits hurricane victims", "Hurricane victims meet Trump", "Trump promises hurricane aid"],
    ]  # fmt: skip
    air(archive, "one", one_by_one([text for turn in zip(*stories, strict=True) for text in turn]))
    found = generated.told_stories(archive, Scope())
    assert sorted(sorted(airing.text for airing in told.airings) for told in found) == sorted(map(sorted, stories))


def test_the_command_gives_stories_in_every_format(cli, archive):
    air(archive, "one", one_by_one(FLOOD))
    still(archive, "undated", BOEING[0], is_dated=False)
    rows = cli("report", "--stories", "--data", archive.name, "--json", "--zone", "Asia/Kolkata").rows
    assert [row["first_at"] for row in rows] == ["2026-05-04T23:30:00+05:30", None]
    assert [row["headline"] for row in rows] == [story.headline for story in newsspot.stories(data=archive.name)]
    assert newsspot.search(rows[0]["query"], data=archive.name)
    for output in ("table", "csv", "html"):
        assert rows[0]["headline"] in cli("report", "--stories", "--data", archive.name, "--format", output).stdout


def test_generated_days_are_grouped_well(archive):
    aired, known = generated.two_days(seed=200, channels=3, story_count=20)
    generated.write(archive, aired)
    marks = generated.marks(archive, aired, known)
    assert marks["F1"] > 0.75  # so few stories mark lower, and less evenly, than the benchmark's
    assert marks["the breaking story is first"]
