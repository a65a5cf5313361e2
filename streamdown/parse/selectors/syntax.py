"""Reads a CSS selector list into steps, or says where and why it cannot.

Only the tokenizer is cssselect's: its parser gives no positions and recurses without a cap.
"""

# Not compiled: it runs once per selector.

import re
from functools import lru_cache
from typing import NoReturn

from cssselect.parser import SelectorSyntaxError, Token, tokenize

from streamdown.errors import LimitError, SelectorError
from streamdown.parse.selectors import matcher
from streamdown.parse.selectors.matcher import Attribute, Name, Position, Relative, Selector, Test

_MAX_NESTING = 32
_ANY_ELEMENT = 0  # The first step of every selector has no tests.
_COMBINATORS = {">": matcher.PARENT, "+": matcher.PREVIOUS_SIBLING, "~": matcher.EARLIER_SIBLING}
_SERIES = re.compile(r"([+-]?)([0-9]{0,15})n(?: *([+-]) *([0-9]{1,15}))?|([+-]?[0-9]{1,15})")
_NAMED_SERIES = {"odd": "2n+1", "even": "2n"}
_LOOKS_AHEAD = re.compile(r"has|empty|contains|(nth-last|last|only)-(child|of-type)")
# The HTML standard has selectors compare the values of these attributes in any letter case.
_ANY_CASE = (
    b"accept accept-charset align alink axis bgcolor charset checked clear codetype color compact "
    b"declare defer dir direction disabled enctype face frame hreflang http-equiv lang language "
    b"link media method multiple nohref noresize noshade nowrap readonly rel rev rules scope "
    b"scrolling selected shape target text type valign valuetype vlink"
)


def parse_selector(selector: str, max_length: int | None) -> Selector:
    """Parse a selector list. The result may be shared between converters and threads."""
    if max_length is not None and len(selector) > max_length:
        raise LimitError("max_selector_length", max_length, len(selector))
    return _parse(selector)


@lru_cache(maxsize=256)
def _parse(selector: str) -> Selector:
    return _Reader(selector).read()


def _tokens(selector: str) -> list[Token]:
    tokens: list[Token] = []
    try:
        tokens.extend(tokenize(selector))
    except SelectorSyntaxError as error:
        # Only a bad string fails, and the message ends with where it starts.
        position = int(str(error).rpartition(" ")[2])
        raise SelectorError("a string is not closed", selector, position) from None
    return tokens


