from conversion import converted, examples


def table(*rows, attributes=""):
    """A table from rows such as "<th>a<th>b"."""
    return f"<table{attributes}>{''.join('<tr>' + row for row in rows)}</table>"


HEAD = "<th>a<th>b"
TOP = "| a | b |\n| --- | --- |\n"


@examples(
    (table("<td>a"), "| a |\n| --- |"),
    (table(HEAD, "<td>1", "<td><td>2"), TOP + "| 1 |  |\n|  | 2 |"),
    (table(HEAD, "<td>1<td>2<td>3"), "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |"),
    (table(HEAD, "<th>c<th>d", "<td>1<td>2"), TOP + "| c | d |\n| 1 | 2 |"),
    (table(HEAD, "<td rowspan=0>1<td>2", "<td>3"), TOP + "| 1 | 2 |\n|  | 3 |"),
    (table("<th rowspan=9>a<th>b<tbody>", "<td>1<td>2"), TOP + "| 1 | 2 |"),
    (table("<th align=right>a<th style='text-align:center'>b"), "| a | b |\n| ---: | :---: |"),
    (table(HEAD, "<td>1<td>2</tr>lost"), "lost\n\n" + TOP + "| 1 | 2 |"),
    (table(HEAD, "<tr style='font-weight:bold'><td>1<td>2"), TOP + "| **1** | **2** |"),
    ("<ul><li>" + table(HEAD), "- | a | b |\n  | --- | --- |"),
)
def test_cells_stay_in_line(html, markdown):
    assert converted(html) == markdown


@examples(
    (table(HEAD, "<td><h3>1</h3><td><ol><li>x<li>y</ol>"), TOP + "| 1 | 1. x<br>2. y |"),
    (table(HEAD, "<td><li><b><a href=/x>1</a></b><td>2"), TOP + "| - **[1](/x)** | 2 |"),
    (table(HEAD, "<td><input type=checkbox checked><td>2"), TOP + "| [x] | 2 |"),
    (table(HEAD, "<td class=line-number>1<td>2"), TOP + "| 1 | 2 |"),
    (table(HEAD, "<td>1<td><pre>x|\n y</pre>"), TOP + "| 1 | `x\\|`<br>`\xa0y` |"),
    (table(HEAD, "<td>1<td>" + table("<td>w<td>x", "<td>y")), TOP + "| 1 | w x<br>y |"),
    (table("<td><h3>a</h3><td>b", "<td>1<td>2"), TOP + "| 1 | 2 |"),
    (table(HEAD, "<td><img src=x|y alt='|'><td>2"), TOP + "| ![\\|](x\\|y) | 2 |"),
)
def test_anything_fits_in_a_cell(html, markdown):
    assert converted(html) == markdown


@examples(
    (table("<td><ul><li>a</ul><td><h1>b</h1>c"), "- a\n\n# b\n\nc"),
    (table("<td>a<td>b", attributes=" role=presentation"), "a\n\nb"),
    (table("<td>" + table("<td>a<td>b") + table("<td>c")), "a b\n\nc"),
    (table("<th>" + table("<th>a") + "<th>b"), "a\n\nb"),
    (table("<td>a<td>b", "<td>c<td>" + "word " * 300), "a\n\nb\n\nc\n\n" + "word " * 299 + "word"),
    (table("<td><td>&nbsp;"), ""),
)
def test_layout_dissolves(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        table(
            "<td><td colspan=3>2031",
            "<td>Loss<td><p>$&nbsp;<td><p>(4<td><p>)",
            "<td><td><td><td>",
            "<td>Rate<td><td>7.5<td>%",
        ),
        "|  | 2031 |\n| --- | --- |\n| Loss | $(4) |\n| Rate | 7.5% |",
    ),
    (table(HEAD, "<td>5<td>%"), TOP + "| 5 | % |"),
    (table("<td>•<td><p>a") + table("<td>•<td>b"), "- a\n- b"),
    (table("<td><td><p>(1)<td><p>Restated."), "(1) Restated."),
)
def test_spacer_grids_read_as_they_look(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        "<table><tr><td>No boats will sail on Sunday next.</table>",
        "No boats will sail on Sunday next.",
    ),
    ("<table><tr><td>Item 1A.<td>Risks</table>", "Item 1A. Risks"),
    ("<table><tr><td>(1)<td>a<tr><td>(2)<td>b</table>", "(1) a\n\n(2) b"),
    ("<table><tr><td><math display=block alttext=x></math><td>(1)</table>", "$$x$$\n\n(1)"),
    (
        "<table><tr><td>a<td><h1>b</h1><p>c<p>d<tr><td colspan=2>e</table>",
        "a\n\n# b\n\nc\n\nd\n\ne",
    ),
)
def test_a_table_that_only_places_text_dissolves(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        "<table><tr><td>a<td>$<td>1<tr><td>b<td>2<td></table>",
        "| a | $1 |\n| --- | --- |\n| b | 2 |",
    ),
    (
        "<table><tr><td>a<td>(1<td>)<tr><td>b<td>2<td>bps</table>",
        "| a | (1) |  |\n| --- | --- | --- |\n| b | 2 | bps |",
    ),
)
def test_a_sign_joins_its_number_in_a_column_that_it_shares(html, markdown):
    assert converted(html) == markdown
