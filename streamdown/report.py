"""What a conversion found out about its input."""

from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from streamdown.metadata.record import Metadata


@attrs.frozen
class Problem:
    """A flaw in the input that was repaired.

    Attributes:
        kind: A short, stable name, such as `"stray-end-tag"`.
        offset: Where it is, in bytes of the document as UTF-8.
        detail: The tag or value concerned, if there is one.
    """

    kind: str
    offset: int
    detail: str = ""


@attrs.frozen(kw_only=True)
class Report:
    """The figures of a conversion so far.

    Attributes:
        encoding: The name of the input's encoding, or `None` until it is chosen.
        encoding_source: `"bom"`, `"argument"`, `"transport"`, `"meta"`, `"content"`,
            `"default"` or `"text"`.
        bytes_read: Input consumed; text counts as its UTF-8 bytes.
        nodes: Elements and text nodes.
        depth: The most elements that were open at once.
        error_count: All problems found.
        problems: The first `Limits.max_errors` of them.
        metadata: With `metadata=True`, what the page says of itself, once it has been read.
    """

    encoding: str | None
    encoding_source: str | None
    bytes_read: int
    nodes: int
    depth: int
    error_count: int
    problems: tuple[Problem, ...]
    metadata: "Metadata | None" = None
