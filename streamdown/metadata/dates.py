"""When a page was published and last changed: from what it declares, or else from what it shows."""

import re
from datetime import date
from typing import Final, final

from streamdown.html import quirks
from streamdown.metadata.calendars import dates_in, first_date, may_have_date
from streamdown.metadata.collector import DATE
from streamdown.metadata.evidence import (
    BLOCK,
    INLINE,
    Captions,
    Evidence,
    Shown,
    Surroundings,
    clean,
)

_IN_URL: Final = re.compile(r"/((?:19|20)[0-9]{2}[/-][0-9]{2}[/-][0-9]{2})\b")
# Parts of the words that say what a date is.
_CHANGE: Final = (
    "updat|modifi|edited|revised|aktualis|geändert|mis à jour|actualiz|atualiz|aggiorn|обновл"
    "|güncel|更新|수정"
).split("|")
_PUBLICATION: Final = "publi|posted|created|veröffentlicht".split("|")
_CAPTIONS: Final = Captions(
    "Published|First published|Originally published|Posted|Updated|Last updated|Last Updated"
    "|Last modified|Last Modified|Last edited|Datum:|Veröffentlicht|Aktualisiert|Publié|Publicado"
    "|发布时间|發布時間|公開日"
)
_CAPTIONED: Final = 64  # Bytes, for the longest caption and its date.
_LONE_CAPTION: Final = re.compile(r"(?:last )?\w+(?: on| at)?:?", re.IGNORECASE)
_LEAD: Final = 24  # How far before a date the word that says what it is may be.
_LONGEST_MARKED: Final = 80  # An element for a date has it near its start.
_SENTENCE: Final = 160  # A date in a longer block is about something else, unless it comes first.


@final
class _Seen:
    """A date that the body shows."""

    def __init__(self, value: str, context: str) -> None:
        self.value: Final = value
        context = context.lower()
        self.is_change: Final = _has_any(context, _CHANGE) and not _has_any(context, _PUBLICATION)


def dates(evidence: Evidence, around: Surroundings, url: str) -> tuple[str | None, str | None]:
    """Return `published` and `modified`. A page with only the latter has it as both."""
    language = evidence.language
    near, far = around.shown(DATE)
    byline = _marked(evidence, near) + _written(around.texts, language)
    nodes = evidence.main_nodes + evidence.nodes
    microdata = [each for each in near + far if each.label.startswith("@datePublished")]
    published = (
        _first(evidence.stated(evidence.articles, "datePublished"), language)
        or _first(evidence.declared(quirks.META_PUBLISHED), language)
        or _first(evidence.stated(nodes, "datePublished"), language)
        or _first(evidence.stated(nodes, "dateCreated"), language)
        or _first([each.value or clean(each.text) for each in microdata[:1]], language)
        or _first_seen(byline, False)
        or _first(_IN_URL.findall(url), language)
    )
    modified = (
        _first(evidence.stated(nodes, "dateModified"), language)
        or _first(evidence.declared(quirks.META_MODIFIED), language)
        or _first_seen(byline, True)
    )
    if not byline and not (published and modified):
        seen = _marked(evidence, far) + _written(
            evidence.captioned(_CAPTIONS, _CAPTIONED), language
        )
        published = published or _first_seen(seen, False)
        modified = modified or _first_seen(seen, True)
    # Some sites declare the day of the last build. Time zones explain a day's difference.
    if published and byline and _day(published) - _day(byline[0].value) > 1:
        published = byline[0].value
    return published or modified or None, modified or None


def _first(texts: list[str], language: str) -> str:
    for text in texts:
        if value := first_date(text, language):
            return value
    return ""


def _first_seen(seen: list[_Seen], is_change: bool) -> str:
    return next((each.value for each in seen if each.is_change == is_change), "")


def _day(value: str) -> int:
    return date.fromisoformat(value[:10]).toordinal()


def _has_any(text: str, parts: list[str]) -> bool:
    return any(part in text for part in parts)


def _spaced(text: str) -> str:
    return clean(text.replace(INLINE, " "))


def _marked(evidence: Evidence, elements: list[Shown]) -> list[_Seen]:
    """The dates of elements for them, up to where there is one of each kind."""
    seen: list[_Seen] = []
    language = evidence.language
    for each in elements:
        text = _spaced(each.text)
        if value := _first([each.value, text[:_LONGEST_MARKED]], language):
            before = evidence.text(each.start - _LEAD, each.start)
            seen.append(_Seen(value, f"{each.label} {before} {text[:_LEAD]}"))
            if seen[-1].is_change != seen[0].is_change:
                break
    return seen


def _written(texts: list[str], language: str) -> list[_Seen]:
    seen: list[_Seen] = []
    for text in texts:
        before = ""
        for block in text.split(BLOCK) if may_have_date(text) else []:
            is_prose = len(block) >= _SENTENCE
            block = _spaced(block[:_LEAD] if is_prose else block)
            for start, _, value in dates_in(block, language):
                if start == 0 or not is_prose:
                    caption = before if _LONE_CAPTION.fullmatch(before) else ""
                    seen.append(_Seen(value, f"{caption} {block[:start]}"[-_LEAD:]))
            before = block
    return seen
