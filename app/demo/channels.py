"""The demo's channels. Their news is made up."""

from pathlib import Path
from typing import NamedTuple

from .footage import Colour, Footage, Format, Shown

SECONDS = 15


class SampleChannel(NamedTuple):
    name: str
    language: str
    colour: Colour
    headlines: tuple[str, ...]
    crawl: tuple[str, ...]

    def write(self, folder: Path) -> Path:
        path = folder / f"{self.name}.mp4"
        if not path.exists():
            shown = [Shown(text, 5 * number + 0.5, 5 * number + 5) for number, text in enumerate(self.headlines)]
            look = Format(854, 480, "libx264", 1.0, 900_000)
            studio = Footage(shown, self.crawl, self.name.upper(), look, colour=self.colour, seed=sum(self.colour))
            studio.write(path.with_suffix(".part.mp4"), SECONDS).replace(path)
        return path


CHANNELS = (
    SampleChannel(
        "world", "en", (170, 20, 30),
        ("Election results expected tonight", "Flood warning for Mumbai", "Reykjavik hosts climate talks"),
        ("Markets close higher after elections", "Rain delays the cricket final", "New rail line opens in spring"),
    ),
    SampleChannel(
        "khabar", "hi", (200, 90, 10),
        ("मुंबई में भारी बारिश की चेतावनी", "चुनाव के नतीजे आज रात आएंगे", "दिल्ली में नई मेट्रो लाइन शुरू"),
        ("शेयर बाजार में तेजी", "बारिश से क्रिकेट मैच रुका", "किसानों के लिए नई योजना"),
    ),
    SampleChannel(
        "akhbar", "ar", (10, 90, 120),
        ("نتائج الانتخابات تعلن الليلة", "افتتاح مطار جديد في العاصمة", "أمطار غزيرة تضرب مومباي"),
        ("ارتفاع أسعار القمح عالميا", "تأجيل المباراة بسبب المطر", "مؤتمر المناخ يبدأ غدا"),
    ),
    SampleChannel(
        "xinwen", "zh", (30, 60, 150),
        ("新铁路将于春季开通", "选举结果今晚公布", "气候会议明天举行"),
        ("股市今天继续上涨", "大雨导致比赛推迟", "科学家发现新的行星"),
    ),
)  # fmt: skip
