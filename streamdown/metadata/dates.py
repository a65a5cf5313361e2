"""When a page was published and last changed: from what it declares, or else from what it shows."""

# Not compiled: it runs only when metadata is read.

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from streamdown.html import quirks
from streamdown.metadata.collector import DATE
from streamdown.metadata.evidence import BLOCK, INLINE, Evidence, Shown, Surroundings, clean

# In English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and Russian.
_MONTH_NAMES = (
    "jan january januar jänner janvier janv enero ene gennaio janeiro januari stycznia января",
    "feb february februar février févr febrero febbraio fevereiro februari lutego февраля",
    "mar march märz mär mrz mars marzo março maart marca марта",
    "apr april avril avr abril abr aprile kwietnia апреля",
    "may mai mayo maggio maio mei maja мая",
    "jun june juni juin junio giugno junho czerwca июня",
    "jul july juli juillet juil julio luglio julho lipca июля",
    "aug august août agosto ago augustus sierpnia августа",
    "sep sept september septembre septiembre settembre setembro września сентября",
    "oct october okt oktober octobre octubre ottobre outubro października октября",
    "nov november novembre noviembre novembro listopada ноября",
    "dec december dez dezember décembre déc diciembre dic dicembre dezembro grudnia декабря",
)
MONTHS = {name: number + 1 for number, names in enumerate(_MONTH_NAMES) for name in names.split()}
_YEAR = r"(?P<year>(?:1[6-9]|20)[0-9]{2})(?![0-9])"
_DAY = r"(?<![0-9])(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er)?"
_NAME = r"\b(?P<name>[^\W\d]{3,12})"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<![0-9]){_YEAR} ?[-/.年년] ?(?P<month>[0-9]{{1,2}}) ?[-/.月월] ?{_DAY}(?![0-9])",
        rf"{_NAME}\.? ?{_DAY}(?:, ?| ){_YEAR}",
        rf"{_DAY}\.?[ -](?:de |of )?{_NAME}\.?,?[ -](?:de )?{_YEAR}",
        rf"{_DAY}(?P<mark>[-/.]) ?(?P<month>[0-9]{{1,2}})(?P=mark) ?{_YEAR}",
    )
]
_ANY_YEAR = re.compile(_YEAR)
_ISO = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}(?P<time>[T ][0-9]{2}:.*)?")
_LONGEST_DATE = 200

_IN_URL = re.compile(r"/((?:19|20)[0-9]{2}[/-][0-9]{2}[/-][0-9]{2})\b")
_CHANGE = re.compile(r"updat|modifi|edited|revised|aktualis|geändert|mis à jour|actualiz", re.I)
_PUBLICATION = re.compile(r"publi|posted|created|veröffentlicht", re.IGNORECASE)
_ANY_TYPE = re.compile("")
# Each choice begins with a plain letter, which lets `re` skip quickly through a whole page.
_CAPTION = re.compile(
    r"(?:Published|published|Posted|Updated|Last (?:[Uu]pdated|[Mm]odified|edited))\b"
)
_LONE_CAPTION = re.compile(r"(?:last )?\w+(?: on| at)?:?", re.IGNORECASE)
_LEAD = 24  # How far before a date the word that says what it is may be.


class _Seen(NamedTuple):
    value: str
    is_change: bool


def dates(
    evidence: Evidence, around: Surroundings, language: str, url: str
) -> tuple[str | None, str | None]:
    """Return `published` and `modified`. A page with only the latter has it as both."""

    def first(*texts: str) -> str | None:
        return next(filter(None, (_parse(text, language) for text in texts)), None)

    near, far = around.shown(DATE)
    byline = [*_marked(evidence, near, language), *_written(around.texts, language)]
    seen = byline or _elsewhere(evidence, far, language)
    nodes = evidence.articles + evidence.pages + evidence.nodes(_ANY_TYPE)
    microdata = [each for each in near + far if each.label.startswith("@datePublished")]
    published = first(
        *evidence.stated(evidence.articles, "datePublished"),
        *evidence.declared(quirks.META_PUBLISHED),
        *evidence.stated(nodes, "datePublished"),
        *evidence.stated(nodes, "dateCreated"),
        *(each.value or clean(each.text) for each in microdata[:1]),
        *(each.value for each in byline if not each.is_change),
        *_IN_URL.findall(url),
        *(each.value for each in seen if not each.is_change),
    )
    modified = first(
        *evidence.stated(nodes, "dateModified"),
        *evidence.declared(quirks.META_MODIFIED),
        *(each.value for each in seen if each.is_change),
    )
    # Some sites declare the day of the last build. Time zones explain a day's difference.
    if published and byline and (_day(published) - _day(byline[0].value)).days > 1:
        published = byline[0].value
    return published or modified, modified


def _day(value: str) -> date:
    return date.fromisoformat(value[:10])


def _is_change(context: str) -> bool:
    return bool(_CHANGE.search(context)) and not _PUBLICATION.search(context)


def _spaced(text: str) -> str:
    return clean(text.replace(INLINE, " "))


def _marked(evidence: Evidence, elements: list[Shown], language: str) -> Iterator[_Seen]:
    for each in elements:
        text = _spaced(each.text)
        if value := _parse(each.value, language) or _parse(text[:80], language):
            before = evidence.text(each.start - _LEAD, each.start)
            yield _Seen(value, _is_change(f"{each.label} {before} {text[:_LEAD]}"))


def _written(texts: Iterable[str], language: str) -> Iterator[_Seen]:
    """The dates in short blocks; those in sentences are about something else."""
    for text in texts:
        if not _has_year(_spaced(text)):
            continue
        before = ""
        for block in map(_spaced, text.split(BLOCK)):
            for start, value in dates_in(block, language) if len(block) < 160 else ():
                yield _Seen(value, _is_change(f"{before} {block[:start]}"[-_LEAD:]))
            before = block if _LONE_CAPTION.fullmatch(block) else ""


def _elsewhere(evidence: Evidence, elements: list[Shown], language: str) -> list[_Seen]:
    text = evidence.text(0, None)
    captions = islice(_CAPTION.finditer(text), 8)
    captioned = [text[each.start() : each.end() + 40] for each in captions]
    return [*_marked(evidence, elements, language), *_written(captioned, language)]


def _parse(text: str, language: str) -> str | None:
    """The first date in `text`. One in ISO 8601 keeps its time and zone."""
    text = text[:_LONGEST_DATE].strip()
    if iso := _ISO.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
            # Year 1 and the Unix epoch are what a missing date is printed as.
            if moment.year == 1 or moment.date() == date(1970, 1, 1):
                return None
            return (moment.replace(microsecond=0) if iso["time"] else moment.date()).isoformat()
    return next((found for _, found in dates_in(text, language)), None)


def _has_year(text: str) -> bool:
    """A quick test that every text with a date in it passes."""
    return _ANY_YEAR.search(text) is not None


def dates_in(text: str, language: str) -> list[tuple[int, str]]:
    """The position and value of each date in `text`. `language` decides what 3/4/2020 means."""
    month_first = language.lower() in ("", "en", "en-us")
    found = []
    for form in _FORMS if _has_year(text) else ():
        for match in form.finditer(text):
            parts = match.groupdict()
            day = int(parts["day"])
            month = int(parts.get("month") or MONTHS.get(parts["name"].lower(), 0))
            mark = parts.get("mark")
            if mark and (month > 12 or (month_first and mark != "." and day <= 12)):
                day, month = month, day
            with suppress(ValueError):
                found.append((match.start(), date(int(parts["year"]), month, day).isoformat()))
    return sorted(found)
