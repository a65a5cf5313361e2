"""Holds the promises against generated pages, under every option, output and format.

    python tests/fuzz.py --seed 1 --count 100000

Each input depends only on its number, so `--seed N --count 1` repeats input N. The digest in the
last line covers every result, and must be the same compiled and interpreted.
"""

import argparse
import gzip
import hashlib
import random
import re
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from itertools import pairwise
from pathlib import Path

from conversion import (
    CONTROLS,
    RENDERERS,
    assert_clean,
    assert_inert,
    characters,
    meaning,
    rendered,
    said,
)
from grammar import Grammar
from selectolax.lexbor import LexborHTMLParser

import streamdown
from streamdown import InternalError, StreamdownError

# The decoder gathers the first KiB, so only what comes later is really cut.
PADDING = " " * 1024
# The renderers written in Python take quadratic time on some long texts.
LONGEST_FOR_ALL = 4000
# Footnotes, callouts, tasks, controls and numbers that no list can have, which HTML says otherwise.
UNLIKE = re.compile(r"\[\^|doc-footnote|\[![A-Z]+\]|\[[ x]\]|&#1[2-5]\d;|[-*+] -?\d+\\\.")
NOT_PROSE = (
    "audio datalist embed head iframe math mjx-container noembed noframes object rp script select "
    "style svg template title video".split()
)
# What may give other signs, or TeX, in place of an element's text.
REDRAWS = re.compile("font-family|data-latex|katex|MathJax|MJX|mwe-math")
TEX_COMMENT = re.compile(r"%[^<\n]*")  # Only plain text keeps one.
WORD = re.compile(r"W\d+x")


def outcome(function, *arguments, **options):
    """The result, or the class of the error, which must be one that blames the input."""
    try:
        return function(*arguments, **options)
    except InternalError:
        raise
    except StreamdownError as error:
        return type(error)


