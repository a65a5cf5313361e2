"""Callouts, tabs, terms and signatures, in the markup of the usual generators."""

from conversion import converted, examples

from streamdown import convert

WARNING = "> [!WARNING]\n> Hot."
TITLED = "> [!WARNING]\n> **Mind**\n>\n> Hot."


@examples(
    ("<div class='admonition warning'><p class=admonition-title>Warning<p>Hot.</div>", WARNING),
    ("<details class=warning><summary>Mind</summary><p>Hot.</details>", TITLED),
    (
        "<div class='theme-admonition theme-admonition-warning alert alert--warning'>"
        "<div class=admonitionHeading_x><span><svg></svg></span>warning</div><div><p>Hot.",
        WARNING,
    ),
    (
        "<aside class='starlight-aside starlight-aside--tip'>"
        "<p class=starlight-aside__title>Try<p>a",
        "> [!TIP]\n> **Try**\n>\n> a",
    ),
    (
        "<div class='markdown-alert markdown-alert-warning'><p class=markdown-alert-title>Warning"
        "<p>Hot.",
        WARNING,
    ),
    ("<div class=warning><h3 class=title>Mind</h3><p>Hot.</div>", TITLED),
    (
        "<div class=warning><table><tr><td rowspan=2><img alt=[Warning] src=w.png><th>Mind"
        "<tr><td><p>Hot.</table></div>",
        TITLED,
    ),
    (
        "<div class=admonitionblock><table><tr><td class=icon><div class=title>Warning</div>"
        "<td class=content>Hot.</table></div>",
        WARNING,
    ),
    (
        "<div class='admonitionblock warning'><table><tr>"
        "<td><i class=fa title=Warning></i><td>Hot.",
        WARNING,
    ),
    ("<div class=admonitionblock><table><tr><td><img alt=Warning src=w.png><td>Hot.", WARNING),
    (
        "<div class='confluence-information-macro confluence-information-macro-warning'>"
        "<p class=title>Mind</p><span class=aui-icon></span><div><p>Hot.",
        TITLED,
    ),
    ("<div class=WARNING><p>Warning<p>Hot.</div>", WARNING),
    ("<div class='alert is-warning'><p class=alert-title><span></span> Mind<p>Hot.", TITLED),
    ("<div class=alert><p class=alert-title>Tip<p>a", "> [!TIP]\n> **Tip**\n>\n> a"),
    ("<div class=ak-editor-panel data-panel-type=warning><div><p>Hot.", WARNING),
    ("<div class=callout data-callout=warning><div class=callout-title>Mind</div>Hot.", TITLED),
    ("<div class='warning custom-block'><p class=custom-block-title>Mind<p>Hot.", TITLED),
    ("<aside class=warning>Hot.</aside>", WARNING),
    ("<div class=note><b>Note:</b> a</div>", "> [!NOTE]\n> **Note:** a"),
    ("<div class='admonition tip'><pre>a</pre></div>b", "> [!TIP]\n>\n> ```\n> a\n> ```\n\nb"),
    (
        "<div class='admonition tip'><div class='admonition warning'>Hot.</div>a</div>",
        "> [!TIP]\n>\n> > [!WARNING]\n> > Hot.\n>\n> a",
    ),
)
def test_callouts(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<div class=note><h2>Monday</h2><p>Rain.</div>", "## Monday\n\nRain."),
    ("<div class='alert alert-info'>We use cookies.</div>", "We use cookies."),
    ("<aside class=quote><div class=title>Al:</div><blockquote>a", "Al:\n\n> a"),
    ("<div class=warning>Warning</div>a", "Warning\n\na"),
    ("<div class=note><table><tr><th>a<th>b<tr><td>c<td>d", "| a | b |\n| --- | --- |\n| c | d |"),
    ("<div class='admonition note'> </div>a", "a"),
)
def test_a_name_alone_makes_no_callout(html, markdown):
    assert converted(html) == markdown


def test_a_callout_in_a_cell_keeps_the_title_that_names_its_kind():
    html = "<table><tr><th>a<tr><td><div class='admonition tip'><p class=title>Tip<p>b"
    assert "**Tip**<br>b" in converted(html)


TWO = "**A**\n\n1\n\n**B**\n\n2"
LIST = "<div role=tablist><button role=tab id=a>A</button><button role=tab id=b>B</button></div>"
PANELS = "<div role=tabpanel>1</div><div role=tabpanel hidden>2</div>"


