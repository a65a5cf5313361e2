"""The effect of each option of the Markdown stage, and the refusal of bad ones."""

import pytest
from conversion import converted

from streamdown import ConfigError, Limits, convert

IMAGES = "<img src=a.png alt=a> <img src='data:image/png;base64,AA' alt=b>"
FORMULA = "<script type=math/tex>a*b*</script>"


@pytest.mark.parametrize(
    ("options", "html", "markdown"),
    [
        ({"heading_style": "setext"}, "<h1>- ab</h1><h3>c</h3>", "\\- ab\n=====\n\n### c"),
        ({"bullet": "+"}, "<ul><li>a</ul><ul><li>b", "+ a\n\n- b"),
        ({"emphasis": "_"}, "<b>a</b> b<i>c</i>", "__a__ b*c*"),
        ({"fence": "~~~"}, "<pre>a", "~~~\na\n~~~"),
        ({"link_style": "text"}, "<a href=/a>[b]</a>", "[b]"),
        (
            {"link_style": "reference"},
            "<a href=/a>b</a> [1] <a href=/a><img src=/c title=d></a>",
            '[b][1] \\[1\\] [![][2]][1]\n\n[1]: /a\n[2]: /c "d"',
        ),
        (
            {"link_style": "reference", "label_prefix": "p2-"},
            "<a href=/a>b</a><sup><a href=#fn1>1</a></sup><p id=fn1>c d",
            "[b][p2-1][^p2-1]\n\n[^p2-1]: c d\n\n[p2-1]: /a",
        ),
        (
            {"wrap": 8},
            "<li>a b c - d 1. e <code>f g h i</code>",
            "- a b\n  c -\n  d 1. e\n  `f g h i`",
        ),
        ({"wrap": 4}, "<h1>a b c d</h1>港口 港口", "# a b c d\n\n港口\n港口"),
        ({"math": "github"}, FORMULA, "$`a*b*`$"),
        (
            {"math": "github"},
            "<script type='math/tex; mode=display'>\\{</script>",
            "```math\n\\{\n```",
        ),
        (
            {"output": "html"},
            "<h1 onclick=a>b &lt;</h1><ol start=2><li><a href='/c?d&e' rel=f>g</a></ol><pre>h",
            '<h1>b &lt;</h1>\n<ol start="2">\n<li><a href="/c?d&amp;e">g</a></li>\n</ol>\n'
            "<pre><code>h</code></pre>",
        ),
        ({"output": "text"}, "1,200<sup>2</sup> 1<sup>st</sup> H<sub>2</sub>O", "1,200^2 1st H2O"),
        (
            {"tables": "html"},
            "<table><tr><th colspan=2>a<tr><td>b<td><input type=checkbox checked></table>",
            '<table>\n<thead>\n<tr><th colspan="2">a</th></tr>\n</thead>\n'
            "<tbody>\n<tr><td>b</td><td>[x]</td></tr>\n</tbody>\n</table>",
        ),
        ({"anchors": True}, "<h2 id='a b'>c</h2>", '## <a id="a%20b"></a>c'),
        ({"images": "linked"}, IMAGES, "![a](a.png) b"),
        ({"images": "alt"}, IMAGES, "a b"),
        ({"images": "none"}, IMAGES, ""),
        ({"math": "brackets"}, FORMULA, "\\(a*b*\\)"),
        ({"math": "text"}, FORMULA, "a\\*b\\*"),
        ({"infer_headings": True}, "<p><b>a <i>b</i></b><p><b>c</b> d", "## a *b*\n\n**c** d"),
        (
            {"infer_headings": True},
            "<b>a<ul><li>b</ul>" + "c" * 200,
            f"## a\n\n- **b**\n\n**{'c' * 200}**",
        ),
        ({"keep_hidden": True}, "<p hidden>a<script>b</script>", "a"),
        ({"whitespace_mode": "strict"}, "<p> a  b\n    # c </p>", "a  b\n\\# c"),
        (
            {"output": "text"},
            "<h1>*a*</h1><ul><li><a href=/x>b</a><li>c</ul><pre> d\n\ne</pre><table><td>f<td>g",
            "*a*\n\nb\nc\n\n d\n\ne\n\nf\tg",
        ),
        ({"base_url": "https://x.org/a/b"}, "<a href=c>d</a>", "[d](https://x.org/a/c)"),
        ({"base_url": "https://x.org/a"}, "<base href=b/><img src=/c>", "![](https://x.org/c)"),
        ({"escape": False}, "<p>1. *a* &lt;b&gt;", "1. *a* <b>"),
        ({"escape": False}, "<li><pre>&lt;p>", "- ```\n  <p>\n  ```"),
        ({"escape_misc": True}, "a & b-c <code>-</code>", "a \\& b\\-c `-`"),
        ({"escape_asterisks": True}, "2 * 3", "2 \\* 3"),
        ({"escape_underscores": True}, "a_b", "a\\_b"),
        ({"escape_ascii": True}, "1. a, b!", "1\\. a\\, b\\!"),
        ({"rewrite_url": str.upper}, "<a href=/a>b</a><img src=c>", "[b](/A)![](C)"),
        ({"rewrite_url": lambda url: None}, "<a href=/a>b</a>", "[b](/a)"),
        ({"rewrite_url": lambda url: ""}, "<a href=/a>b</a>", "b"),
        ({"rewrite_url": lambda url: "javascript:a"}, "<a href=/a>b</a>", "b"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_effect(options, html, markdown):
    assert converted(html, **options) == markdown + "\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bulet": "-"}, "did you mean 'bullet'"),
        ({"bullet": "x"}, "one of '-'"),
        ({"bullet": ["-"]}, "one of '-'"),
        ({"label_prefix": "a]"}, "ASCII letters"),
        ({"wrap": 0}, "positive"),
        ({"escape": 1}, "True or False"),
        ({"encoding": "nonsense"}, "text encoding"),
        ({"base_url": "//[x"}, "a URL"),
        ({"rules": {"p": 1}}, "selector: function"),
        ({"limits": None}, "a Limits"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ConfigError, match=message):
        convert("", **options)


@pytest.mark.parametrize("value", [-1, 1.5, float("nan"), True, "1"])
def test_bad_limits_are_named(value):
    with pytest.raises(ConfigError, match="max_depth"):
        Limits(max_depth=value)
