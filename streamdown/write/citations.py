"""What a writer has cited, and so owes a definition for: reference links, and footnotes."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.base.patterns import regex
from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.write.literals import write_target

# Past this many bytes the definitions go out; until they can, links go inline.
_BUDGET: Final = 2**18
# About what a dictionary and an operand add to each.
_ENTRY_SIZE: Final = 64
# A link is written again in each block that it spans, so a longer one is not read each time.
_LONG_TARGET: Final = 256
# A link's number or a footnote's label, and the colon that makes it a definition.
_MENTION: Final = rb"\[(\^?[\w-]{1,64})\](:?)"


@final
class LinkNumbers:
    """The numbers of `link_style="reference"`, which a writer shares with its previews."""

    def __init__(self, prefix: bytes) -> None:
        self._prefix: Final = prefix
        self._by_target: Final[dict[bytes, Operand]] = {}
        self._by_link: Final[dict[Operand, Operand]] = {}
        self._count: i64 = 0
        self.size: i64 = 0

    def restart(self) -> None:
        self._count = 0

    def definition(self, link: Operand) -> Operand:
        """The number of a link as the `text`, and its written target as the `url`."""
        if link in self._by_link:
            return self._by_link[link]
        out = BytesWriter()
        write_target(out, link, False)
        target = out.getvalue()
        if target not in self._by_target:
            self._count += 1
            self.size += len(target) + _ENTRY_SIZE
            self._by_target[target] = Operand(b"%b%d" % (self._prefix, self._count), target)
        if len(target) > _LONG_TARGET:
            self.size += len(target)
            self._by_link[link] = self._by_target[target]
        return self._by_target[target]

    def forget(self) -> None:
        self._by_target.clear()
        self._by_link.clear()
        self.size = 0


@final
class Citations:
    """The record of one writer. Without `numbers`, its links are inline."""

    def __init__(self, numbers: LinkNumbers | None) -> None:
        self.numbers: Final = numbers
        # Each by its number or label.
        self._links: Final[dict[bytes, Operand]] = {}
        self._cited_notes: Final[dict[bytes, Operand]] = {}
        self._defined_notes: Final[dict[bytes, Operand]] = {}

    def restart(self) -> None:
        if self.numbers is not None:
            self.numbers.restart()
        if len(self._cited_notes) or len(self._defined_notes):
            self._cited_notes.clear()
            self._defined_notes.clear()

    def record(self, operation: i64, operand: Operand) -> None:
        """Note a link's definition, a `NOTE_REFERENCE` or a `NOTE` as written."""
        if operation == ops.LINK:
            self._links[operand.text] = operand
        elif operation == ops.NOTE_REFERENCE:
            self._cited_notes[operand.text] = operand
        else:
            self._defined_notes[operand.text] = operand

    def end_link(self, out: BytesWriter, link: Operand, in_cell: bool, may_refer: bool) -> None:
        out.append(ord("]"))
        numbers = self.numbers
        if may_refer and numbers is not None and numbers.size <= _BUDGET:
            definition = numbers.definition(link)
            self.record(ops.LINK, definition)
            out.write(b"[" + definition.text + b"]")
        else:
            out.append(ord("("))
            write_target(out, link, in_cell)
            out.append(ord(")"))

    def is_full(self) -> bool:
        return self.numbers is not None and self.numbers.size > _BUDGET

    def take_link_definitions(self) -> bytes:
        if self.numbers is None:
            return b""
        lines = [b"[" + link.text + b"]: " + link.url for link in self._links.values()]
        self._links.clear()
        self.numbers.forget()
        return b"\n".join(lines)

    def undefined_notes(self) -> list[Operand]:
        return [note for note in self._cited_notes.values() if note.text not in self._defined_notes]

    def kept_in(self, markdown: bytes) -> list[tuple[int, Operand]]:
        """What to `record` when a rule's answer to this writer's output is written instead."""
        kept: list[tuple[int, Operand]] = []
        if self._links or self._cited_notes or self._defined_notes:
            for name, colon in regex(_MENTION).findall(markdown):
                label = name[1:]
                if name in self._links:
                    kept.append((ops.LINK, self._links[name]))
                elif name.startswith(b"^") and colon and label in self._defined_notes:
                    kept.append((ops.NOTE, self._defined_notes[label]))
                elif name.startswith(b"^") and label in self._cited_notes:
                    kept.append((ops.NOTE_REFERENCE, self._cited_notes[label]))
        return kept