@examples(
    (LIST + PANELS, TWO),
    (f"<div><div>{LIST}</div></div><div>{PANELS}</div>", TWO),
    ((LIST + PANELS) * 20, "\n\n".join([TWO] * 20)),
    (
        "<ul class=nav-tabs><li><a href=#b>B</a><li><a href=#a>A</a></ul>"
        "<div class=tab-pane id=a>1</div><div class=tab-pane id=b>2</div>",
        TWO,
    ),
    (
        "<input type=radio><label class=sd-tab-label>A</label><div>1</div>"
        "<input type=radio><label class=sd-tab-label>B</label><div>2</div>",
        TWO,
    ),
    ("<div class=tabbed-set><label>A</label><div>1</div><label>B</label><div>2</div>", TWO),
    (
        f"{LIST}<div role=tabpanel>{LIST}{PANELS}</div><div role=tabpanel>3</div>",
        f"**A**\n\n{TWO}\n\n**B**\n\n3",
    ),
    (
        "<div role=tablist><b role=tab>Go</b></div>"
        "<div role=tabpanel class=code-tab><pre lang=go>a",
        "**Go**\n\n```go\na\n```",
    ),
    (
        "<div class=vp-code-group><div class=tabs><input type=radio><label>npm</label>"
        "<input type=radio><label>yarn</label></div><div class=blocks>"
        "<div class='language-sh active'><button class=copy></button><span class=lang>sh</span>"
        "<pre>a</pre></div><div class=language-sh><span class=lang>sh</span><pre>b</pre></div>",
        "**npm**\n\n```sh\na\n```\n\n**yarn**\n\n```sh\nb\n```",
    ),
)
def test_each_label_comes_before_its_panel(html, markdown):
    assert converted(html) == markdown


@examples(
    (f"{LIST}<p>c", "A B\n\nc"),
    (f"{LIST}<div role=tabpanel>1</div>&#32;\xa0c", "**A**\n\n1\n\nB\n\nc"),
    (f"{LIST}<div role=tabpanel aria-labelledby=b>2</div><h2>c", "**B**\n\n2\n\nA\n\n## c"),
    ("<div role=tablist><a role=tab href=/a>A</a></div><div role=tabpanel>1", "[A](/a)\n\n1"),
    ("<div role=tablist><h3 role=tab>A</h3><div role=tabpanel>1</div></div>", "### A\n\n1"),
)
def test_no_label_is_lost_for_want_of_a_panel(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<dl><dt>a<dt><code>b</code><dd>c", "**a**\n\n**`b`**\n\nc"),
    ("<dl><dt><h3>a</h3><dd>b", "### a\n\nb"),
    ("<dl class=toc><dt><a href=a>a</a>", "[a](a)"),
    (
        "<dl><dt class='sig sig-object'><em>def</em> f(<a href=#t>T</a>)"
        "<a href=s><span class=viewcode-link>[source]</span></a><a class=headerlink href=#f>¶</a>"
        "<dd>a",
        "`def f(T)` [\\[source\\]](s)\n\na",
    ),
    ("<dl class=function><dt><code>f</code>(<em>*a</em>)<dd><dl><dt>b", "`f(*a)`\n\n**b**"),
    ("<div class=member-signature>void <a href=s>f</a>()</div>a", "`void f()`\n\na"),
)
def test_terms_are_bold_and_signatures_are_code(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<ul class=member-list><li><h3>a</h3><ul><li>b</ul><li><h3>c", "### a\n\n- b\n\n### c"),
    ("<h2>a<a class=headerlink href=#a>&#xf0c1;</a></h2>", "## a"),
    ("<div class='highlight hl-julia'><pre>a", "```julia\na\n```"),
)
def test_what_a_style_sheet_explains(html, markdown):
    assert converted(html) == markdown


def test_a_grid_whose_cells_have_no_rows_is_a_table():
    html = (
        "<div class='summary-table two-column-summary'>"
        "<div class='table-header col-first'>Field</div><div class='table-header col-last'>Is</div>"
        "<div class=col-first>a</div><div class=col-last><div class=block>b</div></div>"
        "<div class=col-first>c</div><div class=col-last>d</div></div>e"
    )
    assert converted(html) == "| Field | Is |\n| --- | --- |\n| a | b |\n| c | d |\n\ne\n"


def test_tables_and_code_keep_their_ids():
    html = "<table id=t><tr><th>a<th>b<tr><td>c<td>d</table><pre id=p>e <b id=s>f</b></pre>"
    markdown = convert(html, anchors=True)
    assert [name for name in "tps" if f'id="{name}"' in markdown] == ["t", "p", "s"]


def test_a_signature_keeps_its_links_where_anchors_are_kept():
    html = "<dl><dt class=sig-object><em>def</em> f(<a href=t>T</a>)<dd>a"
    assert converted(html, anchors=True) == "`def f(`[`T`](t)`)`\n\na\n"
