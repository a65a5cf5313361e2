"""However the markup of components is mixed, the flow stays well nested and keeps every word."""

import random
import re

import pytest
from conversion import converted

from streamdown.base.meter import Bounds, Meter
from streamdown.flow import ops
from streamdown.flow.stage import Flow
from streamdown.flow.urls import Urls
from streamdown.html.visibility import Visibility
from streamdown.limits import Limits
from streamdown.parse.parser import Parser
from streamdown.read.reader import Reader

TAGS = (
    "div div div span span p b a h2 ul ol li li dl dt table tr td th blockquote label pre "
    "details summary slot x-a font svg"
).split()
ATTRIBUTES = (
    "class=admonition class=note class=title role=tablist role=tab role=tabpanel role=table "
    "role=row role=cell role=rowgroup class=flex class=block class=hidden-xs class=visible-xs "
    "class=sr-only class=sidenote class=sig-object class=viewcode-link class=ltx_tag_item type=a "
    "data-tag=to-do slot=a name=a href=#fn1 id=fn1 class=footnote-ref aria-label=Icon "
    "class=code class=pagenum style=page-break-after:always style=-en-codeblock:true "
    "class=ql-indent-1 role=heading class=member-list style=float:left;width:9pt"
).split()


def page(seed):
    chance = random.Random(seed)
    words = []

    def node(depth):
        if depth == 0 or chance.random() < 0.25:
            if chance.random() < 0.3:
                return chance.choice(["Note", " 1 ", "•", "<br>", "<img src=a alt=Note>", "<hr>"])
            words.append(f"Word{len(words)}x")
            return words[-1]
        if chance.random() < 0.05:
            root = f"<template shadowrootmode=open><p>{node(depth - 1)}</template>"
            return f"<x-a>{root}{node(depth - 1)}</x-a>"
        tag = chance.choice(TAGS)
        attributes = " ".join(chance.sample(ATTRIBUTES, chance.choice([0, 1, 1, 2])))
        inner = (
            "" if tag == "svg" else "".join(node(depth - 1) for _ in range(chance.randint(1, 3)))
        )
        return f"<{tag} {attributes}>{inner}</{tag}>"

    return "<body>" + "".join(node(4) for _ in range(2)), words


class Nesting(Flow):
    def __init__(self):
        self.open = []
        self.styles = 0

    def mark(self, operation, number):
        if operation == ops.STYLE:
            self.styles = number
        elif ops.closes(operation):
            assert self.open.pop() == operation
        elif ops.is_structure(operation) and ops.end_of(operation):
            self.open.append(ops.end_of(operation))

    def put(self, operation, operand):
        self.mark(operation, 0)


def check(seed):
    html, words = page(seed)
    said = re.findall(r"Word\d+x", converted(html, step=7))
    # A slot's fallback gives way to what is assigned to it.
    assert set(said) == set(words) or ("<slot" in html and "<template" in html), html
    if ops.__file__.endswith(".py"):  # A compiled stage takes no flow of ours.
        flow, meter = Nesting(), Meter(Bounds(Limits()))
        parser = Parser(Reader(flow, Urls(b"", None), meter, True), Visibility(False), meter)
        parser.write(html.encode())
        parser.close()
        assert not flow.open, html
        assert not flow.styles, html


@pytest.mark.parametrize("start", range(0, 120, 40))
def test_mixed_components(start):
    for seed in range(start, start + 40):
        check(seed)
