import re

import pytest
from conversion import converted, examples
from hypothesis import given
from hypothesis import strategies as st

from streamdown import convert


def table(*rows, attributes=""):
    """A table from rows such as "<th>a<th>b"."""
    return f"<table{attributes}>{''.join('<tr>' + row for row in rows)}</table>"


HEAD = "<th>a<th>b"
TOP = "| a | b |\n| --- | --- |\n"


@examples(
    (table("<td>a"), "| a |\n| --- |"),
    (table(HEAD, "<td>1", "<td><td>2"), TOP + "| 1 |  |\n|  | 2 |"),
    (table(HEAD, "<td>1<td>2<td>3"), "| a | b |  |\n| --- | --- | --- |\n| 1 | 2 | 3 |"),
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
    (table("<td>1.<td>a", "<td colspan=2>b", "<td>1.2<td>c"), "1\\. a\n\nb\n\n1.2 c"),
    ("<table><tr><td><math display=block><mi>x</math><td>(1)</table>", "$$x$$\n\n(1)"),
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
        "| a | (1) |\n| --- | --- |\n| b | 2 bps |",
    ),
)
def test_a_sign_joins_its_number_in_a_column_that_it_shares(html, markdown):
    assert converted(html) == markdown


def grid(header, *rows):
    """The Markdown of rows such as "a|b"."""
    lines = [header, "|".join(["---"] * len(header.split("|"))), *rows]
    return "\n".join("| " + " | ".join(line.split("|")) + " |" for line in lines)


@examples(
    (table(HEAD, "<th>c<th>d", "<td>1<td>2"), grid("a c|b d", "1|2")),
    (
        table("<th rowspan=2>Port<th colspan=2>Neap", "<th>High<th>Low", "<td>A<td>4<td>2"),
        grid("Port|Neap High|Neap Low", "A|4|2"),
    ),
    (
        table("<td><td colspan=2>Half<br>year", "<td><td>2031<td>2030", "<td>Dues<td>1<td>2"),
        grid("|Half year 2031|Half year 2030", "Dues|1|2"),
    ),
    (
        table("<td><td>Number of", "<td><td>shares", "<td>Sold:", "<td>May<td>1"),
        grid("|Number of shares", "Sold:|", "May|1"),
    ),
    (
        table("<td>Net<td colspan=2>Q1", "<td>Port<td>2031<td>2030", "<td>A<td>1<td>2"),
        grid("Net Port|Q1 2031|Q1 2030", "A|1|2"),
    ),
    (
        table("<td><td colspan=2>Age", "<td><td>10<td>20", "<td>A<td>1<td>2"),
        grid("|Age 10|Age 20", "A|1|2"),
    ),
    (
        table("<th colspan=4>Tides", HEAD * 2, "<td>1<td>2<td>3<td>4"),
        "Tides\n\n" + grid("a|b|a|b", "1|2|3|4"),
    ),
    (
        table("<td colspan=3>Dues of the northern harbours", "<td>a<td>b<td>c", "<td>d<td>1<td>2"),
        "Dues of the northern harbours\n\n" + grid("a|b|c", "d|1|2"),
    ),
)
def test_stacked_header_rows_become_one(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        table("<td><td>A<td>B", "<td>Built<td>1999<td>2004", "<td>Crew<td>4<td>5"),
        grid("|A|B", "Built|1999|2004", "Crew|4|5"),
    ),
    (table("<td>a<td colspan=2>b", "<td>c<td>d<td>e"), grid("a|b|", "c|d|e")),
    (table(HEAD, "<th colspan=2>North", "<td>1<td>2"), grid("a|b", "North|", "1|2")),
    (table(*[HEAD] * 9), grid(*["a|b"] * 9)),
)
def test_data_stays_out_of_the_header(html, markdown):
    assert converted(html) == markdown


@examples(
    (table("<th>a<td>1", "<th>b<td>2"), grid("|", "a|1", "b|2")),
    (table("<td><b>a</b><td>1", "<td><b>b</b><td>2"), grid("|", "**a**|1", "**b**|2")),
    (table("<td>Port:<td>Oban", "<td>Built:<td>1880"), grid("|", "Port:|Oban", "Built:|1880")),
    (table("<td><th>a", "<th>b<td>2"), grid("|a", "b|2")),
)
def test_headers_down_the_side_leave_the_header_row_empty(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        table("<td><td colspan=2>Change", "<td>a<td>7<td>%", "<td>b<td>(2<td>) pts"),
        grid("|Change", "a|7%", "b|(2) pts"),
    ),
    (
        table("<td><td colspan=2>Life", "<td>a<td>7<td>years", "<td>b<td>$<td>nil"),
        grid("|Life", "a|7 years", "b|$nil"),
    ),
    (table("<th>Size<th>Unit", "<td>7<td>pt"), grid("Size|Unit", "7|pt")),
)
def test_a_unit_joins_its_number_unless_it_has_a_header(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize(
    "indent",
    ["<td><td>", "<td colspan=2>&nbsp; &nbsp;", "<td colspan=2><p style='margin-left:1em'>"],
)
def test_an_indented_row_stays_indented(indent):
    html = table("<td colspan=2><td>2031", "<td colspan=2>Costs<td>9", f"{indent}Fuel<td>4")
    assert converted(html) == grid("|2031", "Costs|9", "\xa0\xa0Fuel|4") + "\n"


CELLS = ["<td>a", "<td>1", "<td>", "<td>$", "<td>&nbsp;b", "<td>2031", "<td><b>c", "<th>d", "<tr>"]


@given(st.lists(st.sampled_from([*CELLS, "<tr>", "<tbody>", "<tfoot>"]), max_size=9).map("".join))
def test_without_spans_there_is_nothing_to_fill(cells):
    """Filling also takes the long way through tables that are plain."""
    html = table(HEAD, cells)
    assert convert(html) == convert(html, tables="filled")


def test_the_ids_of_rows_and_empty_cells_go_to_the_next_text():
    html = "<table><tr><th>a<th>b<tr id=r><td id=c><td> 2<tr id=s></table>"
    assert re.findall(r'id="(.)"|2', converted(html, anchors=True)) == ["r", "c", "", "s"]


def test_a_long_table_loses_its_spacers_throughout():
    rows = [f"<td>Loan<td><td>$<td>({n}<td>)<td>" for n in range(1200)]
    expected = grid("|2031", *(f"Loan|$({n})" for n in range(1200)))
    assert convert(table("<td><td><td colspan=3>2031<td>", *rows)) == expected + "\n"


def test_a_late_value_in_a_spacer_column_gets_a_column():
    rows = ["<td>a<td><td>" + "b" * 1000] * 300
    assert convert(table(*rows, "<td>c<td>d<td>e")).endswith("| c | d | e |\n")
