"""The title of a page and the name of its site.

The headline that a reader sees is the best title. The declared titles, which are written for search
engines and carry the site's name, say which heading that is, and stand in where there is none.
"""

import re
from typing import Final, final

from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.html import quirks
from streamdown.metadata.collector import HEADING, SUBHEADING
from streamdown.metadata.dates import dates_in
from streamdown.metadata.evidence import BLOCK, INLINE, Evidence, Shown, clean, has_any_of, words

_TITLES: Final = quirks.META_TITLE.split()
# Thai, Lao, Japanese and Chinese. A pattern with these is slow to compile, so it waits until used.
_UNSPACED: Final = "\u0e00-\u0eff\u3040-\u9fff"
_SEPARATOR: Final = re.compile(r"( [-–—·•»«/>~] | -- | :: | [|｜] ?|\| ?|｜ ?)")
# Where those scripts set the names of a section and a site after the title.
_TIGHT_SEPARATOR: Final = rf"__?(?=[{_UNSPACED}])|-(?<=[^ -~]-)-?(?=[{_UNSPACED}]{{2,8}}(?:$|[-_]))"
_MARKS: Final = "-–—·•|: "  # What joins the parts of a heading.
_BAR: Final = re.compile("[|｜]")
_SITE_LABEL: Final = re.compile(r"logo|site[-_]?(?:title|name)")
_TERM: Final = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"
# What may stand beside a date that is no part of a sentence: a weekday before it, a time after.
_BEFORE_DATE: Final = re.compile(r"[\s(\[【]*+(?:\w+,\s*)?")
_AFTER_DATE: Final = re.compile(r"[日일]?[\s,]*+(?:\d\d?:\d\d[\w :]{0,12})?[\s)\]】]*+")
_BRACKETED: Final = re.compile(r"(\s?[(\[【][^()\[\]【】]{8,40}[)\]】]\s?)")
_UNFINISHED: Final = re.compile(
    r"(?:\b(?:of|for|on|from|to|vom|am|für|du|le|de|del|от)|[“„«‘(])$", re.IGNORECASE
)
_LONGEST_HEADING: Final = 300
_MOST_TITLES: Final = 8  # Any more are copies.
_MOST_PIECES: Final = 8  # A heading of more elements is styled word by word.
# Shares of their terms that a heading and a declared title have in common.
_ALIKE: Final = 0.5
_RELATED: Final = 0.2


@final
class Site:
    """The `name` of the site, and what else it goes by."""

    def __init__(self, evidence: Evidence, host: str) -> None:
        names = (
            evidence.declared("og:site_name")
            or evidence.stated(evidence.main_nodes, "publisher")
            or evidence.stated(evidence.sites, "name")
            or evidence.declared("application-name")
        )
        self.name: Final = names[0] if names else ""
        host = host.removeprefix("www.")
        squeezed = [_squeezed(name) for name in [self.name, host, *host.split(".")[-3:-1]]]
        self._names: Final = [name for name in squeezed if name]

    def is_called(self, text: str) -> bool:
        return _squeezed(text) in self._names

    def resembles(self, text: str) -> bool:
        """Whether `text` is the start of a name of the site, or one with a word or two more."""
        ours = _squeezed(text)
        return len(ours) > 2 and any(
            name.startswith(ours) or (len(name) > 2 and name in ours and len(ours) < len(name) + 16)
            for name in self._names
        )