def cut(data, chance):
    step = chance.choice([1, 2, 7, 64]) * (1 + len(data) // 4000)
    cuts = [0, *range(min(len(PADDING), len(data)), len(data), step), len(data)]
    return [data[start:end] for start, end in pairwise(cuts)]


def streamed(chunks, **options):
    return "".join(streamdown.stream(iter(chunks), **options))


def assert_safe(output, options, chance):
    assert not CONTROLS.search(output), output
    kind = options.get("output", "markdown")
    if options.get("front_matter"):
        output = re.sub(r"(?s)\A---\n.*?\n?---\n", "", output)
    if kind == "html":
        assert_clean(output)
    elif kind == "markdown" and options.get("escape", True):
        others = [chance.choice(list(RENDERERS))] if len(output) < LONGEST_FOR_ALL else []
        assert_inert(output, {"github", *others})


def check_whole(html, options, chance):
    data = (PADDING + html).encode(chance.choice(["utf-8"] * 8 + ["utf-16", "gb18030"]))
    source = chance.choice([data, PADDING + html])
    # `convert` reuses the stages that earlier inputs went through, and `stream` does not.
    whole = outcome(streamdown.convert, source, **options)
    in_chunks = outcome(streamed, cut(source, chance), **options)
    # Only what `convert` gathers counts against `max_memory`.
    assert in_chunks == whole or ("limits" in options and whole is streamdown.LimitError)
    if isinstance(whole, str):
        assert_safe(whole, options, chance)
    return whole


def check_outputs_agree(html, options, chance):
    """Each output has the words of the plain text, and wrapping changes nothing that is seen."""
    for name in ("limits", "rules", "front_matter", "escape", "output"):
        options.pop(name, None)
    width = options.pop("wrap", chance.randint(1, 60))
    text = outcome(streamdown.convert, html, output="text", **options)
    markdown = outcome(streamdown.convert, html, **options)
    clean = outcome(streamdown.convert, html, output="html", **options)
    wrapped = outcome(streamdown.convert, html, wrap=width, **options)
    if all(isinstance(each, str) for each in (text, markdown, clean, wrapped)):
        # A tag may part a word, a font of symbols redraw it, and an anchor change what is one.
        words = set(WORD.findall(text)) & set(WORD.findall(TEX_COMMENT.sub("", html)))
        for output in (markdown, clean) if "font-family" not in html else ():
            assert words <= set(WORD.findall(output)), (text, output)
        assert meaning(rendered(wrapped)) == meaning(rendered(markdown)), (width, markdown, wrapped)
    return text, markdown, clean, wrapped


def check_rendering(html, options, chance):
    """Rendered, the Markdown has the characters of the clean HTML, in the same styles."""
    for name in ("limits", "rules", "front_matter", "escape", "output"):
        options.pop(name, None)
    options |= {"math": "text", "tables": "html"}
    markdown = outcome(streamdown.convert, html, **options)
    clean = outcome(streamdown.convert, html, output="html", **options)
    if isinstance(markdown, str) and isinstance(clean, str) and not UNLIKE.search(markdown):
        assert said(rendered(markdown)) == said(clean), (markdown, clean)
        name = chance.choice(["github", "markdown-it"])
        if len(markdown) < LONGEST_FOR_ALL:
            assert characters(RENDERERS[name](markdown)) == characters(clean), (name, markdown)
    return markdown


def check_sections(html, options, chance):
    most = chance.choice([8, 30, 80, 200, 2000]) + len(html) // 500
    options |= {
        "max_chars": most,
        "min_chars": chance.choice([0, 0, most // 2]),
        "overlap": chance.choice([0, 0, most // 3]),
    }
    options.pop("front_matter", None)

    def pieces_of(source):
        return list(streamdown.sections(source, **options))

    pieces = outcome(pieces_of, PADDING + html)
    assert outcome(pieces_of, iter(cut(PADDING + html, chance))) == pieces
    for piece in pieces[:40] if isinstance(pieces, list) else ():
        assert len(piece.markdown) <= most, piece
        assert not CONTROLS.search("".join([*piece.headings, piece.anchor or ""])), piece
        assert_safe(piece.markdown, options, chance)
    return pieces


def words_of(html, **options):
    return set(WORD.findall(str(outcome(streamdown.convert, html, output="text", **options))))


def texts_in(node):
    for child in node.iter(include_text=True):
        if child.tag == "-text":
            yield child.text()
        elif child.tag not in NOT_PROSE:
            yield from texts_in(child)


def check_nothing_is_lost(html, options, chance):
    """The text has each word that another parser finds in the page."""
    text = outcome(streamdown.convert, html, output="text", keep_hidden=True)
    if isinstance(text, str) and not REDRAWS.search(html):
        words = WORD.findall(" ".join(texts_in(LexborHTMLParser(html).root)))
        assert set(words) <= set(WORD.findall(text)), (words, text)
    return text


def check_article(html, options, chance):
    def parts_of(source):
        with streamdown.extract(source, **options) as article:
            assert "".join(article.chunks()) == article.markdown
            assert 0 <= article.confidence <= 1
            pieces = list(article.sections(300))
            return article.markdown, article.html, article.text, article.metadata, pieces

    parts = outcome(parts_of, PADDING + html)
    assert outcome(parts_of, iter(cut(PADDING + html, chance))) == parts
    if isinstance(parts, tuple):
        assert_safe(parts[0], options, chance)
        assert_clean(parts[1])
        assert not CONTROLS.search(f"{parts[2]}{parts[3].title}{parts[3].description}"), parts
        if not options.get("keep_hidden"):
            hidden = words_of(html, keep_hidden=True) - words_of(html)
            assert hidden.isdisjoint(WORD.findall(parts[2])), (hidden, parts[2])
    return parts, outcome(streamdown.is_readerable, html)


def check_events(html, options, chance):
    def tags_of(source):
        events = streamdown.events(source, **options)
        return [event for event in events if not isinstance(event, streamdown.Text)]

    events = outcome(tags_of, PADDING + html)
    assert outcome(tags_of, iter(cut(PADDING + html, chance))) == events
    opened = []
    for event in events if isinstance(events, list) else ():
        if isinstance(event, streamdown.Start):
            opened.append(event.tag)
        else:
            assert opened.pop() == event.tag
    assert not opened
    return events


def damaged(data, chance):
    """Often as it is; or else cut short, or with a few bytes changed."""
    data = bytearray(data)
    while data and chance.random() < 0.4:
        place = chance.randrange(len(data))
        end = chance.choice([place + 1, place + 1, len(data)])
        data[place:end] = chance.randbytes(chance.choice([0, 1, 1]))
    return bytes(data)


def as_mail(html, chance):
    message = EmailMessage()
    message["From"], message["Subject"] = "desk@a.test", "Tides"
    message.set_content(html, cte=chance.choice(["base64", "quoted-printable"]))
    if chance.random() < 0.8:
        message.add_alternative(html, subtype="html", cte="base64")
        message.set_boundary("B")
    return message.as_bytes()


def check_saved_file(html, options, chance):
    from test_saved_files import book, from_blink

    ending, data = chance.choice(
        [
            ("html.gz", gzip.compress(html.encode(), mtime=0)),
            ("eml", as_mail(html, chance)),
            ("mhtml", from_blink(html)),
            ("epub", book({"a": html, "b": html})),
        ]
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"page.{ending}")
        path.write_bytes(damaged(data, chance))
        output = outcome(streamdown.convert, path, **options)
    if isinstance(output, str):
        assert_safe(output, options, chance)


def check_batch(html, options, chance):
    from batches import ARCHIVES, failures

    from streamdown.batch import convert_all

    ending = chance.choice(list(ARCHIVES))
    data = damaged(ARCHIVES[ending]({"a.html": html, "b.html": "<p>b"}), chance)
    options |= {"format": chance.choice(["md", "jsonl", "parquet"]), "main": chance.random() < 0.3}
    options["sections"] = options["format"] != "md" and chance.random() < 0.3
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as executor:
        path, out = Path(folder, f"pages.{ending}"), Path(folder, "out")
        path.write_bytes(data)
        outcome(convert_all, path, out, executor=executor, jobs=1, **options)
        failed = failures(out) if (out / "failures.jsonl").exists() else []
        assert "InternalError" not in str(failed), failed


# Each with its share of the inputs. Those that write files are slow.
CHECKS = {
    check_whole: 350,
    check_nothing_is_lost: 50,
    check_rendering: 100,
    check_outputs_agree: 150,
    check_sections: 150,
    check_article: 140,
    check_events: 25,
    check_saved_file: 30,
    check_batch: 5,
}


def run(number):
    """Try one input, and return its result."""
    chance = random.Random(number)
    grammar = Grammar(chance)
    html, options = grammar.page(), grammar.options()
    (check,) = chance.choices(list(CHECKS), list(CHECKS.values()))
    try:
        return check(html, dict(options), chance)
    except Exception as error:
        error.add_note(f"input {number}, {check.__name__}: {options}\n{html!r}")
        raise


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first input")
    parser.add_argument("--count", type=int, default=10_000)
    arguments = parser.parse_args()
    digest, failed = hashlib.sha256(), 0
    for number in range(arguments.seed, arguments.seed + arguments.count):
        try:
            digest.update(ascii(run(number)).encode())
        except Exception:
            failed += 1
            print(*(line[:3000] for line in traceback.format_exc().split("\n")), sep="\n")
    print(f"{arguments.count} inputs, {failed} failed, digest {digest.hexdigest()[:16]}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