class _Reader:
    """Recursive descent. A method that reads a selector adds its steps and returns their index."""

    def __init__(self, selector: str) -> None:
        self._selector = selector
        self._rest = _tokens(selector)[::-1]
        self._steps: list[list[Test]] = [[]]
        self._nesting = 0

    def read(self) -> Selector:
        self._add([Relative(matcher.SELF, self._list())])
        if self._next.type != "EOF":
            self._expected("a comma or a combinator")
        return Selector(self._steps)

    def _list(self) -> list[int]:
        choices = [self._complex()]
        while self._accept(","):
            choices.append(self._complex())
        return choices

    def _complex(self) -> int:
        self._skip_spaces()
        step = self._add(self._compound())
        while True:
            spaced = self._skip_spaces()
            if combinator := self._accept(*_COMBINATORS):
                self._skip_spaces()
            elif not spaced or self._next.type == "EOF" or self._next.is_delim(",", ")"):
                return step
            relative = Relative(_COMBINATORS.get(combinator, matcher.ANCESTOR), [step])
            step = self._add([relative, *self._compound()])

    def _compound(self) -> list[Test]:
        first = self._next
        name = None
        if first.type == "IDENT":
            name = Name(self._name("an element name").lower())
        else:
            self._accept("*")
        tests: list[Test] = [name] if name else []
        while True:
            token = self._next
            if token.type == "HASH":
                tests.append(Attribute(b"id", "=", self._take().encode(), False))
            elif self._accept("."):
                tests.append(Attribute(b"class", "~=", self._name("a class name"), False))
            elif self._accept("["):
                tests.append(self._attribute())
            elif self._accept(":"):
                tests.append(self._pseudo_class(token, name))
            elif token is first:
                self._expected("a selector")
            else:
                return tests

    def _attribute(self) -> Test:
        self._skip_spaces()
        name = self._name("an attribute name").lower()
        self._skip_spaces()
        if self._accept("]"):
            return Attribute(name, "", b"", False)
        operator = self._accept(*"~|^$*") + self._require("=")
        self._skip_spaces()
        if self._next.type not in ("IDENT", "STRING", "NUMBER"):
            self._expected("a value")
        value = self._take().encode()
        self._skip_spaces()
        any_case = name in _ANY_CASE.split()
        if self._next.type == "IDENT" and self._next.value in ("i", "I", "s", "S"):
            any_case = self._take().lower() == "i"
            self._skip_spaces()
        self._require("]")
        return Attribute(name, operator, value, any_case)

    def _pseudo_class(self, colon: Token, element: Name | None) -> Test:
        if self._next.is_delim(":"):
            self._refuse("pseudo-elements are not supported", colon)
        name = self._name("the name of a pseudo-class").lower().decode()
        if name in ("is", "where", "not"):
            return Relative(matcher.SELF, self._nested_list(colon), name == "not")
        if name == "root":
            return Relative(matcher.PARENT, [_ANY_ELEMENT], True)
        if name in ("first-child", "nth-child"):
            counted = _ANY_ELEMENT
        elif name in ("first-of-type", "nth-of-type"):
            if element is None:
                self._refuse(f":{name} needs an element name before it", colon)
            counted = self._add([element])
        elif _LOOKS_AHEAD.fullmatch(name):
            self._refuse(f":{name} depends on what comes later, which a stream cannot see", colon)
        else:
            self._refuse(f":{name} is not supported", colon)
        period, first = self._series() if name.startswith("nth") else (0, 1)
        return Position(counted, period, first)

    def _nested_list(self, colon: Token) -> list[int]:
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            self._refuse(f"parentheses are nested more than {_MAX_NESTING} deep", colon)
        self._require("(")
        choices = self._list()
        self._require(")")
        self._nesting -= 1
        return choices

    def _series(self) -> tuple[int, int]:
        """Read `(an+b)`."""
        self._require("(")
        start = self._next
        parts = []
        while self._next.type in ("IDENT", "NUMBER", "S") or self._next.is_delim("+", "-"):
            parts.append(self._take())
        text = "".join(parts).strip().lower()
        series = _SERIES.fullmatch(_NAMED_SERIES.get(text, text))
        if series is None:
            self._refuse("expected a number, odd, even or a series such as 2n+1", start)
        self._require(")")
        sign, period, first_sign, first, only = series.groups("")
        if only:
            return 0, int(only)
        return int(sign + (period or "1")), int(first_sign + (first or "0"))

    def _add(self, tests: list[Test]) -> int:
        self._steps.append(tests)
        return len(self._steps) - 1

    @property
    def _next(self) -> Token:
        return self._rest[-1]

    def _take(self) -> str:
        return self._rest.pop().value or ""

    def _accept(self, *delimiters: str) -> str:
        return self._take() if self._next.is_delim(*delimiters) else ""

    def _require(self, delimiter: str) -> str:
        return self._accept(delimiter) or self._expected(repr(delimiter))

    def _name(self, what: str) -> bytes:
        if self._next.type != "IDENT":
            self._expected(what)
        return self._take().encode()

    def _skip_spaces(self) -> bool:
        spaced = self._next.type == "S"
        while self._next.type == "S":
            self._take()
        return spaced

    def _expected(self, what: str) -> NoReturn:
        self._refuse(f"expected {what}", self._next)

    def _refuse(self, reason: str, token: Token) -> NoReturn:
        raise SelectorError(reason, self._selector, token.pos)
