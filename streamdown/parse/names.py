"""Finding the number of a tag or attribute name without slicing or lower-casing it.

A name of up to ten letters, digits and hyphens packs into one integer, its key, at six bits a
character. Keys are exact, so equal keys mean equal names. Longer or odder names have no key.
"""

from types import ModuleType
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

_ALPHABET: Final = b"abcdefghijklmnopqrstuvwxyz0123456789-"
KEY_LENGTH: Final = 10
KEY_MASK: Final = 2**54 - 1
ODD: Final = 63
_SLOTS: Final = 1021


def _code(byte: int) -> int:
    if byte in b" \t\n\f\r/>":
        return 0
    return _ALPHABET.find(bytes([byte]).lower()) + 1 or ODD


# Each byte's six bits; 0 for one that ends a name. No known name holds an `ODD` character.
CODES: Final = bytes([_code(byte) for byte in range(256)])


def names_in(module: ModuleType) -> list[bytes]:
    """The names that a module of numbered constants stands for, in the order of their numbers."""
    numbered = sorted([(n, name) for name, n in vars(module).items() if type(n) is int])
    return [name.lower().replace("_", "-").encode() for _, name in numbered if name != "COUNT"]


@final
class NameTable:
    """An open-addressed map from keys to numbers. Number 0 means that a name is not in it."""

    def __init__(self, names: list[bytes]) -> None:
        self.keys = vec[i64]([0] * (_SLOTS + len(names)))
        self.numbers = vec[i64]([0] * (_SLOTS + len(names)))
        for number, name in enumerate(names):
            if number and len(name) <= KEY_LENGTH:
                key: i64 = 0
                for byte in name:
                    key = key << 6 | CODES[byte]
                slot = self._slot(key)
                self.keys[slot] = key
                self.numbers[slot] = number

    def get(self, key: i64) -> i64:
        return self.numbers[self._slot(key)]

    def _slot(self, key: i64) -> i64:
        slot = key % _SLOTS
        while self.keys[slot] != key and self.keys[slot] != 0:
            slot += 1
        return slot
