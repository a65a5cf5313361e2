"""Who wrote a page: from what it declares, or else from its byline."""

# Not compiled: it runs only when metadata is read.

import re
from collections.abc import Iterator
from itertools import filterfalse, islice

from streamdown.html import quirks
from streamdown.metadata.collector import AUTHOR
from streamdown.metadata.dates import MONTHS, dates_in
from streamdown.metadata.evidence import (
    BLOCK,
    INLINE,
    MOST_VALUES,
    Evidence,
    Shown,
    Surroundings,
    clean,
    words,
)

_EDGE = f"[{BLOCK}{INLINE}]"
_WRITTEN_BY = r"(?:written|posted|published|authored|words|text|story|article) by"
_BY = rf"(?:{_WRITTEN_BY}|by|authors?|autor(?:in)?|von|par|por)"
_LEAD = re.compile(rf"(?:about the author|{_BY})(?:[: ]+|$)", re.IGNORECASE)
_PARTICLE = re.compile(r"(?:Von|Par|Por) \S+")  # With only one word after it, this is a name.
_BYLINE = re.compile(rf"(?:^|{_EDGE}|[|•·0-9]) ?{_BY}(?:[:\s]|{_EDGE})", re.IGNORECASE)
_CREDITS = ("Written by", "Text by", "Article by", "Posted by")
_CREDIT = re.compile(rf"{_EDGE} ?(?:{'|'.join(_CREDITS)})\b")
# What follows a name in a byline: a separator, a place or a date.
_TAIL = re.compile(
    r"[|•·/]| [-–—] |\b(?:on|in|at|am|[Uu]pdated|[Pp]ublished|[Pp]osted)\b| \w+\.? [0-9]| [0-9]"
)
_NOT_A_NAME = re.compile(
    r"https?:|www\.|^[@/]|\S@\S|[{}<>©]|^[\W\d]*$|^(?:admin|administrator|webmaster|unknown|null|"
    r"undefined|none|user|username|follow|share|home|about|posted|published|updated|written)$",
    re.IGNORECASE,
)
_LABEL = re.compile(f"(?!authori[tz])(?:{quirks.AUTHOR_WORDS.replace(' ', '|')})", re.IGNORECASE)
_NAME_LABEL = re.compile(r"^@|name", re.IGNORECASE)
_OTHER_LABEL = re.compile(
    r"comment|related|avatar|descr|date|testimon|quote|review|role|job|position|social",
    re.IGNORECASE,
)
_JOINTS = {",": ", ", "and": " and ", ", and": ", and ", "&": " & ", "und": " und "}
_LONGEST_NAME = 200


def author(evidence: Evidence, around: Surroundings, site: str | None) -> str | None:
    """A person if one is named; otherwise the site, if it names itself as the author."""
    itself = None
    for name in filter(None, map(_joined, filter(None, _candidates(evidence, around)))):
        if words(name) != words(site or ""):
            return name
        itself = itself or name
    return itself


def _candidates(evidence: Evidence, around: Surroundings) -> Iterator[list[str]]:
    """Lists of names, the best first. Each is only worked out if those before it will not do."""
    declared = [
        evidence.stated(evidence.articles, "author"),
        *map(evidence.declared, quirks.META_AUTHOR.split()),
        evidence.stated(evidence.pages, "author"),
    ]
    # A single word is often the login of whoever uploaded the page.
    yield from (names for names in declared if " " in "".join(names))
    signed = list(islice(_signed(around), 1))
    yield [name for name in signed if " " in name]
    yield from declared
    near, far = (filter(_is_byline, each) for each in around.shown(AUTHOR))
    yield from ([each.value or _shown_name(each.text)] for each in near)
    yield signed
    label, value = map(evidence.declared, quirks.META_CREDIT)
    if label == ["Written by"]:
        yield value
    for each in far:
        name = each.value or _shown_name(each.text)
        if " " in name or _NAME_LABEL.search(each.label):
            yield [name]
    yield from ([name] for name in _beside_date(around.texts[0]))
    text = evidence.text(0, None)
    if any(each in text for each in _CREDITS) and (credit := _CREDIT.search(text)):
        yield [_shown_name(text[credit.end() : credit.end() + _LONGEST_NAME])]


def _signed(around: Surroundings) -> Iterator[str]:
    """The names that follow a "by"."""
    for text in around.texts:
        for by in _BYLINE.finditer(text):
            if (name := _shown_name(text[by.end() :]))[:1].isupper():
                yield name


def _is_byline(element: Shown) -> bool:
    return bool(_LABEL.search(element.label)) and not _OTHER_LABEL.search(element.label)


def _pieces(text: str) -> Iterator[str]:
    return filter(None, map(clean, text.replace(BLOCK, INLINE).split(INLINE)))


def _shown_name(text: str) -> str:
    """The name or names that a byline begins with, or an empty string."""
    if by := _BYLINE.search(text[:80]):
        text = text[by.end() :]
    pieces = map(_without_lead, _pieces(text))
    likely = (piece for piece in pieces if len(piece.encode()) >= 3)
    name = _TAIL.split(next(filterfalse(_NOT_A_NAME.search, likely), ""))[0].strip(" ,")
    if not _is_name(name):
        return ""
    for joint, other in zip(pieces, pieces, strict=False):
        if joint not in _JOINTS or not _is_full_name(other):
            break
        name += _JOINTS[joint] + other
    return name


def _beside_date(text: str) -> Iterator[str]:
    """Full names that stand alone next to a date, as in a byline with no "by"."""
    pieces = list(filter(words, islice(_pieces(re.sub("[|•·]", INLINE, text)), 8)))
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
    cleaned = dict.fromkeys(_without_lead(clean(name)) for name in names[:MOST_VALUES])
    kept = [name for name in cleaned if len(name) <= _LONGEST_NAME and not _NOT_A_NAME.search(name)]
    return ("; " if "," in "".join(kept) else ", ").join(kept)
