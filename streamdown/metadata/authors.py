"""Who wrote a page: from what it declares, or else from its byline."""

import re
from collections.abc import Iterator
from typing import Final, final

from streamdown.base.patterns import regex
from streamdown.html import quirks
from streamdown.metadata.collector import AUTHOR
from streamdown.metadata.dates import dates_in, is_month, may_have_date
from streamdown.metadata.evidence import (
    BLOCK,
    INLINE,
    MOST_VALUES,
    Captions,
    Evidence,
    Shown,
    Surroundings,
    clean,
    has_any_of,
    words,
)
from streamdown.metadata.titles import Site

_AUTHORS: Final = quirks.META_AUTHOR.split()
_EDGES: Final = BLOCK + INLINE
# Spelt out, because `re` passes over an alternative quickly only if it begins with a plain letter.
_BY: Final = (
    r"(?:written by|posted by|published by|authored by|words by|text by|story by|articles? by|by"
    r"|authors?|geschrieben von|erstellt von|verfasst von|von|écrit par|publié par|par|escrito por"
    r"|por|autor(?:in|a|e)?|auteur|автор|contributors?(?= ?:)|tekst(?= ?:)|yazar(?= ?:)"
    r"|penulis(?= ?:)|text(?: (?:&|and|und) (?:ph|f)otos?)?(?= ?:))"
)
_LEAD: Final = re.compile(rf"(?:about the author|{_BY})(?:[: ]+|$)", re.IGNORECASE)
_PARTICLE: Final = re.compile(r"(?:Von|Par|Por) \S+")  # With only one word after it, it is a name.
# For text in lower case, which `re` searches several times faster than it ignores case.
_BYLINE: Final = re.compile(rf"[{_EDGES}|•·0-9]\s*+{_BY}[:\s{_EDGES}]")
# What says who wrote a page wherever it stands.
_CREDITS: Final = Captions(
    "Written by|Text by|Article by|Posted by|Author:|Autor:|Autorin:|Auteur:|Auteur :|Автор:"
    "|Article written by|This article was written by|This post was written by|erstellt von"
    "|Geschrieben von|Erstellt von|作者：|作者:|执笔|執筆|著者：|筆者：|글쓴이|작성자"
)
_EASTERN: Final = "\u3040-\ud7a3"  # From kana to Hangul.
# Chinese, Japanese and Korean bylines: after "author" and a mark, after "reporter", or before it.
# These are compiled only when needed, as their wide ranges take milliseconds.
_EASTERN_NAME: Final = r"[\u3400-\u9fff]{2,4}+(?![\w:：])"
_EASTERN_BYLINE: Final = (
    r"(?:作者|撰[文稿]人?|执笔人?|執筆者?|[著筆]者|ライター|작성자|글쓴이|(?<!\w)[文글])"
    rf" ?[:：/／|｜=＝・][\s{_EDGES}]*+"
    rf"(\w[\w·・]{{1,19}}+(?![:：=])(?:[ 　、]++\w{{1,12}}+(?![:：=]))*+)"
    rf"|[记記]者[\s:：/／{_EDGES}]++({_EASTERN_NAME}(?:[\s、]++{_EASTERN_NAME})*+)"
    rf"|(?<!\w)([가-힣]{{2,4}})[ {INLINE}]++(?:[가-힣]{{2,4}})?(?:기자|특파원)(?!\w)"
    rf"|[{_EDGES}（(【] ?([\u3400-\u9fff]{{2,5}}) ?記者[{_EDGES}）)】]"
)
_EASTERN_TAIL: Final = (
    r"\s(?:[报報][道導]|[摄攝文](?!\w)|通讯员|实习生|\d|[来來]源|发[自表布]|阅读|编辑|기자).*"
)
# What follows a name in a byline: a separator, a place or a date.
_TAIL: Final = re.compile(
    r"[|•·/<]| [-–—] |\b(?:on|in|at|am|[Uu]pdated|[Pp]ublished|[Pp]osted)\b| \w+\.? [0-9]| [0-9]"
)
_SEPARATOR: Final = re.compile(r"\||•|·| [-–—] |,(?<![0-9],) (?=[0-9])")
_NOT_A_NAME: Final = re.compile(
    r"https?:|www\.|^[@/]|\S@\S|[{}<>©]|^[\W\d]*$|^(?:admin|administrator|webmaster|unknown|null|"
    r"undefined|none|user|username|follow|share|home|about|posted|published|updated|written|"
    r"full bio|topic author|reviewed by .*|log in|sign in|register|"
    r"veröffentlicht|publiziert|联系作者|佚名|未知|不详)$",
    re.IGNORECASE,
)
_BEGINS_FULL_NAME: Final = re.compile(r"\S+ (?:[^\Wa-z]|(?:d[aeiu]|v[ao]n|l[ae]) )")
_NOT_IN_NAME: Final = re.compile(r"\b[0-9]+\b|[?!:]")
# Words in the names of publishers, desks and feeds.
_COLLECTIVE: Final = frozenset(
    "agencies agency association broadcasting company corp corporation daily desk editor editorial "
    "editors feed feeds gmbh group inc institute llc ltd magazin magazine media network news "
    "newsdesk newsroom online press publishing redacción rédaction redaktion rss service staff "
    "syndication team times university wire wires".split()
)
# How ranks in forums and jobs at papers end, which are capitalised as names are.
_RANKS: Final = tuple(
    " " + rank for rank in "Columnist Correspondent Editor Member Reporter User Writer".split()
)
# For labels in lower case.
_LABEL: Final = re.compile(f"(?:{quirks.AUTHOR_WORDS.replace(' ', '|')})(?!(?<=author)i[tz])")
_NAME_LABEL: Final = re.compile(r"^@|name")
_OTHER_LABEL: Final = re.compile(
    r"comment|related|avatar|descr|date|testimon|quote|review(?<!preview)|role|jobs?(?![a-z])"
    r"|jobtitle|social|position(?!-(?:rel|abs))"
)
_PORTRAIT_LABEL: Final = re.compile(r"image|img|photo|picture")
_JOINTS: Final = {",": ", ", ", and": ", and "} | {
    word: f" {word} " for word in "& and e en et och og und y".split()
}
_JOINT: Final = re.compile("|".join(sorted(_JOINTS.values(), key=len, reverse=True)))
_LONGEST_NAME: Final = 200
_LONGEST_LEAD: Final = 80  # What a byline may have before its "by", such as a date.
_LONGEST_DATE: Final = 40  # With a weekday and a time.
_BYLINE_PIECES: Final = 8  # How many elements from the headline a byline with no "by" may be.


