"""What CSS, utility classes and components make of a page."""

import pytest
from conversion import converted, examples

from streamdown import convert


@pytest.mark.parametrize(
    ("style", "is_seen"),
    [
        ("color:red;/* a:0; display:none; */", True),
        ("font:'a;display:none'", True),
        ("font:&quot;a;display:none;&quot;", True),
        ("font:'a\\';display:none;'", True),
        ("background:url(a;display:none;)", True),
        ("--a:{b;display:none;}", True),
        ("a:b\\;display:none", True),
        ("display:nonesuch", True),
        ("display:block!important;display:none", True),
        ("display:none ! IMPORTANT;display:block", False),
        ("/* a */ display : /* b */ none /* c */", False),
        ("background:url('a)b');font:&quot;c&quot;;display:none", False),
        ("max-height:0;overflow:hidden", True),
        ("mso-hide:all", True),
        ("max-height:0px;font-size:1px", False),
    ],
)
def test_declarations_are_split_as_a_browser_splits_them(style, is_seen):
    assert ("seen" in converted(f'<p style="{style}">seen')) == is_seen


@examples(
    ("<div class=flex><a href=a>a</a><b>b</b>c</div>", "[a](a) **b** c"),
    ("<p style=display:grid><span>a<i>b</i></span><span>c</span>", "a*b* c"),
    ("<div class='d-flex flex-column'><span>a</span><span>b</span></div>", "a\n\nb"),
    ("a<span class=d-block>b</span>c", "a\n\nb\n\nc"),
    ("a<span class='block md:inline'>b</span>c", "a b c"),
    ("<div class=row><a class=col href=a>a</a><span class=col>b</span>", "[a](a) b"),
    ("<span class=list-group-item>a</span><span class=list-group-item>b</span>", "a\n\nb"),
    ("<p style=display:-webkit-flex><span>a</span><span>b</span>", "a b"),
    ("<p class=flex>5<sup>2</sup>", "5<sup>2</sup>"),
    ("<pre><span class='token block'>a</span>b", "```\nab\n```"),
)
def test_boxes_do_not_run_together(html, markdown):
    assert converted(html) == markdown


def test_a_style_that_recurs_is_not_taken_for_its_look_alike():
    styles = [f"margin:{n % 700}pt;font-weight:{400 + n % 3 * 200};color:red" for n in range(2100)]
    html = "".join(f"<p style='{style}'>a" for style in styles * 2)
    assert convert(html).split() == ["a", "**a**", "**a**"] * 1400


WIDE = "<span class='hidden md:inline'>{}</span>".format
NARROW = "<span class=md:hidden>{}</span>".format


@examples(
    (WIDE("Sign up now") + NARROW("Sign up"), "Sign up now"),
    (NARROW("Sign up") + " " + WIDE("Sign up now"), "Sign up now"),
    (NARROW("Join") + WIDE("Sign up"), "Join Sign up"),
    (WIDE("a") + " b " + NARROW("a"), "a b a"),
    (WIDE("a") + " " + WIDE("a"), "a a"),
    ("<img class=hidden-xs src=a alt=Map><img class=visible-xs src=b alt=Map>", "![Map](a)"),
    ("<ul><li class=desktop-only>a<li class=mobile-only>a<li>b", "- a\n- b"),
)
def test_one_of_two_twins_is_written(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<a href=a>b<span class=sr-only> (opens in a new tab)</span></a>", "[b](a)"),
    ("<a href=a><span class=sr-only>External link: </span>b</a>", "[b](a)"),
    ("<a href=a><svg></svg><span class=sr-only>New window</span></a>", "[New window](a)"),
    ("<span class=visually-hidden>Price</span>$5", "Price $5"),
    ("<button><i class=material-symbols-outlined>arrow_back</i>Back</button>", "Back"),
    ("<a href=a><i class=material-icons>home</i></a> b", "[home](a) b"),
    ("<a href=a><i class=material-icons>home</i><img src=b></a>", "[![](b)](a)"),
    ("<div class=material-icons-list>All the icons</div>", "All the icons"),
    ("<p style=max-height:0>Sale" + "&#847;&zwnj;&nbsp;" * 9 + "<p>a", "a"),
    ("<span class=preheader style=opacity:0>Sale</span>a", "a"),
    ("<p class=preheader>Sale", "Sale"),
    ("ri<span class=pagenum><a id=p4></a>[Pg iv]</span>ver", "river"),
    ("a <a class=pagenum id=p8>8</a> b", "a b"),
    ("<span class=pagenum>Page 2 of 9</span>", "Page 2 of 9"),
    ("<span class=pagenum><a href=a>2</a></span>", "[2](a)"),
)
def test_text_that_nobody_reads_goes(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<svg><title>Yes</title><path/></svg>", "Yes"),
        ("<div><i class='fa fa-check' title=Yes></i></div>", "Yes"),
        ("<span role=img aria-label=Yes></span>&nbsp;", "Yes"),
        ("<i class=material-icons>check</i>", "check"),
        ("<svg aria-label=Tick></svg> Daily", "Daily"),
        ("Daily <svg aria-label=Tick></svg>", "Daily"),
        ("<span title='Tide table'>TT</span>", "TT"),
    ],
)
def test_an_icon_that_is_all_a_cell_has_gives_its_name(cell, text):
    html = f"<table><tr><th>a<th>b<tr><td>{cell}<td>c</table>"
    assert converted(html).endswith(f"| {text} | c |\n")


