"""Paragraphs, emphasis, escaping, and what is visible."""

import pytest
from conversion import RENDERERS, assert_inert, converted, examples

from streamdown import sections


@examples(
    ("", ""),
    ("<p> a \n b </p>\n<div>c</div>d", "a b\n\nc\n\nd"),
    ("<h1>a</h1><h6>b<br>c</h6><h2> </h2>", "# a\n\n###### b c"),
    ("<h2><div>a</div><div>b</div></h2>", "## a b"),
    ("a<br>b<br><br>c<br>", "a\\\nb\n\nc"),
    ("<p>&nbsp;</p><p>\u200b</p><p>a&nbsp;b&nbsp;</p>", "a\xa0b"),
    ("a<hr>b", "a\n\n---\n\nb"),
    ("<blockquote>a<blockquote>b</blockquote>c</blockquote>", "> a\n>\n> > b\n>\n> c"),
    ("<blockquote>a</blockquote><blockquote>b</blockquote>", "> a\n\n> b"),
    ("<details><summary>a</summary>b</details>", "a\n\nb"),
    ("<button>Yes</button><button>No</button>", "Yes No"),
    ("a<span style='display:block'>b</span>c", "a\n\nb\n\nc"),
    ("<div style='white-space: pre-wrap'>a\nb\n\nc</div>", "a\\\nb\n\nc"),
    ("a\x1b[0m\x0bb", "a [0m b"),
)
def test_blocks(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<b>a <i>b</i> c</b>", "**a *b* c**"),
    ("<i><b>a</b> b</i>", "***a** b*"),
    ("<b><b>a</b></b><b></b>", "**a**"),
    ("un<b>believ</b>able", "un**believ**able"),
    ("<b>a</b><i>b</i>", "**a***b*"),
    ("<b>a&nbsp;</b>b", "**a**\xa0b"),
    ("<b>a:</b> b <b>c:</b>d", "**a:** b <strong>c:</strong>d"),
    ("<b><p>a</b>b</p>", "**a**b"),
    ("<p><b>a<p>b", "**a**\n\n**b**"),
    ("<s>a</s> <del>b</del>", "~~a~~ ~~b~~"),
    ("<kbd>Ctrl</kbd>+<kbd>C</kbd> <mark>a</mark>", "<kbd>Ctrl</kbd>+<kbd>C</kbd> <mark>a</mark>"),
    ("<q>a <q>b</q></q>", "“a ‘b’”"),
    ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", "漢(kan)"),
    ("<b>a <span style='font-weight: 400'>b</span> c</b>", "**a** b **c**"),
    ("<p style='font: italic bold 10pt Times'>a", "***a***"),
    ("a<span style='vertical-align:super'>1</span>", "a<sup>1</sup>"),
    ("a<span style='position:relative;top:-3.5pt'>(1)</span>", "a<sup>(1)</sup>"),
    ("<h2><span style='font-weight:700'>a</span></h2>", "## a"),
)
def test_emphasis(html, markdown):
    assert converted(html) == markdown


@examples(
    ("2 * 3 * 4 and snake_case_name", "2 * 3 * 4 and snake_case_name"),
    ("AT&amp;T, a &lt; b, a[0], C#, ~5, $5, C:\\dir!", "AT&T, a < b, a[0], C#, ~5, $5, C:\\dir!"),
    ("Terms* apply", "Terms* apply"),
    ("[1] Smith", "[1] Smith"),
    ("<p>Ratio<p>:<p>3<br>:", "Ratio\n\n:\n\n3\\\n:"),
    ("<p>1.5 litres<p>-4 degrees", "1.5 litres\n\n-4 degrees"),
)
def test_harmless_punctuation_is_left_alone(html, markdown):
    assert converted(html) == markdown


