"""Every option of a conversion, validated once. The command derives its flags from these fields."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

import attrs

from streamdown.decode.labels import is_known
from streamdown.errors import ConfigError
from streamdown.limits import Limits

if TYPE_CHECKING:
    from streamdown.parse.events import Start
    from streamdown.parse.selectors.matcher import Selector

MAX_CHARS = 2000  # The default length of a section.

Rule = Callable[["Start", str], str | None]


def _option(default: object, accepts: Callable[[Any], bool], expected: str, **metadata: Any) -> Any:
    def validate(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if not accepts(value):
            raise ConfigError(f"{field.name} must be {expected}, not {value!r}")

    return attrs.field(default=default, validator=validate, metadata=metadata)


def _choice(*choices: str, help: str) -> Any:
    """An option with a fixed set of values, of which the first is the default."""
    expected = "one of " + ", ".join(map(repr, choices))
    return _option(choices[0], choices.__contains__, expected, help=help, choices=choices)


def _switch(default: bool = False, *, help: str) -> Any:
    return _option(default, lambda value: isinstance(value, bool), "True or False", help=help)


def _text(*, help: str) -> Any:
    return _option(None, lambda value: isinstance(value, str | None), "a string", help=help)


def _is_url(value: object) -> bool:
    if value is None:
        return True
    from urllib.parse import urlsplit

    try:
        return isinstance(value, str) and bool(urlsplit(value))
    except ValueError:
        return False


def _is_label(value: object) -> bool:
    if not isinstance(value, str) or len(value) > 16:
        return False
    return value.isascii() and all(each.isalnum() or each == "-" for each in value)


def _are_rules(value: object) -> bool:
    return value is None or (
        isinstance(value, Mapping)
        and all(isinstance(selector, str) and callable(rule) for selector, rule in value.items())
    )


# Compared by identity, which makes it cheap to cache what is derived from one.
@attrs.frozen(kw_only=True, eq=False)
class Options:
    """The keyword arguments that every entry point takes; docs/options.md describes each."""

    encoding: str | None = _option(
        None,
        lambda value: value is None or (isinstance(value, str) and is_known(value)),
        "the label of a text encoding, such as 'utf-8' or 'windows-1252'",
        help="The input's encoding, whatever the page declares, or 'detect' to allow a guess.",
    )
    transport_encoding: str | None = _text(help="The encoding that an HTTP header states.")
    errors: Literal["strict", "replace"] = _choice(
        "strict", "replace", help="Refuse bytes that are invalid in the encoding, or replace them."
    )
    limits: Limits = _option(Limits(), lambda value: isinstance(value, Limits), "a Limits")
    parser: Literal["stream", "html5"] = _choice(
        "stream", "html5", help="Parse as the input arrives, or build the standard's exact tree."
    )

    include: str | None = _text(help="Convert only the elements that this CSS selector matches.")
    exclude: str | None = _text(help="Leave out the elements that this CSS selector matches.")
    base_url: str | None = _option(
        None, _is_url, "a URL", help="The address that relative links are resolved against."
    )
    keep_hidden: bool = _switch(help="Keep elements that the page hides.")
    infer_headings: bool = _switch(
        help="Make headings of short, wholly bold blocks; drop page numbers and running heads."
    )
    rules: Mapping[str, Rule] | None = _option(None, _are_rules, "a dict of selector: function")
    rewrite_url: Callable[[str], str | None] | None = _option(
        None, lambda value: value is None or callable(value), "a function"
    )

    output: Literal["markdown", "text", "html"] = _choice(
        "markdown", "text", "html", help="What to write."
    )
    heading_style: Literal["atx", "setext"] = _choice(
        "atx", "setext", help="Mark headings with #, or underline the first two levels."
    )
    bullet: Literal["-", "*", "+"] = _choice("-", "*", "+", help="The marker of list items.")
    emphasis: Literal["*", "_"] = _choice("*", "_", help="The marker of italic and bold text.")
    fence: Literal["```", "~~~"] = _choice("```", "~~~", help="The fence of code blocks.")
    link_style: Literal["inline", "reference", "text"] = _choice(
        "inline", "reference", "text", help="Put URLs in place, at the end, or nowhere."
    )
    images: Literal["keep", "linked", "alt", "none"] = _choice(
        *("keep", "linked", "alt", "none"),
        help="Keep all images, all but embedded ones, only their alt text, or nothing.",
    )
    tables: Literal["markdown", "filled", "html"] = _choice(
        *("markdown", "filled", "html"),
        help="Write a merged cell once, or in every place that it covers, or its table as HTML.",
    )
    math: Literal["dollars", "brackets", "github", "text"] = _choice(
        *("dollars", "brackets", "github", "text"),
        help=r"Write TeX as $x$, as \(x\), as $`x`$, or as plain text.",
    )
    whitespace_mode: Literal["normalized", "strict"] = _choice(
        "normalized", "strict", help="Collapse spaces and newlines inside a block, or keep them."
    )
    wrap: int | None = _option(
        None,
        lambda value: value is None or (type(value) is int and value > 0),
        "a positive whole number",
        help="Wrap paragraphs at this many columns.",
    )
    anchors: bool = _switch(help="Keep the page's ids as targets for links.")
    label_prefix: str = _option(
        "",
        _is_label,
        "at most 16 ASCII letters, digits and hyphens",
        help="Begin the labels of footnotes and reference links with this, to join pages.",
    )

    escape: bool = _switch(True, help="Escape text that would be read as Markdown.")
    escape_misc: bool = _switch(help="Always escape \\ & < > ` [ ] ~ # = + | and -.")
    escape_asterisks: bool = _switch(help="Always escape *.")
    escape_underscores: bool = _switch(help="Always escape _.")
    escape_ascii: bool = _switch(help="Always escape all ASCII punctuation.")

    article: bool = _switch(help="Also find the main content.")
    comments: bool = _switch(help="Count readers' comments as main content.")
    favor: Literal["balanced", "precision", "recall"] = _choice(
        "balanced", "precision", "recall", help="Keep less or more of what might be main content."
    )
    metadata: bool = _switch(help="Put the page's title, author and dates in the report.")
    front_matter: bool = _switch(help="Begin with the page's metadata, as YAML.")

    def __attrs_post_init__(self) -> None:
        for text in (self.include, self.exclude, *(self.rules or ())):
            if text is not None:
                self.selector(text)

    def selector(self, text: str) -> "Selector":
        from streamdown.parse.selectors.syntax import parse_selector

        return parse_selector(text, self.limits.max_selector_length)


def options_from(given: Mapping[str, Any]) -> Options:
    """Validate keyword arguments. The same ones give the same object, as a rule."""
    if not given:
        return _DEFAULTS
    try:
        return _remembered(**given)
    except TypeError:  # A value that cannot be hashed, such as `rules`.
        return _validated(**given)


def _validated(**given: Any) -> Options:
    known = attrs.fields_dict(Options)
    for name in given:
        if name not in known:
            from difflib import get_close_matches

            near = get_close_matches(name, known, n=1)
            hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(known)}"
            raise ConfigError(f"unknown option {name!r}; {hint}")
    return Options(**given)


_remembered = lru_cache(maxsize=64, typed=True)(_validated)
_DEFAULTS = Options()
