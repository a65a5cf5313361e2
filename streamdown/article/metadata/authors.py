"""Who wrote a page: from what it declares, or else from its byline."""

# Not compiled: it runs only when metadata is read.

import re
from collections.abc import Iterator

from streamdown.article.metadata import clues
from streamdown.article.metadata.calendar import MONTHS, dates_in
from streamdown.article.metadata.evidence import (
    BLOCK,
    INLINE,
    Evidence,
    Shown,
    Surroundings,
    clean,
    words,
)

_DECLARED = (
    "citation_author dc.creator dc:creator dcterms.creator parsely-author author article:author "
    "sailthru.author byl og:author og:article:author"
)
_EDGE = f"[{BLOCK}{INLINE}]"
_WRITTEN_BY = r"(?:written|posted|published|authored|words|text|story|article) by"
_BY = rf"(?:{_WRITTEN_BY}|by|authors?|autor(?:in)?|von|par|por)"
_LEAD = re.compile(rf"(?:about the author|{_BY})(?:[: ]+|$)", re.IGNORECASE)
_PARTICLE = re.compile(r"(?:Von|Par|Por) \S+")  # With only one word after it, this is a name.
_BYLINE = re.compile(rf"(?:^|{_EDGE}|[|•·0-9]) ?{_BY}(?:[:\s]|{_EDGE})", re.IGNORECASE)
_CREDIT = re.compile(rf"{_EDGE} ?(?:Written|Text|Article|Posted) by\b")
# What follows a name in a byline: a separator, a place or a date.
_TAIL = re.compile(
    r"[|•·/]| [-–—] |\b(?:on|in|at|am|[Uu]pdated|[Pp]ublished|[Pp]osted)\b| \w+\.? [0-9]| [0-9]"
)
_NOT_A_NAME = re.compile(
    r"https?:|www\.|^[@/]|\S@\S|[{}<>©]|^[\W\d]*$|^(?:admin|administrator|webmaster|unknown|null|"
    r"undefined|none|user|username|follow|share|home|about|posted|published|updated|written)$",
    re.IGNORECASE,
)
_LABEL = re.compile(r"author(?!i[tz])|byline|username|creator|writer|contributor", re.IGNORECASE)
_NAME_LABEL = re.compile(r"^@|name", re.IGNORECASE)
_OTHER_LABEL = re.compile(
    r"comment|related|avatar|descr|date|testimon|quote|review|role|job|position|social",
    re.IGNORECASE,
)
_JOINTS = {",": ", ", "and": " and ", ", and": ", and ", "&": " & ", "und": " und "}
_LONGEST_NAME = 200
_MOST_AUTHORS = 50


def author(evidence: Evidence, around: Surroundings, site: str | None) -> str | None:
    """A person if one is named; otherwise the site, if it names itself as the author."""
    names = list(filter(None, map(_joined, _candidates(evidence, around))))
    people = [name for name in names if words(name) != words(site or "")]
    return next(iter(people or names), None)


def _candidates(evidence: Evidence, around: Surroundings) -> Iterator[list[str]]:
    near, far = (list(filter(_is_byline, each)) for each in around.shown(clues.AUTHOR))
    signed = [
        name
        for text in around.texts
        for by in _BYLINE.finditer(text)
        if (name := _shown_name(text[by.end() :]))[:1].isupper()
    ]
    declared = [
        evidence.stated(evidence.articles, "author"),
        *map(evidence.declared, _DECLARED.split()),
        evidence.stated(evidence.pages, "author"),
    ]
    # A single word is often the login of whoever uploaded the page.
    yield from (names for names in declared if " " in "".join(names))
    yield [name for name in signed[:1] if " " in name]
    yield from declared
    yield from ([each.value or _shown_name(each.text)] for each in near)
    yield signed[:1]
    if evidence.declared("twitter:label1") == ["Written by"]:
        yield evidence.declared("twitter:data1")
    for each in far:
        name = each.value or _shown_name(each.text)
        if " " in name or _NAME_LABEL.search(each.label):
            yield [name]
    yield from ([name] for name in _beside_date(around.texts[0]))
    text = evidence.text(0, None)
    if credit := _CREDIT.search(text):
        yield [_shown_name(text[credit.end() : credit.end() + _LONGEST_NAME])]


def _is_byline(element: Shown) -> bool:
    return bool(_LABEL.search(element.label)) and not _OTHER_LABEL.search(element.label)


def _pieces(text: str) -> list[str]:
    return [piece for piece in map(clean, re.split(_EDGE, text)) if piece]


def _shown_name(text: str) -> str:
    """The name or names that a byline begins with, or an empty string."""
    if by := _BYLINE.search(text[:80]):
        text = text[by.end() :]
    pieces = list(map(_without_lead, _pieces(text)))
    while pieces and (len(pieces[0].encode()) < 3 or _NOT_A_NAME.search(pieces[0])):
        del pieces[0]
    name = _TAIL.split(pieces[0])[0].strip(" ,") if pieces else ""
    if not _is_name(name):
        return ""
    for joint, other in zip(pieces[1::2], pieces[2::2], strict=False):
        if joint not in _JOINTS or not _is_full_name(other):
            break
        name += _JOINTS[joint] + other
    return name


def _beside_date(text: str) -> Iterator[str]:
    """Full names that stand alone next to a date, as in a byline with no "by"."""
    pieces = [piece for piece in _pieces(re.sub("[|•·]", INLINE, text))[:8] if words(piece)]
    for i, piece in enumerate(pieces):
        if len(piece) < 40 and dates_in(piece, ""):
            yield from filter(_is_full_name, pieces[max(i - 1, 0) : i + 2])


def _is_name(text: str) -> bool:
    parts = text.split()
    if len(parts) == 1:
        return text.lower() not in MONTHS and ":" not in text
    lower = sum(part.islower() for part in parts)
    return 2 * lower < len(parts) <= 10 and not re.search(r"\b[0-9]+\b|[?!:]", text)


def _is_full_name(text: str) -> bool:
    parts = text.split()
    is_cased = all(part[0].isupper() for part in parts) and not text.isupper()
    return 2 <= len(parts) <= 3 and is_cased and _is_name(text) and not _TAIL.search(text)


def _without_lead(text: str) -> str:
    lead = _LEAD.match(text)
    return text[lead.end() :] if lead and not _PARTICLE.fullmatch(text) else text


def _joined(names: list[str]) -> str:
    cleaned = dict.fromkeys(_without_lead(clean(name)) for name in names[:_MOST_AUTHORS])
    kept = [name for name in cleaned if len(name) <= _LONGEST_NAME and not _NOT_A_NAME.search(name)]
    return ("; " if "," in "".join(kept) else ", ").join(kept)
