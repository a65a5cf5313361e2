from conversion import converted, examples

TEX = "<annotation encoding=application/x-tex>{}</annotation>".format
SCRIPT = "<script type='math/tex'>{}</script>".format


@examples(
    (f"a<math display=block><mi>x</mi>{TEX('x_1')}</math>b", "a\n\n$$x_1$$\n\nb"),
    ("<math alttext='x^2'><mi>x</mi></math>", "$x^2$"),
    ("<script type='math/tex; mode=display'>a % note\n + b</script>", "$$a + b$$"),
    (
        f"<div class=MathJax_Display><span class=MathJax>x2</span></div>\n{SCRIPT('x^2')}",
        "$x^2$",
    ),
    ("<span class=MathJax>x</span> <span class=MathJax>y</span>", "x y"),
    ("<mjx-container><mjx-math>x</mjx-math><math><mi>x</mi></math></mjx-container>", "x"),
    ("<span class=katex><span class=katex-html>x</span></span>", "x"),
    ("<div class=arithmatex>\\[a\\]</div>", "$$a$$"),
    ("<div class=math><h2>Sums</h2>cost $5</div>", "## Sums\n\ncost $5"),
)
def test_a_formula_is_written_once(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<math><msup><mi>x</mi><mn>2</mn></msup></math>", "x<sup>2</sup>"),
    ("<math><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow></mfrac>", "1/(a+b)"),
    ("<math> <munderover> <mo>∑</mo> <mi>i</mi> <mi>n</mi></math>", "∑<sub>i</sub><sup>n</sup>"),
    ("<math><mroot><mi>k</mi><mn>3</mn></mroot></math>", "k<sup>1/3</sup>"),
    ("<math><msqrt><mi>k</mi></msqrt></math>", "√(k)"),
)
def test_mathml_without_tex_keeps_its_meaning(html, markdown):
    assert converted(html) == markdown


@examples(
    (SCRIPT("a<b [c](d) $ `e\\"), "$a< b [c] (d) \\$ ‘e$"),
    (f"b {SCRIPT('a')} for $5", "b $a$ for \\$5"),
    (f"<a href=/x>{SCRIPT('[a')}</a>", "[$\\lbrack a$](/x)"),
)
def test_tex_cannot_break_out(html, markdown):
    assert converted(html) == markdown


@examples(
    (SCRIPT("% <![CDATA[\na & b %]]>"), "$a & b$"),
    ("<mjx-container><mjx-math data-latex='a^2'>a2</mjx-math></mjx-container>", "$a^2$"),
)
def test_tex_is_found_in_wrappers_and_attributes(html, markdown):
    assert converted(html) == markdown


@examples(
    ("a<math display=block><mi>x</mi></math>b", "a\n\nx\n\nb"),
    ("<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>", "1 2"),
    ("<math><mi>f</mi><mfenced><mi>x</mi></mfenced></math>", "f(x)"),
)
def test_mathml_without_tex_does_not_run_together(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        "a <mml:math><mml:semantics><mml:mi>x</mml:mi>"
        "<mml:annotation encoding=application/x-tex>x_1</mml:annotation></mml:math>",
        "a $x_1$",
    ),
    (
        "<m:math display=block><m:msup><m:mi>x</m:mi> <m:mn>2</m:mn></m:msup>"
        "<m:annotation-xml><m:ci>x</m:ci></m:annotation-xml></m:math>b",
        "x<sup>2</sup>\n\nb",
    ),
    ("<m:math alttext=x />a", "a"),
)
def test_mathml_may_have_a_prefix(html, markdown):
    assert converted(html) == markdown