@examples(
    ("*a* _b_ ~c~", "\\*a\\* \\_b\\_ \\~c\\~"),
    ("$5 or $6", "\\$5 or \\$6"),
    ("&lt;b&gt; &amp;amp; &lt;1@b.c&gt;", "&lt;b> &amp;amp; &lt;1@b.c>"),
    ("#hashtag", "\\#hashtag"),
    ("[a](b) [^1]", "[a\\](b) \\[^1]"),
    ("[a]: /b", "\\[a]: /b"),
    ("Look!<a href=/a>b</a>", "Look\\![b](/a)"),
    ("<h2>1. Issue #</h2>", "## 1. Issue \\#"),
    ("<ul><li>[x] a<li>--", "- \\[x] a\n- \\--"),
    ("a | b<br>--- | ---", "a | b\\\n\\--- | ---"),
    ("<blockquote>[!NOTE]", "> \\[!NOTE]"),
    ("a\\<br>b", "a\\\\\\\nb"),
)
def test_syntax_is_escaped(html, markdown):
    assert converted(html) == markdown


@examples(
    ("a<dialog>b</dialog><dialog open>c</dialog>", "a\n\nc"),
    ("<body hidden><main style='display:none'>a", "a"),
    ("<p hidden=until-found>a", "a"),
    ("<p hidden style='display:block'>a", "a"),
    ("<p style='visibility:hidden'>a", "a"),
    ("<div class=faq-answer style='display:none'>a", "a"),
    ("<div class=accordion><h3>a</h3><div hidden>b</div></div><div hidden>c</div>", "### a\n\nb"),
    ("<noscript><iframe src=/t hidden/></noscript><p>a", "a"),
    ("<noscript><div hidden></noscript><p>a", "a"),
)
def test_what_is_visible(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<span>(a)</span><span style='padding-left:14pt'>b</span>", "(a) b"),
    ("<span style='display:inline-block;width:18pt'>(a)</span>b", "(a) b"),
    ("<span style='display:inline-block'>a</span>b", "ab"),
    ("<span role=cell>a</span><span role=cell>b</span>", "a b"),
    ("in <div style='display:inline'>2031</div>, a", "in 2031, a"),
)
def test_words_are_as_far_apart_as_their_style_sets_them(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<div role=heading aria-level=3>a</div>b", "### a\n\nb"),
    ("<span role=heading>a</span><p role=heading aria-level=9>b", "## a\n\n###### b"),
    ("<a role=heading aria-level=1 href=/x>a</a>", "# [a](/x)"),
    ("<h3><span role=heading aria-level=1>a</span> b</h3>", "### a b"),
    ("<div role=heading aria-level=1><h3>a</h3></div>", "### a"),
    ("<div role=heading>" + "a" * 200, "a" * 200),
    ("<ul><li role=heading>a<li>b", "- a\n- b"),
)
def test_a_role_makes_a_heading(html, markdown):
    assert converted(html) == markdown


@examples(
    ("a<noscript> &lt;div>&lt;img src=t.gif> &lt;/div></noscript>b", "a b"),
    ("a <noscript>&lt;b>Hello&lt;/b></noscript>", "a &lt;b>Hello&lt;/b>"),
    ("a <noscript>Use &lt;b></noscript>", "a Use &lt;b>"),
    ("a <noscript><code>&lt;b></code></noscript>", "a `<b>`"),
)
def test_tags_that_were_escaped_in_noscript_are_not_text(html, markdown):
    assert converted(html) == markdown


