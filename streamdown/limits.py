"""How much a document may ask of the converter."""

from typing import Any, Self

import attrs

from streamdown.errors import ConfigError

MIB = 2**20
GIB = 2**30


def _is_count(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
    if value is not None and (type(value) is not int or value < 0):
        raise ConfigError(f"{field.name} must be a whole number from 0 up, or None, not {value!r}")


def _limit(default: int, counts: str) -> Any:
    return attrs.field(default=default, validator=_is_count, metadata={"help": counts})


@attrs.frozen(kw_only=True)
class Limits:
    """Bounds that are checked while parsing. `None` turns one off.

    The defaults admit any honest document; see `untrusted` for pages from strangers.
    """

    max_input: int | None = _limit(64 * GIB, "Bytes read, after decompression.")
    max_memory: int | None = _limit(512 * MIB, "Bytes that the converter holds.")
    max_depth: int | None = _limit(512, "Open elements.")
    max_nodes: int | None = _limit(4 * 10**9, "Elements and text nodes.")
    max_errors: int | None = _limit(100, "Problems kept in the report; all are counted.")
    max_table_cells: int | None = _limit(10**9, "Cells of one table, spans expanded.")
    max_selector_length: int | None = _limit(16_384, "Characters in a CSS selector.")
    max_expansion: int | None = _limit(32, "Output bytes per input byte, beyond the first MiB.")

    @classmethod
    def untrusted(cls) -> Self:
        """Return limits that suit a service which takes pages from strangers."""
        return cls(
            max_input=16 * MIB,
            max_memory=64 * MIB,
            max_depth=256,
            max_nodes=4_000_000,
            max_table_cells=1_000_000,
        )
