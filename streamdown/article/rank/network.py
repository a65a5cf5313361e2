"""A neural network with one hidden layer, in integers, and the scales of its features.

A 64-bit word holds the weights of three hidden units, each in a lane (SWAR), so one multiplication
serves them all. A lane's sum starts from `ZERO`, and training scales the weights so that no row can
take it out of its lane.

A network is a run of signed words: `WORDS` for the units' biases, as many for each feature, and
then one for each unit's weight in the output and one for the output's bias.
"""

from math import exp, log2
from typing import Final, final

from librt.strings import read_i64_le
from librt.vecs import vec
from mypy_extensions import i64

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
_MOST_FEATURES: Final = 200


@final
class Row:
    """The features of one block or page."""

    def __init__(self) -> None:
        self.values: Final = zeros(_MOST_FEATURES)
        self.width: i64 = 0
        # The names of the features, which are collected only if this is set to a list.
        self.names: list[str] | None = None

    def put(self, name: str, value: i64) -> None:
        """Add a feature, from 0 to `TOP`."""
        self.values[self.width] = value
        self.width += 1
        if self.names is not None:
            self.names.append(name)

    def title(self, name: str) -> None:
        """Name the group of features that follows."""
        if self.names is not None:
            self.names.append(f"[{name}]")

    def as_bytes(self) -> bytes:
        return bytes([int(self.values[i]) for i in range(self.width)])


@final
class Network:
    def __init__(self, packed: bytes) -> None:
        self._weights: Final = vec[i64](
            [read_i64_le(packed, at) for at in range(i64(0), i64(len(packed)), 8)]
        )

    def score(self, row: Row) -> i64:
        """The log-odds for a row."""
        weights, values = self._weights, row.values
        a, b, c, d, e = weights[0], weights[1], weights[2], weights[3], weights[4]
        at: i64 = WORDS
        for feature in range(row.width):
            value = values[feature]
            if value:
                a += value * weights[at]
                b += value * weights[at + 1]
                c += value * weights[at + 2]
                d += value * weights[at + 3]
                e += value * weights[at + 4]
            at += WORDS
        total = self._output(a, at) + self._output(b, at + LANES)
        total += self._output(c, at + 2 * LANES) + self._output(d, at + 3 * LANES)
        total += self._output(e, at + 4 * LANES) + weights[at + WORDS * LANES]
        return total >> OUTPUT_BITS

    def _output(self, sums: i64, at: i64) -> i64:
        """What the units of one word add to the output. Each is rectified (ReLU)."""
        total: i64 = 0
        for lane in range(i64(LANES)):
            total += max((sums >> lane * LANE_BITS & _LANE) - ZERO, 0) * self._weights[at + lane]
        return total


_LOGARITHMS: Final = bytes([round(6 * log2(count + 1)) for count in range(1024)])
# Beyond this a belief rounds to nothing or to certainty.
_REACH: Final = 6 * UNIT
_BELIEFS: Final = bytes([round(TOP / (1 + exp(-x / UNIT))) for x in range(-_REACH, _REACH + 1)])


def flag(is_set: bool) -> i64:
    return i64(TOP) if is_set else i64(0)


def amount(count: i64) -> i64:
    """A count on a logarithmic scale, six steps to a doubling."""
    steps: i64 = 0
    while count >= 1024:
        count >>= 4
        steps += 24
    return min(steps + _LOGARITHMS[count], TOP)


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
    return _BELIEFS[max(-_REACH, min(score, _REACH)) + _REACH]
