"""A neural network with one hidden layer, in integers, and the scales of its features.

A 64-bit word holds the weights of three hidden units, each in a lane (SWAR), so one multiplication
serves them all. A lane's sum starts from `ZERO`, and training scales the weights so that no row can
take it out of its lane. Three features in four are the same as in the block before, so the sums
are carried from row to row, and only what changed is multiplied (as in the NNUE of chess engines).

A network is a run of signed words: `WORDS` for the units' biases, as many for each feature, and
then one for each unit's weight in the output and one for the output's bias.
"""

from math import exp, log2
from typing import Final, final

from librt.strings import read_i64_le
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr, u8

from streamdown.article.page import zeros
from streamdown.article.rank.lexicon import UNIT

# Fifteen units do as well on new sites as a hundred, and their sums fit in registers.
WORDS: Final = 5
LANES: Final = 3
LANE_BITS: Final = 21
ZERO: Final = 1 << LANE_BITS - 1
_LANE: Final = (1 << LANE_BITS) - 1
OUTPUT_BITS: Final = 24
# The greatest value of a feature, and the scale of beliefs and of every other share.
TOP: Final = 127
_MIDDLE: Final = 64
_PLACE_BITS: Final = 8
_MOST_FEATURES: Final = 1 << _PLACE_BITS
_MOST_GROUPS: Final = 32


@final
class Row:
    """The features of one block after another, or of a page. Each row overwrites the last."""

    def __init__(self, names: list[str] | None = None) -> None:
        """The names of the features are collected in `names`, if it is given."""
        self._names: Final = names
        # No feature is negative, so that every one of them is a change where names are wanted.
        self._values: Final = (
            zeros(_MOST_FEATURES) if names is None else vec[i64]([-1] * _MOST_FEATURES)
        )
        self._width: i64 = 0
        # The first `changed` of these are how much a feature has changed, above its place.
        self.changes: Final = zeros(_MOST_FEATURES)
        self.changed: i64 = 0
        # For each group of features: its place, and one more than the key it was written for.
        self._places: Final = zeros(_MOST_GROUPS)
        self._keys: Final = zeros(_MOST_GROUPS)
        self._groups: i64 = 0

    def begin(self) -> None:
        self._places[self._groups] = self._width
        self._width = self.changed = self._groups = 0

    def put(self, name: str, value: i64) -> None:
        """Add a feature, from 0 to `TOP`."""
        place = self._width
        self._width = place + 1
        if value != self._values[place]:
            self._change(name, place, value)

    def _change(self, name: str, place: i64, value: i64) -> None:
        values = self._values
        self.changes[self.changed] = (value - values[place]) << _PLACE_BITS | place
        self.changed += 1
        values[place] = value
        if self._names is not None:
            self._names.append(name)

    def title(self, name: str) -> None:
        """Begin a group of features."""
        self._places[self._groups] = self._width
        self._groups += 1
        if self._names is not None:
            self._names.append(f"[{name}]")

    def repeats(self, title: str, key: i64) -> bool:
        """Begin a group that depends only on `key`. True if the last row's stands as it is."""
        group = self._groups
        self.title(title)
        if self._keys[group] == key + 1:
            self._width = self._places[group + 1]
            return True
        self._keys[group] = key + 1
        return False

    def as_bytes(self) -> bytes:
        return bytes([int(self._values[i]) for i in range(self._width)])


@final
@mypyc_attr(acyclic=True)
class _Units:
    """A number for each hidden unit, in `WORDS` words."""

    def __init__(self, words: vec[i64], at: i64) -> None:
        self.a, self.b, self.c = words[at], words[at + 1], words[at + 2]
        self.d, self.e = words[at + 3], words[at + 4]


@final
class Network:
    def __init__(self, packed: bytes) -> None:
        words = vec[i64]([read_i64_le(packed, at) for at in range(i64(0), i64(len(packed)), 8)])
        outputs = len(words) - WORDS * LANES - 1
        self.biases: Final = words[:WORDS]
        self.inputs: Final = vec[_Units]([_Units(words, at) for at in range(WORDS, outputs, WORDS)])
        self.outputs: Final = words[outputs:]

    def score(self, row: Row) -> i64:
        """The log-odds for a row that is the first in its `Row`."""
        return Scorer(self).score(row)


@final
class Scorer:
    """Gives the log-odds for each row of one `Row`, and must see them all."""

    def __init__(self, network: Network) -> None:
        self._inputs: Final = network.inputs
        self._outputs: Final = network.outputs
        self._sums: Final = _Units(network.biases, 0)

    def score(self, row: Row) -> i64:
        sums = self._sums
        a, b, c, d, e = sums.a, sums.b, sums.c, sums.d, sums.e
        changes, inputs = row.changes, self._inputs
        for i in range(row.changed):
            change = changes[i] >> _PLACE_BITS
            weights = inputs[changes[i] & _MOST_FEATURES - 1]
            a += change * weights.a
            b += change * weights.b
            c += change * weights.c
            d += change * weights.d
            e += change * weights.e
        sums.a, sums.b, sums.c, sums.d, sums.e = a, b, c, d, e
        total = self._output(a, 0) + self._output(b, LANES) + self._output(c, 2 * LANES)
        total += self._output(d, 3 * LANES) + self._output(e, 4 * LANES)
        return total + self._outputs[WORDS * LANES] >> OUTPUT_BITS

    def _output(self, sums: i64, at: i64) -> i64:
        """What the three units of one word add to the output."""
        total = _rectified(sums) * self._outputs[at]
        total += _rectified(sums >> LANE_BITS) * self._outputs[at + 1]
        return total + _rectified(sums >> 2 * LANE_BITS) * self._outputs[at + 2]


def _rectified(sums: i64) -> i64:
    """The unit in the lowest lane, or 0 if that is negative (ReLU)."""
    return max((sums & _LANE) - ZERO, 0)


_LOGARITHMS: Final = vec[u8]([round(6 * log2(count + 1)) for count in range(1024)])
# Beyond this a belief rounds to nothing or to certainty.
_REACH: Final = 6 * UNIT
_BELIEFS: Final = vec[u8]([round(TOP / (1 + exp(-x / UNIT))) for x in range(-_REACH, _REACH + 1)])


def flag(is_set: bool) -> i64:
    return i64(TOP) if is_set else i64(0)


def amount(count: i64) -> i64:
    """A count on a logarithmic scale, six steps to a doubling."""
    if count < 1024:
        return i64(_LOGARITHMS[count])
    steps: i64 = 0
    while count >= 1024:
        count >>= 4
        steps += 24
    return min(steps + i64(_LOGARITHMS[count]), TOP)


def offset(distance: i64) -> i64:
    """A signed count on a logarithmic scale around the middle."""
    if distance >= 0:
        return _MIDDLE + (amount(distance) >> 1)
    return _MIDDLE - 1 - (amount(-distance) >> 1)


def share(part: i64, whole: i64) -> i64:
    # Most parts are nothing or all, and dividing is slow.
    if part <= 0 or whole <= 0:
        return 0
    return i64(TOP) if part >= whole else part * TOP // whole


def signed(score: i64) -> i64:
    """Log-odds from -8 to 8, around the middle."""
    return max(0, min(_MIDDLE + (score >> 2), TOP))


def belief(score: i64) -> i64:
    """The probability, out of `TOP`, for log-odds."""
    return i64(_BELIEFS[max(-_REACH, min(score, _REACH)) + _REACH])