@examples(
    (
        "<div role=grid><div role=row><b role=columnheader aria-colspan=2>a</b></div>"
        "<ul role=rowgroup><li role=row><div><a role=gridcell href=b>b</a></div><p role=cell>c",
        "| **a** |  |\n| --- | --- |\n| [b](b) | c |",
    ),
    ("<div role=row><span role=cell>a</span><span role=cell>b</span></div>", "a b"),
    ("<div role=grid><ul><li>a<li>b</ul></div>", "- a\n- b"),
)
def test_aria_tables(html, markdown):
    assert converted(html) == markdown


BOLD = "<style>.b{font-weight:bold}</style>"


@examples(
    (f"{BOLD}<p class='a b'>a <span style=font-weight:400>b</span>", "**a** b"),
    (
        "<style><!-- @import url(a);SPAN.s1, p.s2 {font: italic 9px A} --></style><span class=s1>a",
        "*a*",
    ),
    ("<style>span.b{font-weight:bold}</style><p class=b>a", "a"),
    ("<style>.b{font-weight:700}.n{font-weight:400}</style><p class='n b'>a", "a"),
    (
        "<style>i.b{font-weight:bold}</style>" + "<p class=b>a <i class=b>b</i></p>" * 20,
        "\n\n".join(["a ***b***"] * 20),
    ),
    ("<style>.b{display:none}</style><p class=b>a", "a"),
    (
        "<style>@media print{.a{}.b{font-weight:700}}div .b{font-weight:700}</style><p class=b>a",
        "a",
    ),
    (f"<link rel=stylesheet href=a>{BOLD}<p class=b>a", "a"),
)
def test_class_rules_of_an_export(html, markdown):
    assert converted(html) == markdown


def test_class_rules_reach_a_selection_and_not_the_next_document():
    assert convert(f"{BOLD}<p class=b>a", include="p") == "**a**\n"
    assert [convert(f"{BOLD}a"), convert("<p class=b>a")] == ["a\n", "a\n"]


def component(root, children):
    return f"<x-a><template shadowrootmode=open>{root}</template>{children}</x-a>"


@examples(
    (
        component("<h2><slot name=t>No</slot></h2><slot></slot><p>c", "b<i slot=t>a</i>"),
        "## *a*\n\nb\n\nc",
    ),
    (component("<slot>a</slot>", " "), "a"),
    (component("<a href=x><b><slot></slot></b></a>", "a<i>b</i>c"), "[**a*b*c**](x)"),
    (component("<ul><slot></slot></ul>", "<li>a</li><li>b</li>"), "- a\n- b"),
    (component("(<slot></slot>)", component("{<slot></slot>}", "a")), "({a})"),
    (component("<p>a b</p>", "a b"), "a b"),
    ("<template>a</template>b", "b"),
)
def test_shadow_roots(html, markdown):
    assert converted(html) == markdown


@examples(
    ("5 <font face=Symbol>m</font>m <span style='font:9pt Symbol'>&#xF0B3;</span> 1", "5 μm ≥ 1"),
    ("<span style=\"font-family:'Wingdings 2'\">R</span> a", "☑ a"),
    ("<font face=Wingdings>o<font face=Arial> Yes</font></font>", "☐ Yes"),
    ("<p style=font-family:Symbol>Plain words", "Plain words"),
    ("<p style='font-family:Symbola, Symbol'>a", "a"),
    ("<img class=emoji alt=:tada: src=a> <img alt=🌅 src=b>", ":tada: ![🌅](b)"),
    ("<amp-img src=a alt=b><noscript><img src=a alt=b></noscript></amp-img>", "![b](a)"),
    ("<object data=a.svg>No SVG</object><object data=a.pdf>b</object>", "![](a.svg)b"),
    ("a<img src=b style='width:1px;height:1px'>", "a"),
    ("<img src=a width=600 height=1><img src=b alt=Bar width=90 height=1>", "![Bar](b)"),
)
def test_stand_ins(html, markdown):
    assert converted(html) == markdown
