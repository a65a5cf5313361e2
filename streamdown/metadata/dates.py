"""When a page was published and last changed: from what it declares, or else from what it shows."""

# Not compiled: it runs only when metadata is read.

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from streamdown.metadata import clues
from streamdown.metadata.calendar import dates_in, has_year, parse_date
from streamdown.metadata.evidence import BLOCK, INLINE, Evidence, Shown, Surroundings, clean

_IN_URL = re.compile(r"/((?:19|20)[0-9]{2}[/-][0-9]{2}[/-][0-9]{2})\b")
_CHANGE = re.compile(r"updat|modifi|edited|revised|aktualis|geändert|mis à jour|actualiz", re.I)
_PUBLICATION = re.compile(r"publi|posted|created|veröffentlicht", re.IGNORECASE)
_ANY_TYPE = re.compile("")

_PUBLISHED = (
    "article:published_time og:article:published_time og:published_time article:published "
    "datepublished citation_publication_date citation_date dc.date.issued dcterms.issued "
    "parsely-pub-date sailthru.date pubdate publishdate publish-date publish_date "
    "publication_date published_time published_at dcterms.created dc.date.created dc.date "
    "dcterms.date date"
)
_MODIFIED = (
    "article:modified_time og:article:modified_time og:updated_time datemodified dcterms.modified "
    "dc.date.modified last-modified lastmod"
)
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
        return next(filter(None, (parse_date(text, language) for text in texts)), None)

    near, far = around.shown(clues.DATE)
    byline = [*_marked(evidence, near, language), *_written(around.texts, language)]
    seen = byline or _elsewhere(evidence, far, language)
    nodes = evidence.articles + evidence.pages + evidence.nodes(_ANY_TYPE)
    microdata = [each for each in near + far if each.label.startswith("@datePublished")]
    published = first(
        *evidence.stated(evidence.articles, "datePublished"),
        *evidence.declared(_PUBLISHED),
        *evidence.stated(nodes, "datePublished"),
        *evidence.stated(nodes, "dateCreated"),
        *(each.value or clean(each.text) for each in microdata[:1]),
        *(each.value for each in byline if not each.is_change),
        *_IN_URL.findall(url),
        *(each.value for each in seen if not each.is_change),
    )
    modified = first(
        *evidence.stated(nodes, "dateModified"),
        *evidence.declared(_MODIFIED),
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
        if value := parse_date(each.value, language) or parse_date(text[:80], language):
            before = evidence.text(each.start - _LEAD, each.start)
            yield _Seen(value, _is_change(f"{each.label} {before} {text[:_LEAD]}"))


def _written(texts: Iterable[str], language: str) -> Iterator[_Seen]:
    """The dates in short blocks; those in sentences are about something else."""
    for text in texts:
        if not has_year(_spaced(text)):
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
