"""A result: one figure for each tool in each column."""

from typing import NamedTuple

from comparison.tools import OURS

Figures = dict[str, float]


class Table(NamedTuple):
    title: str
    columns: dict[str, Figures]
    # Whether a peer's figure is followed by its ratio to ours.
    ratios: bool = True

    def markdown(self) -> str:
        tools = next(iter(self.columns.values()))
        rows = [
            ["", *self.columns],
            ["---", *["---:"] * len(self.columns)],
            *(
                [tool, *(self._cell(tool, column) for column in self.columns.values())]
                for tool in tools
            ),
        ]
        return f"### {self.title}\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _cell(self, tool: str, column: Figures) -> str:
        figure = rounded(column[tool])
        if tool == OURS or not self.ratios:
            return figure
        return f"{figure} ({rounded(column[tool] / column[OURS])}×)"


def rounded(value: float) -> str:
    """To two digits, or to the whole number if that has more."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"
