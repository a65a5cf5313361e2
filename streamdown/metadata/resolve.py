"""Makes `Metadata` of what the collector kept."""

# Not compiled: it runs only when metadata is read.

import re
from urllib.parse import urlsplit

from streamdown.flow.addresses import scheme_of
from streamdown.flow.urls import Urls
from streamdown.html import quirks
from streamdown.metadata.authors import author
from streamdown.metadata.collector import MetadataCollector
from streamdown.metadata.dates import dates
from streamdown.metadata.evidence import Evidence, Surroundings
from streamdown.metadata.record import Metadata
from streamdown.metadata.titles import Titles, site_name

_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{1,8})*(?![\w-])")
_OPEN_GRAPH = ("og:", "article:", "book:", "music:", "product:", "profile:", "video:")
_MOST_KEYWORDS = 100  # More are for search engines only.
_MOST_ADDRESSES = 8  # Each one that is tried pays for the length of the base.


def resolve(
    collector: MetadataCollector, base_url: str | None, head_only: bool = False
) -> Metadata:
    """Weigh the sources of each field. With `head_only`, the body has no say."""
    evidence = Evidence(collector, head_only)
    nodes = evidence.articles + evidence.pages
    base = _address(evidence.declared("<base>")[:1], base_url) or base_url
    url = _address(evidence.declared("<canonical> og:url"), base)
    site = site_name(evidence)
    language = _language(evidence)
    address = url or _address([base or ""], None) or ""
    titles = Titles(evidence, site, address)
    around = Surroundings(evidence, titles.headline)
    published, modified = dates(evidence, around, language or "", address)
    descriptions = [
        *evidence.declared(quirks.META_DESCRIPTION),
        *evidence.stated(nodes, "description"),
    ]
    images = [
        *evidence.declared(quirks.META_IMAGE),
        *evidence.stated(nodes, "image", "url"),
        *evidence.declared("<image_src>"),
    ]
    directions = [value.lower() for value in evidence.declared("<dir>")[::-1]]
    metadata = Metadata(
        title=titles.title,
        author=author(evidence, around, site),
        published=published,
        modified=modified,
        description=next(iter(descriptions), None),
        site_name=site,
        language=language,
        direction=next((value for value in directions if value in ("ltr", "rtl", "auto")), None),
        canonical_url=url,
        image=_address(images, base or url),
        keywords=_keywords(evidence),
        open_graph={
            name: values[0]
            for name, values in evidence.entries.items()
            if name.startswith(_OPEN_GRAPH)
        },
        json_ld=tuple(evidence.json_ld),
    )
    return metadata if collector.amend is None else collector.amend(metadata)


def _address(candidates: list[str], base: str | None) -> str | None:
    """The first that is a web address, one like the base, or a relative one."""
    given_base = (base or "").encode(errors="replace")
    urls = Urls(given_base, None)
    for candidate in candidates[:_MOST_ADDRESSES]:
        try:
            url = urls.absolute(candidate.encode(errors="replace")).decode()
            # Read with and without its spaces: the host must be sound, and no scheme disguised.
            schemes = {urlsplit(each).scheme for each in (url, url.replace(" ", ""))}
            if url and schemes <= {"", "http", "https", scheme_of(given_base).decode()}:
                return url
        except ValueError:
            continue
    return None


def _language(evidence: Evidence) -> str | None:
    for candidate in (
        *evidence.declared("<lang> content-language og:locale dc.language"),
        *evidence.stated(evidence.articles + evidence.pages, "inLanguage"),
    ):
        if tag := _LANGUAGE.match(candidate):
            return tag[0].replace("_", "-")
    return None


def _keywords(evidence: Evidence) -> tuple[str, ...]:
    lists = (
        evidence.declared("article:tag")
        or evidence.stated(evidence.articles + evidence.pages, "keywords")
        or evidence.declared("keywords news_keywords")
    )
    found = (word.strip() for each in lists[:_MOST_KEYWORDS] for word in re.split("[,;，、]", each))
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_KEYWORDS]
