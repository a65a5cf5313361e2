"""Draws a table as an SVG bar chart: a group of bars for each column, all on one scale."""

from html import escape

from comparison.table import Table, rounded
from comparison.tools import OURS

WIDTH = 640
MARGIN = 16
BAR_START = 150
LONGEST_BAR = 430
ROW = 20


def bar_chart(table: Table) -> str:
    largest = max(max(column.values()) for column in table.columns.values())
    y = MARGIN + ROW // 2
    shapes = [_text(MARGIN, y, table.title, ' font-size="15" font-weight="bold"')]
    for heading, column in table.columns.items():
        y += ROW * 3 // 2
        shapes.append(_text(MARGIN, y, heading, ' font-weight="bold"'))
        for tool, value in column.items():
            y += ROW
            length = max(1, round(LONGEST_BAR * value / largest))
            colour = "#0b6bcb" if tool == OURS else "#aab2bb"
            shapes += [
                _text(BAR_START - 8, y, tool, ' text-anchor="end"'),
                f'<rect x="{BAR_START}" y="{y - 12}" width="{length}" height="15" '
                f'fill="{colour}"/>',
                _text(BAR_START + length + 6, y, rounded(value)),
            ]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + MARGIN}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328" role="img">',
        f"<title>{escape(table.title)}</title>",
        # A background of its own keeps the text readable on a dark page.
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        *shapes,
        "</svg>\n",
    ]
    return "\n".join(lines)


def _text(x: int, y: int, content: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}"{attributes}>{escape(content)}</text>'
