import re

import pytest
from conversion import converted, examples

from streamdown import convert, extract

TEX = "<annotation encoding=application/x-tex>{}</annotation>".format
SCRIPT = "<script type='math/tex'>{}</script>".format
MATHJAX = "<script src=/js/MathJax.js></script>"


def mathml(short):
    """`(frac 1 x)` is an `mfrac` of a number and a name. Attributes follow commas: `(i,a=b x)`."""
    html, names = "", []
    for token in re.findall(r"\([a-z][^ )]*|\)|`[^`]*`|[^ )]+", short):
        if token == ")":
            html += f"</m{names.pop()}>"
        elif token[0] == "(":
            names.append(token[1:].split(",")[0])
            html += f"<m{token[1:].replace(',', ' ')}>"
        elif names and names[-1] in ("i", "o", "text"):
            html += token.strip("`")
        else:
            kind = "mn" if token[0].isdigit() else "mi" if token.isalpha() else "mo"
            html += f"<{kind}>{token.strip('`')}</{kind}>\n"
    return f"<math>{html}</math>"


@examples(
    (f"a<math display=block><mi>x</mi>{TEX('x_1')}</math>b", "a\n\n$$x_1$$\n\nb"),
    ("<script type='math/tex; mode=display'>a % note\n + b</script>", "$$a + b$$"),
    (
        f"<div class=MathJax_Display><span class=MathJax>x2</span></div>\n{SCRIPT('x^2')}",
        "$x^2$",
    ),
    ("<span class=MathJax>x</span> <span class=MathJax>y</span>", "x y"),
    (
        "<mjx-container><svg><g><text>?</text><g data-latex=x^2><g data-latex=x></g></g></g></svg>",
        "$x^2$",
    ),
    ("<mjx-container><mjx-math>x</mjx-math><math><mi>x</mi></math></mjx-container>", "$x$"),
    ("<span class=katex><span class=katex-html>x</span></span>", "x"),
    ("<div class=arithmatex>\\[a\\]</div>", "$$a$$"),
    ("<div class=math><h2>Sums</h2>cost $5</div>", "## Sums\n\ncost $5"),
)
def test_a_formula_is_written_once(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize(
    ("short", "tex"),
    [
        ("(sup x 2) (subsup y i 3) (sup (sup e x) 2)", "x^{2}y_{i}^{3}{e^{x}}^{2}"),
        ("(sup f ′) (sup (row `(` a + b `)`) 2)", "f'(a+b)^{2}"),
        ("(frac 1 (row α b)) (root k 3) (sqrt a − b)", r"\frac{1}{\alpha b}\sqrt[3]{k}\sqrt{a-b}"),
        ("(underover ∑ i n) (under lim x) (under ∫ D)", r"\sum_{i}^{n}\lim_{x}\int\limits_{D}"),
        ("(over x ^) (over (row a b) ¯) (over = ?)", r"\hat{x}\overline{ab}\overset{?}{=}"),
        ("(under (under x ⏟) n) (over → f)", r"\underbrace{x}_{n}\xrightarrow{f}"),
        ("sin \u2061 x tr \u2061 A Re", r"\sin x\operatorname{tr}A\mathrm{Re}"),
        ("(i,mathvariant=bold v) ℝ 𝜶", r"\mathbf{v}\mathbb{R}\boldsymbol{\alpha}"),
        ("a (space,width=1em) (text `if 5% é`) (phantom z)", r"a\quad\text{if 5}\%\text{ é}"),
        ("a ≤ { ≢ x\u0302 速度", r"a\leq\{\not\equiv\hat{x}\text{速度}"),
        ("f `(` (frac a b) `)` [ 0 `)`", r"f\left(\frac{a}{b}\right)[0)"),
        ("(fenced a b) (fenced,open=[,close=] c)", "(a,b)[c]"),
        ("(fenced (frac,linethickness=0 n k))", r"\binom{n}{k}"),
        (
            "A = [ (table (tr (td 1) (td 2)) (tr (td 3) (td 4))) ]",
            r"A=\begin{bmatrix}1&2\\ 3&4\end{bmatrix}",
        ),
        ("{ (table (tr (td 1) (td x)))", r"\begin{cases}1&x\end{cases}"),
        (
            "(table (tr (td,columnalign=right a) (td,columnalign=left = b)))",
            r"\begin{aligned}a&=b\end{aligned}",
        ),
        ("(multiscripts C a b (prescripts) 6 14)", "{}_{6}^{14}C_{a}^{b}"),
        ("(enclose,notation=box x) (action a b)", r"\boxed{x}a"),
        ("(frac a) (sup a b c)", r"\frac{a}{}abc"),
    ],
)
def test_mathml_becomes_tex(short, tex):
    assert converted(mathml(short), step=5) == f"${tex}$\n"


@examples(
    ("<math><apply><plus/><ci>a</ci><apply><sin/><cn>1</cn></apply></apply>", r"$a+\sin(1)$"),
    ("<math><a:/><mi>a</mi><mo>&thinsp;&thinsp;</mo><mi>b</mi></math>", r"$a\,\,b$"),
    ("<math><mn>10&thinsp;000,5</mn></math>", r"$10\,000{,}5$"),
    (r"<math>\frac12</math>", r"$\frac12$"),
    ("<math><mtext>a <b>b</b></mtext></math>", r"$\text{a }\text{b}$"),
)
def test_mathml_may_be_unusual(html, markdown):
    assert converted(html) == markdown


def test_mathml_past_its_budget_is_a_series_of_formulas():
    unit, count = f"<mi>x</mi><mtext>{'速' * 999}</mtext>", 30
    html = f"<math><mfrac><mrow>{unit * count}</mrow><mi>y</mi></mfrac>{TEX('x')}</math>"
    markdown = converted(html, step=4099)
    assert markdown.count("\\frac{") > 1
    assert markdown.count("x") - markdown.count("\\text") == count
    assert markdown.count("速") == 999 * count
    assert markdown.endswith("}{y}$\n")


@examples(
    ("<math alttext='x^2'><mi>y</mi></math>", "$x^2$"),
    ("<math alttext='\\sin x'><mi>y</mi></math>", "$\\sin x$"),
    ("<math alttext='Alternative text not available'><mi>y</mi></math>", "$y$"),
    (f"<math alttext='x^2'><semantics><mi>y</mi>{TEX('z')}</semantics></math>", "$z$"),
    ("<math alttext='x sub i'><mi>y</mi></math>", "$y$"),
    ("<math alttext='x^(2)'><mi>y</mi></math>", "$y$"),
    ("<math alttext='x squared'></math>", "x squared"),
)
def test_alttext_is_used_only_if_it_is_tex(html, markdown):
    assert converted(html) == markdown


def test_an_attribute_past_the_budget_is_no_formula():
    assert convert(f"<math alttext='{'x^2' * 30_000}'><mi>y</mi></math>") == "$y$\n"


@examples(
    (SCRIPT("a<b [c](d) $ `e\\"), "$a< b [c] (d) \\$ ‘e$"),
    (f"b {SCRIPT('a')} for $5", "b $a$ for \\$5"),
    (f"<a href=/x>{SCRIPT('[a')}</a>", "[$\\lbrack a$](/x)"),
)
def test_tex_cannot_break_out(html, markdown):
    assert converted(html) == markdown


@examples(
    (SCRIPT("% <![CDATA[\na & b %]]>"), "$a & b$"),
    ("<span class=ql-formula data-value='e^x'></span>", "$e^x$"),
    ("<span class='math display'>\\frac12</span>", "$$\\frac12$$"),
    ("<span class='math inline'><em>x</em><sup>2</sup></span>", "*x*<sup>2</sup>"),
    ("<span data-formula='=A1+A2'>5</span> <span data-math=true></span>", "5"),
    ("<div class=katex-display>x^2</div>", "$$x^2$$"),
    ("<div class=stemblock><div>\\[a+b\\]</div></div>", "$$a+b$$"),
    ("<p data-formula='x^2'>Squares are large.", "Squares are large."),
)
def test_tex_is_found_in_wrappers_and_attributes(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<img class=math alt='a + b' src=a.png>", "$a + b$"),
    ("<img alt='\\[ x_1 \\]' src=a.png>", "$$x_1$$"),
    ("<img src='//latex.codecogs.com/svg.latex?\\dpi{99}a&space;+%20b'>", "$a + b$"),
    ("<img alt=[formula] src='/equation?tex=a+%2B+b&amp;s=1'>", "$a + b$"),
    ("<img alt='\\frac{a}{b}' src=a.png>", "$\\frac{a}{b}$"),
    ("<img class=math alt='A maths class' src=a.png>", "![A maths class](a.png)"),
    ("<img alt='$5 off' src=a.png?tex=1>", "![\\$5 off](a.png?tex=1)"),
)
def test_a_picture_of_a_formula_gives_its_tex(html, markdown):
    assert converted(html) == markdown


@examples(
    (r"so $\alpha$, $n$th and \(y\)", "so $\\alpha$, $n$th and $y$"),
    (r"a $$x^2$$ b \[E = mc\]", "a\n\n$$x^2$$\n\nb\n\n$$E = mc$$"),
    (r"$\text{if $x$}$", r"$\text{if \$x\$}$"),
    (r"of \(n + 1\) and \(f(x)\)", "of $n + 1$ and $f(x)$"),
    (r"$5 for $x_i$", r"\$5 for $x_i$"),
    (r"\begin{align}a\\<br>b\end{align}", r"$$\begin{align}a\\ b\end{align}$$"),
    ("<p style=white-space:pre-wrap>$$\n\\pi\n$$", "$$\\pi$$"),
    ("<b><p>$x^2$</b>", "**$x^2$**"),
    (MATHJAX + r"$a$, $ b + c $, \(AB\)", "$a$, $b + c$, $AB$"),
    ("<link rel=stylesheet href=/katex.min.css>$a$", "$a$"),
)
def test_tex_in_running_text_is_maths(html, markdown):
    assert converted(html) == markdown


PRICES = [
    "From $5 to $9, or $$ for two.",
    "$5-$9, $.50/$.90, US$5 or US$9",
    "5$ or 6$, and $5 or 6$",
    "$ 5 - $ 9",
    "$$ - $$$, $-$$, $$ and $$",
    "$HOME/$USER and $PATH",
    "$(a),$(b) ${c}/${d}",
    "$$5<br>and $$6",
    r"<code>$\pi$</code><pre>\(a^2\)</pre>",
    r"$\pi<i>a</i>$",
]


@pytest.mark.parametrize("html", PRICES)
def test_prices_variables_and_code_are_not(html):
    assert converted(MATHJAX + html, math="brackets") == converted(html, math="text")
    assert convert(html, output="text").count("$") == html.count("$")


@pytest.mark.parametrize(
    "text",
    [
        "$a$",
        r"\(a\|b\) \[\w\] \(2020-21\) file\(s\) item \(y\), \(ii\), \(y/n\), \(A-Z\)",
        r"C$\Users\x$",
        r"\begin{document}",
    ],
)
def test_without_a_typesetter_tex_must_be_plain(text):
    assert converted(text, output="text") == text + "\n"


def test_the_article_has_the_tex_of_a_drawn_formula():
    html = "<p>The area is <mjx-container><svg><g><g data-latex=x^2></g></g></svg></mjx-container>."
    assert extract(html).markdown == convert(html) == "The area is $x^2$.\n"


@pytest.mark.parametrize("tag", ["body", "article", "p"])
def test_a_typesetters_class_makes_no_formula_of_a_page(tag):
    assert converted(f"<{tag} class=katex>a <math><mi>x</mi></math> b") == "a $x$ b\n"


def test_long_text_is_searched_whole():
    markdown = converted("<p>" + f"$ {'é' * 50} \\(x^2\\) " * 400, step=4099, math="text")
    assert markdown.count("x^2") == markdown.count("$") == 400
    assert "(" not in markdown


@examples(
    (
        "a <mml:math><mml:semantics><mml:mi>x</mml:mi>"
        "<mml:annotation encoding=application/x-tex>x_1</mml:annotation></mml:math>",
        "a $x_1$",
    ),
    (
        "<m:math display=block><m:msubsup><m:mi>x</m:mi><m:none/> <m:mn>2</m:mn></m:msubsup>"
        "<m:annotation-xml><m:ci>x</m:ci></m:annotation-xml></m:math>b",
        "$$x^{2}$$\n\nb",
    ),
    ("<m:math alttext=x />a", "a"),
)
def test_mathml_may_have_a_prefix(html, markdown):
    assert converted(html) == markdown
