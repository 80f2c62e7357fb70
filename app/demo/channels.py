"""The demo's channels. Their news is made up."""

from dataclasses import dataclass
from pathlib import Path

from .footage import Colour, Footage, Format, Shown

SECONDS = 15
_HEADLINE_SECONDS = 5
_FORMAT = Format(width=854, height=480, codec="libx264", key_seconds=1.0, bit_rate=900_000)


@dataclass(frozen=True)
class DemoChannel:
    name: str
    language: str
    colour: Colour
    headlines: tuple[str, ...]
    crawl: tuple[str, ...]
    subtitles: tuple[str, ...] = ()
    """One sentence is said under each headline."""

    @property
    def video(self) -> Path:
        """Within the demo's folder."""
        return Path("media", f"{self.name}.ts")

    def write(self, folder: Path) -> None:
        path = folder / self.video
        if path.exists():
            return
        starts = range(0, SECONDS, _HEADLINE_SECONDS)
        headlines = zip(starts, self.headlines, strict=True)
        footage = Footage(
            headlines=[Shown(text, start + 0.5, start + _HEADLINE_SECONDS) for start, text in headlines],
            crawl=self.crawl,
            logo=self.name.upper(),
            format=_FORMAT,
            colour=self.colour,
            seed=sum(self.colour),
            subtitles=[(start + 1, text) for start, text in zip(starts, self.subtitles, strict=False)],
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part.ts")
        footage.write(unfinished, SECONDS)
        unfinished.replace(path)


CHANNELS = (
    DemoChannel(
        name="world",
        language="en",
        colour=(170, 20, 30),
        headlines=(
            "Election results expected tonight",
            "Flood warning for Mumbai",
            "Reykjavik hosts climate\ntalks on a $1.5 billion fund",
        ),
        crawl=(
            "Markets close higher after elections",
            "Rain delays the cricket final",
            "New rail line opens in spring",
        ),
        subtitles=(
            "Turnout was the highest in years.",
            "Rescue boats are standing by.",
            "Delegates from forty countries have arrived.",
        ),
    ),
    DemoChannel(
        name="khabar",
        language="hi",
        colour=(200, 90, 10),
        headlines=("मुंबई में भारी बारिश की चेतावनी", "चुनाव के नतीजे आज रात आएंगे", "दिल्ली में नई मेट्रो लाइन शुरू"),
        crawl=("शेयर बाजार में तेजी", "बारिश से क्रिकेट मैच रुका", "किसानों के लिए नई योजना"),
    ),
    DemoChannel(
        name="akhbar",
        language="ar",
        colour=(10, 90, 120),
        headlines=("نتائج الانتخابات تعلن الليلة", "افتتاح مطار جديد في العاصمة", "أمطار غزيرة تضرب مومباي"),
        crawl=("ارتفاع أسعار القمح عالميا", "تأجيل المباراة بسبب المطر", "مؤتمر المناخ يبدأ غدا"),
    ),
    DemoChannel(
        name="xinwen",
        language="zh",
        colour=(30, 60, 150),
        headlines=("新铁路将于春季开通", "选举结果今晚公布", "气候会议明天举行"),
        crawl=("股市今天继续上涨", "大雨导致比赛推迟", "科学家发现新的行星"),
    ),
)