def author(evidence: Evidence, around: Surroundings, site: Site) -> str:
    """A person if one is named; otherwise the site, if it names itself as the author."""
    itself = ""
    for names in _Bylines(evidence, around, site).candidates():
        if name := _joined(names):
            if words(name) != words(site.name):
                return name
            itself = itself or name
    return itself


@final
class _Bylines:
    def __init__(self, evidence: Evidence, around: Surroundings, site: Site) -> None:
        self._evidence: Final = evidence
        self._around: Final = around
        self._site: Final = site
        self._organisations: Final = evidence.organisations()

    def candidates(self) -> Iterator[list[str]]:
        """Lists of names, the best first. Each is only worked out if those before will not do."""
        evidence = self._evidence
        declared = [evidence.stated(evidence.articles, "author")]
        declared += [evidence.declared(name) for name in _AUTHORS if evidence.declares(name)]
        declared = [
            names for names in [*declared, evidence.stated(evidence.pages, "author")] if names
        ]
        # A single word is often the login of whoever uploaded the page.
        full = [names for names in declared if " " in "".join(names)]
        # After a desk, a person whom the page does not show is whoever uploaded it.
        has_desk = bool(full) and words(full[0][0]) != words(self._site.name)
        people = (
            names
            for names in full
            if not self._are_collective(names)
            and (names is full[0] or not has_desk or evidence.shows(names[0]))
        )
        person = next(people, [])
        signed = self._signed()
        is_personal = _begins_full_name(signed) and not self._are_collective([signed])
        if is_personal and (not person or self._overrules(signed, person)):
            yield [signed]
        near, far = self._around.shown(AUTHOR)
        nearest = next((name for name in map(self._shown_name, near) if name), "")
        if len(person) == 1 and self._adds_authors(nearest, person[0]):
            yield [nearest]
        yield person
        yield from people
        # Beside "By Our Team", the name of a person is that of an editor or a reviewer.
        if " " not in signed and self._is_person(nearest):
            yield [nearest]
        yield from full
        if " " in signed:
            yield [signed]
        yield from declared
        yield [self._first_poster(near + far)]
        for each in near:
            yield [self._shown_name(each)]
        yield [signed]
        if evidence.declared(quirks.META_CREDIT[0]) == ["Written by"]:
            yield evidence.declared(quirks.META_CREDIT[1])
        for each in far:
            name = self._shown_name(each)
            if " " in name or _NAME_LABEL.search(each.label.lower()):
                yield [name]
        for text in evidence.captioned(_CREDITS, _LONGEST_NAME):
            yield [self._name_in(text)]
        for name in self._beside_date():
            yield [name]

    def _shown_name(self, element: Shown) -> str:
        """The name in a byline's element or after a portrait, with any that are joined to it."""
        label = element.label.lower()
        if not _LABEL.search(label) or _OTHER_LABEL.search(label):
            return ""
        if element.value:
            return element.value
        after = _pieces(self._evidence.text(element.end, element.end + _LONGEST_NAME))
        if not element.text:
            caption = next(after, "") if _PORTRAIT_LABEL.search(label) else ""
            return caption if self._is_person(caption) else ""
        name = self._name_in(element.text)
        return self._with_others(name, after) if name and name == clean(element.text) else name

    def _first_poster(self, elements: list[Shown]) -> str:
        """The page's first author in microdata, if that name is also under the headline."""
        marked = [each for each in elements if each.label.startswith("@author")]
        name = self._shown_name(min(marked, key=lambda each: each.start)) if marked else ""
        return name if name and self._is_under_headline(name) else ""

    def _overrules(self, signed: str, declared: list[str]) -> bool:
        """Whether a byline adds authors to the only one declared, or names someone else."""
        if len(declared) == 1 and signed.startswith(declared[0]):
            return self._adds_authors(signed, declared[0])
        is_shown = any(declared[0] in text for text in self._around.texts)
        return not is_shown and set(words(signed)).isdisjoint(words(declared[0]))

    def _adds_authors(self, byline: str, name: str) -> bool:
        names = _JOINT.split(byline)
        if len(names) < 2 or names[0] != name or not all(map(self._is_person, names[1:])):
            return False
        # What only a comma sets apart, in the same element, is as often a job or a place.
        return byline != ", ".join(names) or self._is_under_headline(names[-1])

    def _is_under_headline(self, name: str) -> bool:
        """As an element of its own."""
        return any(piece == name for piece in _pieces(self._around.texts[0]))

    def _are_collective(self, names: list[str]) -> bool:
        """Whether each names a publisher, a desk or a feed."""
        return all(
            name in self._organisations
            or not _COLLECTIVE.isdisjoint(words(name))
            or self._site.resembles(name)
            for name in names[:MOST_VALUES]
        )

    def _signed(self) -> str:
        """The first name that follows a "by"."""
        for text in filter(None, self._around.texts):
            for by in _BYLINE.finditer(_lowered(BLOCK + text)):
                rest = text[by.end() - 1 :]
                name = self._name_in(rest)
                is_login = "by" in by[0] and name.isalnum() and name == next(_pieces(rest))
                if name[:1].isupper() or is_login:
                    return name
            if name := _eastern_name(text):
                return name
        return ""

    def _name_in(self, text: str) -> str:
        """The name or names that a byline begins with, or an empty string."""
        if by := _BYLINE.search(_lowered(BLOCK + text[:_LONGEST_LEAD])):
            text = text[by.end() - 1 :]
        elif name := _eastern_name(text):
            return name
        pieces = _pieces(text)
        name = ""
        for piece in pieces:
            piece = _without_lead(piece)
            if len(piece.encode()) >= 3 and not _NOT_A_NAME.search(piece.partition(" <")[0]):
                name = _TAIL.split(piece, 1)[0].strip(" ,")
                break
        return self._with_others(name, pieces) if self._is_name(name) else ""

    def _with_others(self, name: str, pieces: Iterator[str]) -> str:
        """`name`, and those that the next elements join to it."""
        for joint in pieces:
            other = _without_lead(next(pieces, "")) if joint in _JOINTS else ""
            if not self._is_full_name(other) or other.endswith(_RANKS):
                break
            name += _JOINTS[joint] + other
        return name

    def _beside_date(self) -> list[str]:
        """Full names that stand alone next to a date, as in a byline with no "by"."""
        text = self._around.texts[0]
        if not may_have_date(text):
            return []
        pieces = [piece for piece in _pieces(_SEPARATOR.sub(INLINE, text)) if len(piece) > 1]
        for i, piece in enumerate(pieces[:_BYLINE_PIECES]):
            if len(piece) <= _LONGEST_DATE and dates_in(piece, self._evidence.language):
                names = [_TAIL.split(each, 1)[0].strip() for each in pieces[max(i - 1, 0) : i + 2]]
                return [name for name in names if self._is_person(name)]
        return []

    def _is_person(self, text: str) -> bool:
        """For where nothing says that it is a name, or something else claims to be."""
        is_plain = "," not in text and not text.endswith(_RANKS)
        return is_plain and self._is_full_name(text) and not self._are_collective([text])

    def _is_name(self, text: str) -> bool:
        parts = text.split()
        if len(parts) == 1:
            return not is_month(text, self._evidence.language) and ":" not in text
        lower = len([part for part in parts if part.islower()])
        return 2 * lower < len(parts) <= 10 and not _NOT_IN_NAME.search(text)

    def _is_full_name(self, text: str) -> bool:
        parts = text.split()
        is_cased = all(part[0].isupper() for part in parts) and not text.isupper()
        return 2 <= len(parts) <= 3 and is_cased and self._is_name(text) and not _TAIL.search(text)


def _begins_full_name(text: str) -> bool:
    return bool(text and (_BEGINS_FULL_NAME.match(text) or has_any_of(text[:1], _EASTERN)))


def _lowered(text: str) -> str:
    """In lower case, with every character where it was."""
    return text.replace("İ", "I").lower()


def _eastern_name(text: str) -> str:
    found = regex(_EASTERN_BYLINE).search(BLOCK + text) if has_any_of(text, _EASTERN) else None
    return "" if found is None else regex(_EASTERN_TAIL).sub("", clean(found[found.lastindex or 0]))


def _pieces(text: str) -> Iterator[str]:
    for piece in text.replace(BLOCK, INLINE).split(INLINE):
        if piece := clean(piece):
            yield piece


def _without_lead(text: str) -> str:
    lead = _LEAD.match(text)
    return text[lead.end() :] if lead and not _PARTICLE.fullmatch(text) else text


def _joined(names: list[str]) -> str:
    cleaned = dict.fromkeys([_without_lead(name) for name in names[:MOST_VALUES] if name])
    kept = [name for name in cleaned if len(name) <= _LONGEST_NAME and not _NOT_A_NAME.search(name)]
    return ("; " if "," in "".join(kept) else ", ").join(kept)
