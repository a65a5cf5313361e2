"""Nasty documents at two sizes: time must grow as a line, and memory not at all.

python bench/hostile.py [SHAPE...]
"""

import resource
import subprocess
import sys
import time

import streamdown

MIB = 2**20
BIG = "x" * 50_000
# name: (opening, repeated unit). `@` becomes a counter.
SHAPES = {
    "brackets": ("<p>[", "[a]["),
    "line-starts": ("<p>", "-<br>[<br>1<br>"),
    "mail-like": ("<p>", "&lt;a.b"),
    "emphasis-chain": ("<p>", "a<b>.</b>b<i>.<s>c</s></i>"),
    "code-spans": ("<p>", "<code>`</code><b><code>a</code></b>"),
    "wide-spaces": ("<p>a", "&nbsp; \u200b"),
    "fences": ("<pre>", "`" * 300 + "\n" + "~" * 300 + "\n"),
    "nested-layout": ("<table><tr><td>" * 100, "<table><tr><td>a</table>"),
    "nested-data": ("<table><tr><th>a<tr><td>" * 100, "<p>a<input type=checkbox>"),
    "growing-rows": ("<table><tr>", "<td>a"),
    "empty-rows": ("<table>", "<tr></tr><tbody>"),
    "rowspans": ("<table><tr>" + "<td rowspan=0>" * 900, "<tr><td>a"),
    "signs": ("", "<table><tr><td>$<td>1<td><td>%</table>"),
    "strays": ("<table><tr><th>a", "<tr><td>b</tr>c"),
    "countdowns": ("<ol reversed><li>" * 100, "<li>a"),
    "footnotes": ("", "<sup><a href=#fn@>@</a></sup><p id=fn@>a</p>"),
    "missing-notes": ("<p>", "<sup><a href=#fn@" + "é" * 90 + ">@</a></sup>"),
    "hidden-notes": ("<sup><a href=#fn>1</a></sup><div hidden>", "<p id=fn@><b>a</b></p>"),
    "notes-in-cells": ("<table><tr><th>a", "<tr><td><sup><a href=#fn@>@</a></sup><p id=fn@>a"),
    "flat-lists": ("<ol>", "<li aria-level=99 data-list=bullet>a<li data-list=ordered>b"),
    "labels": ("<div class=code><div role=heading>" * 50, "<p class=code-lang>c</p><pre>a</pre>"),
    "toolbars": ("<pre>", "<button>" + "copy " * 400 + "x</button>"),
    "escaped-tags": ("", "<noscript>" + "&lt;a> " * 300 + "&lt;</noscript>"),
    "references": ("<ul>", "<li><a href=/@>a</a>"),
    "formulas": ("<p>", "<span class=MathJax>a</span><script type=math/tex>%\\$</script>"),
    "open-formula": ("<math><annotation encoding=application/x-tex>", "a%b "),
    "almost-tex": ("", "<span class=math>\\begin{" + "\\end{a" * 2000 + "</span>"),
    "tex-comments": ("", "<script type=math/tex>" + "%" * 20_000 + "</script>"),
    "holds": ("<div class=gutter><span class=math><div class=copy>" * 50, "1"),
    "retired": ("<div>" * 400, "<b><p>a</b></p>"),
    "big-style": (f"<p><b style='{BIG}' class='{BIG}'>", "<p>a"),
    "big-dead-link": (f"<a href='javascript:{BIG}'><table><tr>", "<td><a href=/b>c</a>d"),
    "big-language": (f"<div class='language-a {BIG}'>", "<pre>a</pre>"),
    "dot-base": ("<base href=//x.org/" + "a/" * 1000 + ">", "<a href=../b>c</a>"),
    "images": ("", "<img src='data:image/png;base64,AA'><noscript><img srcset=a,b></noscript>"),
    "word-lists": ("", "<p style='mso-list:l0 level9'><span style=mso-list:Ignore>1.</span>a"),
    "angles-in-values": ("", "<a title='" + ">" * 3000 + "'>a</a>"),
    "references-cut": ("", "&CounterClockwiseContourIntegra"),
    "script-escapes": ("<script>", "<!--<script>-"),
}
EVERY_OPTION = {
    "article": True,
    "front_matter": True,
    "infer_headings": True,
    "link_style": "reference",
    "whitespace_mode": "strict",
    "emphasis": "_",
    "exclude": "x-a b:not(.c) > :nth-child(2n)",
    "rewrite_url": str.strip,
}
MODES = {
    "default": streamdown.stream,
    "options": lambda source: streamdown.stream(source, **EVERY_OPTION),
    "text": lambda source: streamdown.stream(source, output="text"),
    "sections": streamdown.sections,
}


def document(shape, size):
    opening, unit = SHAPES[shape]
    yield opening
    batch = max(1, 2**14 // len(unit))
    for first in range(0, size // len(unit), batch):
        yield "".join(unit.replace("@", str(first + i)) for i in range(batch))


def measure(shape, mode, size):
    """Seconds taken, and the limit that refused the document if one did."""
    started = time.process_time()
    try:
        for _ in MODES[mode](document(shape, size)):
            pass
    except streamdown.LimitError as error:
        return time.process_time() - started, error.limit
    return time.process_time() - started, ""


def run(shape, mode):
    """Print one row. It needs a process of its own, since peak memory never goes down."""
    small, _ = measure(shape, mode, MIB)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    large, limit = measure(shape, mode, 4 * MIB)
    growth = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    holds = large <= max(8 * small, 0.25) and growth <= 48
    row = f"{shape:16} {mode:9} {4 / large:7.1f} MiB/s  x{large / small:.1f}  +{growth:.0f} MiB"
    print(row, limit, "" if holds else "FAILS", flush=True)
    return holds


def main(shapes):
    failed = 0
    for shape in shapes:
        for mode in MODES:
            command = [sys.executable, __file__, "--one", shape, mode]
            try:
                failed += subprocess.run(command, timeout=30, check=False).returncode != 0
            except subprocess.TimeoutExpired:
                print(f"{shape:16} {mode:9} FAILS: not done in 30 s", flush=True)
                failed += 1
    print(f"{failed} of {len(shapes) * len(MODES)} runs fail")
    return failed == 0


if __name__ == "__main__":
    words = sys.argv[1:]
    sys.exit(not (run(*words[1:]) if words[:1] == ["--one"] else main(words or list(SHAPES))))
