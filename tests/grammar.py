"""Random pages and options, for the fuzzer. Names come from the product's own tables."""

import json
from html import escape

import attrs
from conversion import ATOMS, values_of

from streamdown import Limits
from streamdown.html import quirks, tags
from streamdown.html.names import names_in
from streamdown.options import Options

TAGS = [name.decode() for name in names_in(tags) if name != b"plaintext"] + ["x-a", "amp-img"]
STYLES = "b i b i s code code sup sub mark kbd span span q em strong".split()
CLASSES = " ".join([*quirks.CLASSES.values(), *quirks.CLASS_PREFIXES.values()]).split()
ROLES = " ".join(quirks.ROLES.values()).split()
CSS = ["mso-list:l0 level2"]
CSS += (
    "display:none display:block display:flex display:inline display:inline-block font-weight:700 "
    "font-weight:400 font-style:italic vertical-align:super white-space:pre white-space:pre-wrap "
    "font-family:Wingdings font-family:Symbol mso-list:Ignore page-break-after:always float:left "
    "padding-left:20pt text-align:right text-decoration:line-through -en-codeblock:true /*a*/"
).split()
ATTRIBUTES = (
    "hidden reversed checked open colspan=2 colspan=99999 rowspan=0 rowspan=3 start=0 start=-2 "
    "start=9999999999 value=7 type=a type=I type=checkbox align=right border=1 width=1 slot=a "
    "name=a aria-level=3 aria-hidden=true data-tag=to-do data-list=checked id=fn1 id=fn2 dir=rtl"
).split()
TEXT_ATTRIBUTES = "id title alt aria-label data-latex data-lang class alttext".split()
URLS = [
    *"/a b#c #fn1 #fn2 #fnref1 ../d?e=f&g https://a.test/_(h)_ mailto:a@b.test //c \\i".split(),
    *["javascript:a", " java\tscript:a", "data:text/html,a", "data:image/png;base64,AA==", ""],
]
TEX = r"x a_1 \{ \} \, \\ ^2 * $ % \frac{a}{b} < ]( \text{a b} & | ` \begin{a} {".split()
MATHML = "mrow mfrac msup msub msubsup msqrt mroot mover munder mtable mtr mtd mfenced".split()
PROSE = "The harbour opens at six, and the pilots, who know the tides, bring each ship in. "
LEFTOVERS = ["<!--", "-->", "<![CDATA[", "&#", "&not", "\0", "\r\n", "<", "</", "'", '"', "<p "]
INVISIBLES = [*"\x1b\x07\x7f\x85\x9b\ufeff\u200b\u2028\t\f", "&#13;"]
SELECTORS = "p|li|td|div|b, i, a|span, code|h2|pre|table|blockquote, ul|*|[id]|div > p".split("|")
# Around the budgets of what is held, which are powers of two.
LONG_SIZES = (300, 1100, 4200, 17_000, 33_000, 66_000, 340_000)


def same(_, markdown):
    return markdown


def declined(*_):
    return None


def dropped(*_):
    return ""


