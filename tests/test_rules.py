"""Links and footnotes lead to the right place, whatever rules do to the content around them."""

import pytest
from conversion import tree

from streamdown import convert, sections

NOTED = "<p>Built<sup><a href=#fn1>1</a></sup></p><ol><li id=fn1>Records differ.</ol>"
LINKS = "<p><a href=/one>one</a></p><div><a href=/two>two</a><b><a href=/one>again</a></b></div>"


def same(_, markdown):
    return markdown


def drop(*_):
    return ""


@pytest.mark.parametrize("rules", [{"div": same}, {"div, b, p": same}, {"div": lambda *_: None}])
def test_rules_share_the_numbers_of_links(rules):
    markdown = convert(LINKS, link_style="reference", rules=rules)
    assert [link.attributes["href"] for link in tree(markdown).css("a")] == ["/one", "/two", "/one"]
    assert markdown.endswith("\n\n[1]: /one\n[2]: /two\n")


def test_a_link_that_a_rule_drops_is_not_defined():
    assert convert(LINKS, link_style="reference", rules={"div": drop}) == "[one][1]\n\n[1]: /one\n"


def test_links_under_a_rule_work_in_sections():
    (piece,) = sections(LINKS, link_style="reference", rules={"div": same})
    links = tree(piece.markdown).css("a")
    assert [link.attributes["href"] for link in links] == ["/one", "/two", "/one"]


@pytest.mark.parametrize(
    ("rules", "markdown"),
    [
        ({"ol": drop}, "Built[^1]\n\n[^1]: [1](#fn1)\n"),
        ({"p, ol": same}, "Built[^1]\n\n[^1]: Records differ.\n"),
        ({"body": same}, "Built[^1]\n\n[^1]: Records differ.\n"),
        ({"p": same, "ol": drop}, "Built[^1]\n\n[^1]: [1](#fn1)\n"),
        ({"p, ol": drop}, "\n"),
    ],
)
def test_a_note_is_defined_once_if_it_is_cited(rules, markdown):
    assert convert(NOTED, rules=rules) == markdown
