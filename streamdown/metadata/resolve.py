"""Makes `Metadata` of what the collector kept."""

import re
from typing import Final
from urllib.parse import urlsplit

from streamdown.flow.urls import Urls, scheme_of
from streamdown.html import quirks
from streamdown.metadata.authors import author
from streamdown.metadata.collector import WRAPPER, MetadataCollector
from streamdown.metadata.dates import dates
from streamdown.metadata.evidence import Evidence, Shown, Surroundings
from streamdown.metadata.front_matter import with_front_matter
from streamdown.metadata.record import Metadata
from streamdown.metadata.titles import Site, Titles

_OPEN_GRAPH: Final = ("og:", "article:", "book:", "music:", "product:", "profile:", "video:")
_DESCRIPTIONS: Final = quirks.META_DESCRIPTION.split()
_IMAGES: Final = quirks.META_IMAGE.split()
# The host is only compared with titles, and `urlsplit` takes as long as finding the title does.
_HOST: Final = re.compile(r"(?:[^:/?#]*:)?//(?:[^/?#]*@)?([^:/?#]*)")
_KEYWORD_SEPARATOR: Final = re.compile("[,;，、]")
_MOST_KEYWORDS: Final = 100  # More are for search engines only.
_MOST_ADDRESSES: Final = 8  # Each one that is tried pays for the length of the base.


def resolve(
    collector: MetadataCollector, base_url: str | None, head_only: bool = False
) -> Metadata:
    """Weigh the sources of each field. With `head_only`, the body has no say."""
    evidence = Evidence(collector, head_only)
    return _weigh(collector, evidence, base_url, evidence.declared_under(_OPEN_GRAPH))


def head_as_front_matter(collector: MetadataCollector, base_url: str | None, first: str) -> str:
    """Put what the head declares before the first chunk. Front matter has no OpenGraph."""
    return with_front_matter(_weigh(collector, Evidence(collector, True), base_url, {}), first)


def _weigh(
    collector: MetadataCollector,
    evidence: Evidence,
    base_url: str | None,
    open_graph: dict[str, str],
) -> Metadata:
    nodes = evidence.main_nodes
    base = _address(evidence.declared("<base>")[:1], base_url or "") or base_url or ""
    url = _address(evidence.declared_as_any(["<canonical>", "og:url"]), base)
    address = url or _address([base], "")
    host = _HOST.match(address)
    site = Site(evidence, host[1].lower() if host else "")
    titles = Titles(evidence, site)
    around = Surroundings(evidence, titles.headline)
    published, modified = dates(evidence, around, address)
    descriptions = evidence.declared_as_any(_DESCRIPTIONS) or evidence.stated(nodes, "description")
    image = (
        _address(evidence.declared_as_any(_IMAGES), base or url)
        or _address(evidence.stated(nodes, "image", "url"), base or url)
        or _address(evidence.declared("<image_src>"), base or url)
    )
    metadata = Metadata(
        title=titles.title or None,
        author=author(evidence, around, site) or None,
        published=published,
        modified=modified,
        description=descriptions[0] if descriptions else None,
        site_name=site.name or None,
        language=evidence.language or None,
        direction=_direction(evidence, titles.headline),
        canonical_url=url or None,
        image=image or None,
        keywords=_keywords(evidence),
        open_graph=open_graph,
        json_ld=tuple(evidence.json_ld),
    )
    return metadata if collector.amend is None else collector.amend(metadata)


def _address(candidates: list[str], base: str) -> str:
    """The first that is a web address, one like the base, or a relative one."""
    given_base = base.encode("utf-8", "replace")
    for candidate in candidates[:_MOST_ADDRESSES]:
        url = Urls(given_base, None).absolute(candidate.encode("utf-8", "replace"))
        scheme = scheme_of(url.replace(b" ", b""))  # Spaces might disguise it.
        if url and scheme in (b"", b"http", b"https", scheme_of(given_base)) and _is_sound(url):
            return url.decode()
    return ""


def _is_sound(url: bytes) -> bool:
    """Whether Python can split it. Only brackets and look-alikes of `/` in a host prevent that."""
    if ord("[") in url or ord("]") in url or not url.isascii():
        try:
            urlsplit(url.decode())
        except ValueError:
            return False
    return True


def _direction(evidence: Evidence, headline: Shown | None) -> str | None:
    """That of the innermost element around the headline or most of the text."""
    directions = evidence.declared("<dir>")
    for wrapper in evidence.shown(WRAPPER):
        has_headline = headline is not None and wrapper.start <= headline.start < wrapper.end
        if has_headline or 2 * (wrapper.end - wrapper.start) > evidence.size:
            directions.append(wrapper.value)
    known = [each.lower() for each in directions if each.lower() in ("ltr", "rtl", "auto")]
    return known[-1] if known else None


def _keywords(evidence: Evidence) -> tuple[str, ...]:
    lists = (
        evidence.declared("article:tag")
        or evidence.stated(evidence.main_nodes, "keywords")
        or evidence.declared_as_any(["keywords", "news_keywords"])
    )
    if not lists:
        return ()
    found = [word.strip() for word in _KEYWORD_SEPARATOR.split(",".join(lists[:_MOST_KEYWORDS]))]
    return tuple(dict.fromkeys([word for word in found if word]))[:_MOST_KEYWORDS]
