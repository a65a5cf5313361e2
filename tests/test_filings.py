"""The outline that `infer_headings` gives a document laid out for paper."""

from conversion import converted, examples

BREAK = "<hr style='page-break-after:always'>"


def pages(*contents):
    return BREAK.join(contents)


@examples(
    (
        "<p><b>PART I</b><p><b>Item 1. Business</b><p><b>FLEET LIST</b><p><b>Ferries</b>"
        "<p><i>Day boats</i><p>Four.<p><b>Tugs</b><p><b>Item 2. Land</b><p><b>Quays</b>",
        "# PART I\n\n## Item 1. Business\n\n### FLEET LIST\n\n#### Ferries\n\n##### Day boats\n\n"
        "Four.\n\n#### Tugs\n\n## Item 2. Land\n\n### Quays",
    ),
    ("<table><tr><td><b>ITEM 9A(T).</b><td><b>CONTROLS</b></table>", "## ITEM 9A(T). CONTROLS"),
    (
        "<p>Item 1A. Risk Factors<p><i>Fog may stop us.</i><p>Item 2. Land<p><i>We own it.</i>",
        "## Item 1A. Risk Factors\n\n### Fog may stop us.\n\n## Item 2. Land\n\n*We own it.*",
    ),
    (
        "<p><b>CASH FLOWS</b><p><b>Notes to Financial Statements</b><p><b>Note 1 - Tax</b>",
        "## CASH FLOWS\n\n## Notes to Financial Statements\n\n### Note 1 - Tax",
    ),
    (
        "<p><b>Part 2</b><p><b>Item 5 Land</b><p><b>Quays</b>",
        "# Part 2\n\n## Item 5 Land\n\n### Quays",
    ),
    ("<h1>Report</h1><h3>Fleet</h3><p><b>Tugs</b>", "# Report\n\n### Fleet\n\n#### Tugs"),
    ("<h5><a href=#toc>Contents</a></h5><p><b>Tugs</b>", "##### Contents\n\n## Tugs"),
)
def test_levels(html, markdown):
    assert converted(html, infer_headings=True) == markdown


@examples(
    ("<p><b>(Unaudited)</b>", "**(Unaudited)**"),
    ("<p><b>/s/ A. Pilot</b>", "**/s/ A. Pilot**"),
    ("<p><b>1,200</b>", "**1,200**"),
    ("<p>Item 1. Business 3", "Item 1. Business 3"),
    ("<p><b><a href=#i1>Item 1. Business</a></b>", "**[Item 1. Business](#i1)**"),
    ("<p>Item 7 says more.", "Item 7 says more."),
)
def test_what_is_no_heading(html, markdown):
    assert converted(html, infer_headings=True) == markdown


@examples(
    (pages("<p>A.<p>- 1 -", "<p>B.<p>F-2", "<p>C.<p>Page 3 of 3"), "A.\n\nB.\n\nC."),
    (pages("<p>A.<p>Port | 2031 | 1", "<p>B.<p>Port | 2031 | 2"), "A.\n\nB."),
    (pages("<p>Port plc<p>A.", "<p>Port plc<p>B."), "Port plc\n\nA.\n\nB."),
    (pages("<p><img src=a><p>A.", "<p><img src=a><p>B."), "![](a)\n\nA.\n\nB."),
    (pages("<p><img src=a><p>A.", "<p><img src=b><p>B."), "![](a)\n\nA.\n\n![](b)\n\nB."),
    (pages("<p><b>Tax</b><p>A.", "<p><b>Tax (continued)</b><p>B."), "## Tax\n\nA.\n\nB."),
    (pages("<p>A<p>None.", "<p>B<p>None."), "A\n\nNone.\n\nB\n\nNone."),
    ("<p>A.<p>7<hr><p>B.", "A.\n\nB."),
    ("<p>A.<p>7<p>B.<hr><p>C.", "A.\n\n7\n\nB.\n\n---\n\nC."),
)
def test_what_every_page_repeats_goes(html, markdown):
    assert converted(html, infer_headings=True) == markdown


@examples(
    (pages("<p>It rests on<p>7", "<p><a href=#toc>Contents</a><p>fuel."), "It rests on fuel."),
    (pages("<p>In Leith,", "<p>Oban and Wick."), "In Leith, Oban and Wick."),
    (pages("<p>A well-", "<p>known port."), "A well-known port."),
    (pages("<p>It is so.", "<p>iPhone sales rose."), "It is so.\n\niPhone sales rose."),
    (pages("<p>Signed", "<p>The end."), "Signed\n\nThe end."),
)
def test_a_sentence_that_a_page_cuts_is_joined(html, markdown):
    assert converted(html, infer_headings=True) == markdown