class Grammar:
    """One page. Its words `W1x`, `W2x` and so on are each said once, to be found in the output."""

    def __init__(self, chance):
        self.chance = chance
        self.pick = chance.choice
        self.words = 0
        self.may_be_long = self.odds(0.01)
        # How often an element has an attribute that nobody would give it.
        self.oddness = self.pick([0, 0, 0.1, 0.5])

    def odds(self, share):
        return self.chance.random() < share

    def some(self, make, *arguments, most=3):
        return "".join(make(*arguments) for _ in range(self.chance.randint(1, most)))

    def options(self):
        chosen = {}
        for field in self.chance.sample(attrs.fields(Options), self.pick([0, 1, 2, 4, 12])):
            chosen[field.name] = self.pick(values_of(field))
        hooks = [same, same, declined, dropped]
        tight = self.pick(["max_memory", "max_depth", "max_nodes", "max_table_cells", "max_input"])
        for share, name, value in [
            (0.2, "output", self.pick(["html", "text"])),
            (0.1, "tables", self.pick(["html", "filled"])),
            (0.1, "wrap", self.chance.randint(1, 60)),
            (0.12, "rules", {self.pick(SELECTORS): self.pick(hooks) for _ in range(2)}),
            (0.04, self.pick(["include", "exclude"]), self.pick(SELECTORS)),
            (0.02, "limits", Limits(**{tight: self.pick([5, 50, 5000])})),
        ]:
            if self.odds(share):
                chosen[name] = value
        return chosen

    def page(self):
        head = self.some(self.head) if self.odds(0.2) else ""
        html = f"{head}<body>{self.some(self.block, 3)}"
        while self.odds(0.25):
            start, end = sorted(self.chance.randrange(len(html) + 1) for _ in range(2))
            between = self.pick(["", html[start:end] * 2, self.pick(LEFTOVERS), self.stray_tag()])
            html = html[:start] + between + html[start if self.odds(0.7) else end :]
        return html

    def head(self):
        data = {"@type": "Article", "headline": self.text(), "author": {"name": self.text()}}
        name = self.pick(f"{quirks.META_TITLE} {quirks.META_AUTHOR} date og:image".split())
        return self.pick(
            [
                f"<title>{self.text()}</title>",
                f'<meta name={name} content="{self.text()}">',
                f'<base href="{self.url()}">',
                f"<meta charset={self.pick(['utf-8', 'latin1', 'gbk', 'utf-16', 'none'])}>",
                f"<script type=application/ld+json>{json.dumps(data)}</script>",
                f"<style>.{self.pick(CLASSES)},.c1{{{self.pick(CSS)}}}</style>",
                "<script src=mathjax.js></script>",
            ]
        )

    def text(self):
        if self.odds(0.4):
            self.words += 1
            return f" W{self.words}x "
        text = escape(self.some(self.pick, ATOMS, most=5))
        if self.odds(0.04):
            return self.pick(INVISIBLES) + text
        if self.may_be_long and self.odds(0.1):
            return text * (self.pick(LONG_SIZES) // len(text))
        return PROSE if self.odds(0.05) else text

    def url(self):
        return escape(self.pick(URLS)) + (self.text() if self.odds(0.2) else "")

    def attribute(self):
        kind = self.chance.randrange(7)
        if kind < 3:
            return f" class='{self.pick(CLASSES)} {self.pick([*CLASSES[:kind], 'c1'])}'"
        if kind == 3:
            return f" style='{self.pick(CSS)};{self.pick(CSS)}'"
        if kind == 4:
            return f" role={self.pick(ROLES)}"
        if kind == 5:
            return f' {self.pick(TEXT_ATTRIBUTES)}="{self.text()}"'
        return " " + self.pick(ATTRIBUTES)

    def element(self, start, content):
        extra = self.some(self.attribute, most=2) if self.odds(self.oddness) else ""
        end = "" if self.odds(self.oddness / 8) else f"</{start.split()[0]}>"
        return f"<{start}{extra}>{content}{end}"

    def stray_tag(self):
        return f"<{self.pick(['', '/'])}{self.pick(TAGS)}{self.attribute()}>"

    def inline(self, depth):
        if depth <= 0 or self.odds(0.45):
            return self.text()
        return self.pick([self.styled] * 5 + [self.link, self.link, self.object])(depth - 1)

    def styled(self, depth):
        return self.element(self.pick(STYLES), self.some(self.inline, depth))

    def link(self, depth):
        url = self.url()
        title = f' title="{self.text()}"' if self.odds(0.3) else ""
        content = url if self.odds(0.15) else self.some(self.inline, depth)
        return self.element(f'a href="{url}"{title}', content)

    def object(self, depth):
        number = self.chance.randint(1, 2)
        mode = self.pick(["", "; mode=display"])
        tex = self.some(self.pick, TEX, most=5)
        return self.pick(
            [
                lambda: "<br>",
                lambda: "<br>",
                lambda: f'<img src="{self.url()}" alt="{self.text()}" title="{self.text()}">',
                lambda: f"<sup><a href=#fn{number}>{number}</a></sup>",
                lambda: f"<script type='math/tex{mode}'>{tex}</script>",
                lambda: self.pick(["\\({}\\)", "$${}$$", "${}$"]).format(escape(tex)),
                lambda: self.element("math", self.some(self.mathml, 2)),
                lambda: self.element(f'{self.pick(["video", "iframe"])} src="{self.url()}"', ""),
                lambda: self.element("span class=sidenote", self.inline(depth)),
                lambda: "<input type=checkbox checked>",
            ]
        )()

    def mathml(self, depth):
        if depth == 0 or self.odds(0.4):
            return self.element(self.pick(["mi", "mo", "mn", "mtext"]), self.text())
        return self.element(self.pick(MATHML), self.some(self.mathml, depth - 1))

    def block(self, depth):
        if depth <= 0 or self.odds(0.4):
            start = self.pick("p p p p div h1 h2 h3 dt figcaption".split())
            return self.element(start, self.some(self.inline, 2, most=4))
        makers = [self.list, self.table, self.code, self.container, self.container, self.component]
        return self.pick(makers)(depth - 1)

    def content(self, depth):
        return self.block(depth) if self.odds(0.3) else self.some(self.inline, 1, most=2)

    def container(self, depth):
        start = self.pick(["blockquote", "blockquote", "div", "article", "dl", self.pick(TAGS)])
        return self.element(start, self.some(self.block, depth))

    def list(self, depth):
        items = self.some(lambda: self.element("li", self.content(depth)))
        return self.element(self.pick(["ul", "ol", "ol start=9", "ol type=a"]), items)

    def table(self, depth):
        def cell(tag):
            span = self.pick(["", "", "", "", " colspan=2", " rowspan=2"])
            figure = self.pick(["", "$", "1,200", "(3", ")", "%", "2031"])
            return self.element(tag + span, figure if self.odds(0.3) else self.content(depth - 1))

        def row(tag):
            return self.element("tr", self.some(cell, tag))

        caption = self.element("caption", self.text()) if self.odds(0.1) else ""
        rows = row(self.pick(["th", "td"])) + self.some(row, "td")
        return self.element("table", caption + rows)

    def code(self, depth):
        lines = self.some(lambda: self.pick(["\n", "\n  ", ""]) + self.inline(1))
        language = self.pick(["python", "mermaid", self.text()])
        return self.element("pre", self.element(f'code class="language-{language}"', lines))

    def component(self, depth):
        one, other = self.content(depth), self.content(depth)
        tabs = f"<button role=tab>{self.text()}</button><button role=tab>{self.text()}</button>"
        return self.pick(
            [
                f"<div class='admonition warning'><p class=admonition-title>{one}</p>{other}</div>",
                f"<div><div role=tablist>{tabs}</div><div role=tabpanel>{one}</div>"
                f"<div role=tabpanel hidden>{other}</div></div>",
                f"<div class=vp-code-group><div class=tabs>{tabs}</div>"
                f"<div class=blocks><div>{one}</div>{other}</div></div>",
                f"<div class=two-column-summary><div class=table-header>{one}</div>"
                f"<div class=col-last>{other}</div>{one}</div>",
                f"<sup><a href=#fn1>1</a></sup><ol><li id=fn1>{one}<li id=fn2>{other}</ol>",
                f"<x-a><template shadowrootmode=open>{one}<slot></slot></template>{other}</x-a>",
                f"<dl><dt class=sig-object id=term>{one}<dd>{other}</dl>",
                f"<div role=table><div role=row><div role=cell>{one}</div></div></div>{other}",
                f"<p><b>Item 1. {self.text()}</b></p>{one}<hr style=break-after:page>{other}",
                f"<p>{PROSE * 3}{one}<p>{other}{PROSE * 2}",
                f"{one}<hr>{other}",
            ]
        )
