"""The title of a page and the name of its site.

The headline that a reader sees is the best title. The declared titles, which are written for search
engines and carry the site's name, say which heading that is, and stand in where there is none.
"""

# Not compiled: it runs only when metadata is read.

import re
from urllib.parse import urlsplit

from streamdown.html import quirks
from streamdown.metadata.collector import HEADING, SUBHEADING
from streamdown.metadata.evidence import BLOCK, INLINE, Evidence, Shown, clean, words

_SEPARATOR = re.compile(r"( [-–—·•»«/>~] | -- | :: | ?[|｜] ?)")
_SITE_TYPE = re.compile(r"WebSite")
_SITE_LABEL = re.compile(r"logo|site[-_]?(?:title|name)", re.IGNORECASE)
# Words, and single characters of the scripts that have no spaces.
_TERM = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")
_LONGEST_HEADING = 300
_MOST_TITLES = 8


def site_name(evidence: Evidence) -> str | None:
    names = (
        evidence.declared("og:site_name")
        or evidence.stated(evidence.articles + evidence.pages, "publisher")
        or evidence.stated(evidence.nodes(_SITE_TYPE), "name")
        or evidence.declared("application-name")
    )
    return names[0] if names else None


class Titles:
    """Finds the `title`, and the `headline` that shows it."""

    def __init__(self, evidence: Evidence, site: str | None, url: str) -> None:
        host = (urlsplit(url).hostname or "").removeprefix("www.")
        names = [site or "", host, *host.split(".")[-3:-1]]
        self._site_names = {_squeezed(name) for name in names} - {""}
        stated = evidence.stated(evidence.articles, "headline") + evidence.declared(
            quirks.META_TITLE
        )
        declared = [self._without_site(title, False) for title in stated[:_MOST_TITLES]]
        declared += [self._without_site(title, True) for title in evidence.declared("<title>")[:1]]
        own = [title for title in declared if not self._is_site(title)]
        self._terms = [_terms(title) for title in own]

        headings = self._headings(evidence, HEADING)
        best = max(headings, key=self._agreement, default=None)
        if best is None or self._agreement(best) < 0.5:
            others = self._headings(evidence, SUBHEADING)
            best = next((each for each in others if self._agreement(each) == 1), best)
        if best and (self._agreement(best) >= 0.2 or not own):
            self.title: str | None = self._without_site(_text(best), False, True)
            self.headline: Shown | None = best
        else:
            self.title = next(iter(own or declared), None)
            self.headline = evidence.find(self.title or "") or best

    def _is_site(self, text: str) -> bool:
        return _squeezed(text) in self._site_names

    def _resembles_site(self, text: str) -> bool:
        ours = _squeezed(text)
        return len(ours) > 2 and any(
            name.startswith(ours) or (len(name) > 2 and name in ours and len(ours) < len(name) + 16)
            for name in self._site_names
        )

    def _without_site(self, title: str, is_window_title: bool, strict: bool = False) -> str:
        parts = _SEPARATOR.split(title)
        if len(parts) == 1:
            return title
        first, last = parts[0], parts[-1]
        is_short = len(last.split()) <= 4 and len(last) < len(title) * 0.6
        if self._is_site(last):
            parts = parts[:-2]
        elif strict:
            return title
        elif self._is_site(first):
            parts = parts[2:]
        elif self._resembles_site(last) or (is_window_title and is_short):
            parts = parts[:-2]
        sections = [section.strip() for section in re.split("[|｜]", "".join(parts))]
        return next((each for each in sections if " " in each), sections[0]) or title

    def _headings(self, evidence: Evidence, kind: int) -> list[Shown]:
        headings = []
        for heading in evidence.shown(kind):
            # A heading may hold a label or a subtitle in a block of its own.
            parts = [heading._replace(text=block) for block in heading.text.split(BLOCK)]
            heading = next((part for part in parts if _terms(part.text) in self._terms), heading)
            text = _text(heading)
            is_logo = self._is_site(text) or _SITE_LABEL.search(heading.label)
            if words(text) and len(text) <= _LONGEST_HEADING and not is_logo:
                headings.append(heading)
        return headings

    def _agreement(self, heading: Shown) -> float:
        """From 0 to 1: how much a heading has in common with the nearest declared title."""
        ours = _terms(_text(heading))
        shares = (2 * len(ours & each) / max(len(ours) + len(each), 1) for each in self._terms)
        return max(shares, default=0)


def _squeezed(text: str) -> str:
    return "".join(words(text))


def _terms(text: str) -> set[str]:
    return set(_TERM.findall(text.casefold()))


def _text(heading: Shown) -> str:
    """Without the mark of a permalink."""
    return clean(heading.text.removesuffix(INLINE + "#")).rstrip("¶§🔗 ")
