"""One date or clock time, in any of the ways that people spell them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

from engine.data.output import SPREADSHEET_EPOCH

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
ORDINAL = r"(?:st|nd|rd|th)?"
DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})\s*[-/.年]\s*(?P<month>\d\d?)\s*[-/.月]\s*(?P<day>\d\d?)(?!\d)日?",
        r"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4}|\d\d)(?!\d)",
        rf"(?P<year>\d{{4}})[-/ ](?P<month>{MONTH})[-/ ](?P<day>\d\d?)(?!\d)",
        rf"(?P<day>\d\d?){ORDINAL}[-/. ]*(?P<month>{MONTH})[-/, ]*(?P<year>\d{{4}}|\d\d)(?!\d)",
        rf"(?P<month>{MONTH})[-/ ](?P<day>\d\d?){ORDINAL}[-/, ]+(?P<year>\d{{4}}|\d\d)(?!\d)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>0\d|1[012])(?P<day>[0-3]\d)(?=$|\D|\d{4}$|\d{6}$)",
    )
]
WEEKDAY = re.compile(r"^'?((mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?")
CLOCK = re.compile(
    r"(?:h|hr|hour)?[ _]?(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    r"\s*(?P<half>[ap]\.?m\.?)?\s*(?:h|hrs?|uhr|时)?\.?(?:\s*(?:-|–|—|~|to)\s*(?P<end>.+))?"
)
# A minus sign after bare minutes starts a range (08:00-09:00); after seconds, an offset.
ZONE = re.compile(
    r"\s*(z|utc|gmt|(?:utc|gmt)?\+\d\d(?::?\d\d)?|(?<=:\d\d:\d\d) ?-\d\d(?::?\d\d)?|(?<=\.\d{3})\d*-\d\d:?\d\d)$"
)
UNIX_EPOCH = datetime(1970, 1, 1)
LATEST_HOUR = 47


@dataclass(frozen=True, slots=True)
class Moment:
    """A time as written, before it is settled whether its day or its month comes first."""

    day_first: date | None
    month_first: date | None
    seconds: int = 0
    """Past that date's midnight."""
    utc_offset: int | None = None
    """Minutes, where the text gives a zone."""

    def on_clock(self, order: str) -> datetime | None:
        day = self.day_first if order == "dmy" else self.month_first
        return datetime(day.year, day.month, day.day) + timedelta(seconds=self.seconds) if day else None


def parse_moment(text: str, *, serials: bool = True) -> Moment | None:
    """With `serials`, a bare number may be a spreadsheet's date or a Unix time."""
    text = WEEKDAY.sub("", text.lower(), count=1)
    if serials and (moment := _serial(text)):
        return moment
    if not (match := next(filter(None, (pattern.match(text) for pattern in DATES)), None)):
        return None
    day_first, month_first = _dates(**match.groupdict())
    rest, offset = text[match.end() :], None
    if zone := ZONE.search(rest) or (rest.startswith("t") and re.search(r"(-\d\d:\d\d)$", rest)):
        rest, offset = rest[: zone.start()], _offset(zone[1])
    rest = rest.strip("t ,_:").removeprefix("at ")
    seconds = parse_clock(rest) if rest else 0
    if seconds is None or not (day_first or month_first):
        return None
    return Moment(day_first, month_first, seconds, offset)


def find_date(text: str) -> str | None:
    """A date inside a title or a file's name."""
    matches = (re.search(rf"(?<!\d)(?:{pattern.pattern})", text.lower()) for pattern in DATES)
    return next((match[0] for match in matches if match and parse_moment(match[0])), None)


@lru_cache(maxsize=100_000)
def parse_clock(text: str) -> int | None:
    """Seconds past midnight. A range gives its start, and hours may pass 24."""
    if re.fullmatch(r"0[.,]\d{3,}", text):
        return round(float(text.replace(",", ".")) * 86400)
    text = re.sub(r"^(1899-12-3[01]|1900-01-01) |(?<=\d)\.0$", "", text.lower())
    if not (match := CLOCK.fullmatch(text)):
        return None
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    half = match["half"]
    if not half and (end := re.match(r"(\d\d?).*?([ap])\.?m", match["end"] or "")):
        crosses_noon = hour % 12 > int(end[1]) % 12  # 11-12 pm starts in the morning
        half = "ap"[(end[2] == "p") != crosses_noon]
    if minute > 59 or second > 59 or hour > (12 if half else LATEST_HOUR):
        return None
    if half:
        hour = hour % 12 + 12 * (half[0] == "p")
    return hour * 3600 + minute * 60 + second


@lru_cache(maxsize=50_000)
def _dates(year: str, month: str = "", day: str = "", first: str = "", second: str = "") -> list[date | None]:
    full_year = int(year) if len(year) == 4 else datetime.strptime(year, "%y").year
    if month[:3] in MONTHS:
        month = str(MONTHS.index(month[:3]) + 1)
    readings: list[date | None] = [None, None]
    for at, (its_day, its_month) in enumerate([(first, second), (second, first)]):
        with suppress(ValueError):
            readings[at] = date(min(full_year, 9000), int(month or its_month), int(day or its_day))
    return readings


def _serial(text: str) -> Moment | None:
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
        seconds, epoch, offset = round(float(text.replace(",", ".")) * 86400), SPREADSHEET_EPOCH, None
    elif re.fullmatch(r"1\d{9}(\d{3}|\.\d+)?", text):
        seconds, epoch, offset = int(text[:10]), UNIX_EPOCH, 0
    else:
        return None
    day = (epoch + timedelta(seconds=seconds)).date()
    return Moment(day, day, seconds % 86400, offset)


def _offset(zone: str) -> int:
    match = re.search(r"([-+])(\d\d):?(\d\d)?", zone)
    return int(match[1] + "1") * (int(match[2]) * 60 + int(match[3] or 0)) if match else 0
