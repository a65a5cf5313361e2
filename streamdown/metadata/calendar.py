"""Reads dates as pages write them, and gives them in ISO 8601."""

# Not compiled: it runs only when metadata is read.

import re
from contextlib import suppress
from datetime import date, datetime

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


def parse_date(text: str, language: str) -> str | None:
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


def has_year(text: str) -> bool:
    """A quick test that every text with a date in it passes."""
    return _ANY_YEAR.search(text) is not None


def dates_in(text: str, language: str) -> list[tuple[int, str]]:
    """The position and value of each date in `text`. `language` decides what 3/4/2020 means."""
    month_first = language.lower() in ("", "en", "en-us")
    found = []
    for form in _FORMS if has_year(text) else ():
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