@final
class Titles:
    """Finds the `title`, and the `headline` that shows it."""

    def __init__(self, evidence: Evidence, site: Site) -> None:
        self._evidence: Final = evidence
        self._site: Final = site
        self._terms: list[set[str]] = []
        self.title = ""
        self.headline: Shown | None = None
        self._choose()

    def _choose(self) -> None:
        evidence = self._evidence
        stated = evidence.stated(evidence.articles, "headline")
        stated += evidence.declared_as_any(_TITLES)
        window = evidence.declared("<title>")[:1]
        declared = [self._bare(title, False) for title in dict.fromkeys(stated[:_MOST_TITLES])]
        declared += [self._bare(title, True) for title in window]
        own = [title for title in dict.fromkeys(declared) if not self._site.is_called(title)]
        self.title = (own or declared or [""])[0]
        if not evidence.size:
            return
        self._terms = [_terms(title) for title in own]
        best, agreement = self._best(HEADING)
        if agreement < _ALIKE:
            other, other_agreement = self._best(SUBHEADING)
            if other_agreement == 1:
                best, agreement = other, other_agreement
        if best is not None and (agreement >= _RELATED or not own):
            self.headline = best
            parts = _SEPARATOR.split(best.text)
            is_signed = len(parts) > 1 and self._site.is_called(parts[-1])
            self.title = self._bare(best.text, False) if is_signed else self._undated(best.text)
            return
        self.headline = evidence.find(self.title)
        if self.headline is None and not stated and window:
            # The body may show which part of the window's title is the page's own.
            part = max(_SEPARATOR.split(window[0]), key=len)
            self.headline = evidence.find(part) if part in self.title else None
            self.title = self.title if self.headline is None else part
        self.headline = self.headline or best

    def _bare(self, title: str, is_window_title: bool) -> str:
        """Without the names of the site and its sections, or a date."""
        title = self._undated(title)
        site = self._site
        if has_any_of(title, _UNSPACED):
            parts = regex(_TIGHT_SEPARATOR).split(title)
            longest = max(parts, key=len)
            title = parts[0] if 2 * len(parts[0]) > len(longest) else longest
        parts = _SEPARATOR.split(title)
        if len(parts) == 1:
            return title
        first, last = parts[0], parts[-1]
        is_short = len(last.split()) <= 4 and len(last) < len(title) * 0.6
        if site.is_called(last):
            parts = parts[:-2]
        elif site.is_called(first):
            parts = parts[2:]
        elif site.resembles(last) or (is_window_title and is_short):
            parts = parts[:-2]
        sections = [section.strip() for section in _BAR.split("".join(parts))]
        return next((each for each in sections if " " in each), sections[0]) or title

    def _undated(self, title: str) -> str:
        """Without a date that a separator or brackets set apart."""
        if not dates_in(title[:_LONGEST_HEADING], self._evidence.language):
            return title
        pieces = _BRACKETED.split(title)
        kept = clean("".join([" " if self._is_date(each) else each for each in pieces]))
        parts = ["", *_SEPARATOR.split(kept)]
        pairs = [(parts[i], parts[i + 1]) for i in range(0, len(parts), 2)]
        parts = [each for pair in pairs if not self._is_date(pair[1]) for each in pair]
        rest = "".join(parts[1:])
        return rest if rest and not self._site.is_called(rest) else title

    def _is_date(self, text: str) -> bool:
        return any(
            _BEFORE_DATE.fullmatch(text, 0, start) and _AFTER_DATE.fullmatch(text, end)
            for start, end, _ in dates_in(text[:_LONGEST_HEADING], self._evidence.language)
        )

    def _best(self, kind: i64) -> tuple[Shown | None, float]:
        """The first heading that agrees best with a declared title, with clean text."""
        best: Shown | None = None
        most = 0.0
        for heading in self._evidence.shown(kind):
            text = self._own_text(heading.text)
            agreement = self._agreement(text)
            if (best is None or agreement > most) and self._may_be_title(text, heading.label):
                best, most = Shown(heading.label, "", text, heading.start, heading.end), agreement
                if most == 1:
                    break
        return best, most

    def _may_be_title(self, text: str, label: str) -> bool:
        if len(text) > _LONGEST_HEADING or not words(text):
            return False
        return not self._site.is_called(text) and not _SITE_LABEL.search(label.lower())

    def _own_text(self, marked: str) -> str:
        """A heading may hold a label, a subtitle or a date in an element of its own."""
        marked = marked.removesuffix(INLINE + "#").strip(INLINE + BLOCK)
        whole = clean(marked).rstrip("¶§🔗 ")  # Like `#`, these mark a permalink.
        pieces = marked.replace(BLOCK, INLINE + " ").split(INLINE)
        if len(pieces) == 1:
            return whole
        blocks = [clean(block) for block in marked.split(BLOCK)] if BLOCK in marked else []
        choices = [*blocks, whole]
        for i in range(1, len(pieces) if len(pieces) <= _MOST_PIECES else 0):
            lead, rest = (clean("".join(each)).strip(_MARKS) for each in (pieces[:i], pieces[i:]))
            if not lead or not rest or _UNFINISHED.search(lead):
                continue
            if self._is_date(lead):
                return rest
            if self._is_date(rest):
                return lead
            if len(rest) > len(lead):
                choices.append(rest)
        return next((text for text in choices if self._agreement(text) == 1), whole)

    def _agreement(self, text: str) -> float:
        """From 0 to 1: how much a heading has in common with the nearest declared title."""
        ours = _terms(text)
        most = 0.0
        for theirs in self._terms:
            most = max(most, 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1))
        return most


def _squeezed(text: str) -> str:
    return "".join(words(text))


def _terms(text: str) -> set[str]:
    """Its words, and each character of the scripts that have no spaces."""
    if not has_any_of(text, _UNSPACED):
        return set(words(text.replace("_", " ")))
    return set(regex(_TERM).findall(text.casefold()))
