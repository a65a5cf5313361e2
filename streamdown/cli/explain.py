"""A self-contained HTML page that shows every block of a document, and how it was judged."""

from collections.abc import Iterator
from html import escape

from streamdown.article import log, page
from streamdown.article.choose.choice import Choice
from streamdown.article.rank.lexicon import UNIT
from streamdown.article.rank.network import TOP, belief
from streamdown.article.replay import Winners
from streamdown.html import attributes, traits
from streamdown.html.element import Element
from streamdown.pipeline.article import Article

_LONGEST_TEXT = 600
_PLACES = {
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
<p>Type of page: <b>{page_type}</b>. Confidence: <b>{confidence:.0%}</b>.</p>
<p>Each row is a block of the page. <b>Score</b> is the ranker's belief that it is main content.
<b>Names</b> and <b>Words</b> are two of its clues, as log-odds: what the tags, classes and ids
around the block suggest, and what its first words do. <b>Rule</b> says what overruled the score, if
anything did. A picture or a player has no score, and goes by the text around it.</p>
<input type="checkbox" id="kept-only"> <label for="kept-only">Show only what is kept</label>
<table>
<thead><tr><th>Verdict<th>Rule<th class="number">Score<th class="number">Names
<th class="number">Words<th class="number">Links<th>Element<th>Text</thead>
"""


def explain(article: Article) -> Iterator[str]:
    """Yield the report in pieces. Nothing in it can run or load anything."""
    title = escape(article.metadata.title or "an untitled page")
    yield _OPENING.format(title=title, page_type=article.page_type, confidence=article.confidence)
    for verdict in article._verdicts():
        yield from _rows(verdict.winners(True))
    yield "</table>\n"


def _rows(winners: Winners) -> Iterator[str]:
    current = winners.choice.page
    done = 0
    for picture, is_kept in zip(current.pictures, winners.pictures, strict=True):
        yield from (_text_row(winners.choice, i) for i in range(done, picture.place))
        done = picture.place
        element = Element()
        log.read_start(current.log, picture.at, element)
        label = element.get(attributes.ALT) + b" " + element.get(attributes.SRC)
        place = _place(element.tag, current.nodes[picture.node].context)
        yield _row(is_kept, "", [""] * 4, place, label.decode().strip())
    yield from (_text_row(winners.choice, i) for i in range(done, len(current.blocks)))


def _text_row(choice: Choice, i: int) -> str:
    current = choice.page
    block = current.blocks[i]
    figures = [
        f"{int(belief(choice.scores[i])) / TOP:.0%}",
        f"{int(current.nodes[block.node].path_score) / UNIT:+.1f}",
        f"{int(block.word_score) / UNIT:+.1f}",
        f"{int(block.linked) / int(block.size):.0%}",
    ]
    place = _place(current.holder(i).tag, block.context)
    text = current.text(i) or "(a formula)"
    return _row(choice.kept[i], choice.rules.get(i, ""), figures, place, text)


def _place(tag: int, context: int) -> str:
    name = traits.NAMES[tag].decode()
    places = [place for bit, place in _PLACES.items() if context & bit]
    return f"{name} ({', '.join(places)})" if places else name


def _row(is_kept: int, rule: str, figures: list[str], place: str, text: str) -> str:
    outcome = "kept" if is_kept else "dropped"
    shown = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
    numbers = "".join(f'<td class="number">{figure}' for figure in figures)
    cells = f'<td>{outcome}<td>{rule}{numbers}<td>{place}<td dir="auto">{escape(shown)}'
    return f'<tr class="{outcome}">{cells}\n'
