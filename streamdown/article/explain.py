"""A self-contained HTML page that shows every block of a document, and how it was judged."""

# Not compiled: it is a template.

from collections.abc import Iterator
from html import escape

from streamdown.article import page
from streamdown.article.excerpt import block_text
from streamdown.article.lexicon import UNIT
from streamdown.article.ranker import Verdict
from streamdown.article.scales import belief
from streamdown.html import traits
from streamdown.pipeline.article import Article

_LONGEST_TEXT = 600
_PLACES = {
    page.HIDDEN: "hidden",
    page.COMMENTS: "comments",
    page.NAV: "nav",
    page.HEADER: "header",
    page.FOOTER: "footer",
    page.ASIDE: "aside",
    page.FORM: "form",
    page.FIGURE: "figure",
    page.NOSCRIPT: "noscript",
}
_OPENING = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Main content of {title}</title>
<style>
:root {{ color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }}
body {{ max-width: 72rem; margin: 2rem auto; padding: 0 1rem }}
h1 {{ font-size: 1.4rem; overflow-wrap: anywhere }}
table {{ border-collapse: collapse; width: 100%; margin-top: 1rem }}
th {{ position: sticky; top: 0; background: Canvas; text-align: left }}
th, td {{ padding: .3rem .6rem; border-bottom: 1px solid #8884; vertical-align: top }}
td {{ white-space: nowrap }}
td:last-child {{ white-space: normal; overflow-wrap: anywhere; width: 60%; min-width: 14rem }}
.number {{ text-align: right; font-variant-numeric: tabular-nums }}
.kept {{ background: #2a52 }}
.kept td:first-child {{ font-weight: 600; box-shadow: inset 4px 0 #2a5 }}
.dropped {{ color: color-mix(in srgb, CanvasText 65%, Canvas) }}
#kept-only:checked ~ table .dropped {{ display: none }}
</style>
<h1>Main content of {title}</h1>
<p>Each row is a block of the page. <b>Score</b> is the ranker's belief that it is main content.
<b>Names</b> and <b>Words</b> are two of its clues, as log-odds: what the tags, classes and ids
around the block suggest, and what its first words do. A low score can still be kept, to complete a
list or as a headline or caption, and a high one dropped, as a repeat or a comment.</p>
<input type="checkbox" id="kept-only"> <label for="kept-only">Show only what is kept</label>
<table>
<thead><tr><th>Verdict<th class="number">Score<th class="number">Names<th class="number">Words
<th class="number">Links<th>Element<th>Text</thead>
"""


def explain(article: Article) -> Iterator[str]:
    """Yield the report in pieces. Nothing in it can run or load anything."""
    yield _OPENING.format(title=escape(article.metadata.title or "an untitled page"))
    for verdict in article._verdicts():
        kept = verdict.winners(True).kept
        for i in range(len(kept)):
            yield _row(verdict, i, "kept" if kept[i] else "dropped")
    yield "</table>\n"


def _row(verdict: Verdict, i: int, outcome: str) -> str:
    sheet = verdict.page
    block = sheet.blocks[i]
    figures = [
        f"{int(belief(verdict.scores[i])) / page.FULL:.0%}",
        f"{int(sheet.nodes[block.node].path_score) / UNIT:+.1f}",
        f"{int(block.word_score) / UNIT:+.1f}",
        f"{int(block.linked) / int(block.size):.0%}",
    ]
    tag = traits.NAMES[sheet.holder(i).tag].decode()
    places = [name for bit, name in _PLACES.items() if sheet.context(i) & bit]
    element = f"{tag} ({', '.join(places)})" if places else tag
    text = block_text(sheet, block)
    shown = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
    numbers = "".join(f'<td class="number">{figure}' for figure in figures)
    return (
        f'<tr class="{outcome}"><td>{outcome}{numbers}<td>{element}<td dir="auto">{escape(shown)}\n'
    )
