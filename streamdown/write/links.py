"""The ends of links and images: the target in place, or a number and a definition further on."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.flow.stage import Operand
from streamdown.write.literals import write_target

_BUDGET: Final = 2**18


@final
class References:
    """The definitions that `link_style="reference"` owes. Past a budget, links go inline."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._count: i64 = 0
        self._size: i64 = 0

    def restart(self) -> None:
        self._count = 0

    def is_full(self) -> bool:
        return self._size > _BUDGET

    def number(self, operand: Operand) -> int:
        out = BytesWriter()
        write_target(out, operand, False)
        target = out.getvalue()
        if target not in self._numbers:
            self._count += 1
            self._size += len(target) + 64
            self._numbers[target] = self._count
        return self._numbers[target]

    def take_definitions(self) -> bytes:
        lines = [b"[%d]: %s" % (number, target) for target, number in self._numbers.items()]
        self._numbers.clear()
        self._size = 0
        return b"\n".join(lines)


def end_link(
    out: BytesWriter, operand: Operand, in_cell: bool, references: References | None
) -> None:
    out.append(ord("]"))
    if references is not None and not references.is_full():
        out.write(b"[%d]" % references.number(operand))
    else:
        out.append(ord("("))
        write_target(out, operand, in_cell)
        out.append(ord(")"))