@examples(
    ("See https://a.test/x?y=1&amp;z=_2 now.", "See https://a.test/x?y=1&z=_2 now."),
    ("https://a.test/__init__.py", "https&#58;//a.test/\\_\\_init__.py"),
    ("https://a.test/&lt;b>", "https&#58;//a.test/&lt;b>"),
    ("<b>https://a.test</b>*", "**https&#58;//a.test**\\*"),
    ("https://a.test/(<sub>b)</sub>", "https&#58;//a.test/(<sub>b)</sub>"),
    ("www.a.test/*b*", "www\\.a.test/\\*b\\*"),
    ("https://a.test/x<br>y", "https://a.test/x \\\ny"),
    ("<a href=https://a.test/_b_>https://a.test/_b_</a>", "<https://a.test/_b_>"),
    ("<a href=mailto:a@b.test>a@b.test</a>", "<a@b.test>"),
)
def test_addresses_are_as_plain_as_autolinking_allows(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize("text", ["a|", "<code>|</code>", "<a href=|>a</a>"])
def test_an_underlined_heading_with_a_pipe_is_no_table(text):
    markdown = converted(f"<h2>{text}</h2>b", heading_style="setext")
    assert all(render(markdown).startswith("<h2>") for render in RENDERERS.values())


NOTE = "a<sup><a href=#fn1>1</a></sup><p id=fn1>"


@examples(
    ("<hr>layout: other<hr>", "___\n\nlayout: other\n\n---"),
    ("&#xFEFF;# a", "\\# a"),
    (NOTE + "Ibid.", "a[^1]\n\n[^1]: Ibid. &#32;"),
    (NOTE + "Smith (1999)", "a[^1]\n\n[^1]: Smith (1999) &#32;"),
    (NOTE + "Smith (1999) says so", "a[^1]\n\n[^1]: Smith (1999) says so"),
    ("<h2>a {onclick=b} <i>c</i></h2>", "## a {onclick=b\\} *c*"),
    ("<ul><li><pre>a &lt; b</pre>", "- ```\n  a < b\n  ```"),
    ("<ul><li><pre>&lt;img src=a>\nb &lt;p></pre>", "- ```\n  <img src=a>\n  b <p>\n  ```"),
    ("<img src=a alt='http://b.test/]'>", "![http&#58;//b.test/\\]](a)"),
    ("<pre class=language-a@b>c</pre>", '<pre><code class="language-a@b">c</code></pre>'),
    ("<ul><li><pre>&lt;p onclick=a></pre>", "- <pre><code>&lt;p onclick=a></code></pre>"),
    ("[<a href=a](b) title=](c)>d</a>", '[[d](a]\\(b\\) "]\\(c)")'),
    ("hello<a href=/a>https://b/<code>]&lt;x></code></a>", "hello[https&#58;//b/`]<x>`](/a)"),
    ("hello <a href=/a>https://b.test/(c</a>", "hello [https&#58;//b.test/(c](/a)"),
    ("hello <a href=/(a_)>https://b.test/c</a>", "hello [https://b.test/c](/(a_))"),
    ("hello <img src=a alt=http://b.test/(c>", "hello ![http&#58;//b.test/(c](a)"),
    ("<a href=?a&#b title=&#>c</a>", '[c](?a&amp;#b "&amp;#")'),
    ("<code>&amp;#38; &amp;#n;</code>", "`&#38; &`<em></em>`#n;`"),
    ("<ul><li><pre>a&amp;#</pre>", "- <pre><code>a&amp;#</code></pre>"),
    ("<script type=math/tex>a&#</script>", "$a& #$"),
    (
        "<ul><li>a<table><th>b<th>c</table><li>d {onclick=e}",
        "- a\n\n  | b | c |\n  | --- | --- |\n\n- d {onclick=e}",
    ),
    ("<i>[a] : b</i>", "*[a] &#58; b*"),
    ("<i>a</i> [b]: c [d] : e", "*a* [b]: c [d] : e"),
    ("&lt;&lt;@b>{c}", "&lt;&lt;@b>{c}"),
    ("<li><input type=checkbox>a [x]", "- [ ] a [x\\]"),
    (
        "<blockquote>a<sup><a href=#fn1>1</a></sup><div id=fn1><p>b c<p>d",
        "> a[^1]\n>\n> [^1]: b c\n>     \n>     d",
    ),
    ("&amp;#35 &amp;#", "&amp;#35 &amp;#"),
    ("itâ\x80\x99s <code>a\x9bb</code>", "itâ&#128;&#153;s `a b`"),
)
def test_what_only_some_renderers_or_a_terminal_would_obey(html, markdown):
    assert converted(html) == markdown
    assert_inert(markdown)


def test_the_headings_and_the_anchor_of_a_section_have_no_controls():
    (piece,) = sections("<h1 id='a\x9b'>b\x1bc</h1>d")
    assert (piece.headings, piece.anchor) == (("b c",), None)
