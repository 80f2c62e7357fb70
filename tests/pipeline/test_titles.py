"""A passage belongs to the programme that was on air when it began."""

from newsspot.core.records.cues import Cue
from newsspot.core.records.passages import Origin
from newsspot.pipeline.extractor import Extractor, ExtractorSettings
from newsspot.pipeline.titles import Titles


def test_a_sentence_keeps_its_programme_though_it_is_given_during_the_next():
    extractor = Extractor(Origin("one", "one.ts", 0.0, languages=("en",)), ExtractorSettings())
    said = {8: "That was the news.", 12: "Here is the weather."}
    passages = []
    for second in range(60):
        cue = Cue(second, "CC1", (said[second],) if second in said else ())
        passages += extractor.feed(cue, "News" if second < 10 else "Weather").passages
    passages += extractor.close().passages
    assert {one.text: one.programme for one in passages} == {said[8]: "News", said[12]: "Weather"}


def test_a_stream_that_runs_behind_does_not_bring_the_last_title_back():
    titles = Titles()
    for time, title in [(0, None), (1, "News"), (11, "Weather"), (9, "News"), (12, "Weather"), (10, "News")]:
        titles.note(time, title)
    assert [titles.at(time) for time in (0, 10, 11, 20)] == ["News", "News", "Weather", "Weather"]


def test_subtitles_that_run_far_ahead_do_not_hold_a_change_back():
    titles = Titles()
    for time, title in [(500, "News"), (1, "News"), (11, "Weather")]:
        titles.note(time, title)
    assert [titles.at(time) for time in (10, 11)] == ["News", "Weather"]
