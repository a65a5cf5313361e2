"""A page's metadata, as users see it."""

# Not compiled: users hold this class.

from typing import Any

import attrs


@attrs.frozen(kw_only=True)
class Metadata:
    """What a page says about itself. A field that it does not give is `None` or empty.

    Attributes:
        title: The title, without the site's name.
        author: The author's name, or several, separated by commas or semicolons.
        published: The date of publication in ISO 8601, with the time and zone if they are given.
        modified: The date of the last change, likewise.
        description: The page's own summary.
        site_name: The name of the site or publisher.
        language: A language tag, such as `"en-GB"`.
        direction: `"ltr"`, `"rtl"` or `"auto"`.
        canonical_url: The page's preferred address.
        image: The address of its lead image.
        keywords: Its keywords or tags.
        open_graph: The first value of each OpenGraph property, by its full name (`"og:type"`).
        json_ld: The parsed content of each JSON-LD script.
    """

    title: str | None = None
    author: str | None = None
    published: str | None = None
    modified: str | None = None
    description: str | None = None
    site_name: str | None = None
    language: str | None = None
    direction: str | None = None
    canonical_url: str | None = None
    image: str | None = None
    keywords: tuple[str, ...] = ()
    open_graph: dict[str, str] = attrs.field(factory=dict, hash=False)
    json_ld: tuple[Any, ...] = attrs.field(default=(), hash=False, repr=False)
