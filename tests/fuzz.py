"""Coverage-guided fuzzing of the decoder, the parser, selectors and the writer, with atheris.

    python tests/fuzz.py -max_total_time=600

runs the interpreted source, which atheris can instrument. If $STREAMDOWN_COMPILED_PYTHON names a
Python that has the compiled build, every input must also give the same result there.
"""

import os
import pickle
import subprocess
import sys
from itertools import pairwise

TAGS = (
    "a b i s p div h2 pre code ul ol li table tr td th tfoot caption blockquote br hr img sup "
    "button select svg math mi annotation noscript script title textarea form template meta "
    "base iframe span"
).split()
ATTRIBUTES = (
    " hidden| reversed| colspan=2| rowspan=0| value=| start=| id=fn1| href=| href=#fn1| src=| alt="
    "| title=| srcset=| charset=| type=math/tex| type=checkbox| role=presentation| class=katex"
    "| class=MathJax| class=math| class=gutter| class=lang-| style=font-weight:"
    "| style='mso-list:l0 level2'| style=mso-list:Ignore| style=white-space:pre"
).split("|")
OTHER = ["javascript:", "data:", "&#", "&amp", "<!--", "-->", "<![CDATA[", "9" * 20, "é", "\xa0"]
WORDS = [*(f"<{name}" for name in TAGS), *(f"</{name}>" for name in TAGS[:16])]
WORDS += [*ATTRIBUTES, *OTHER]
SWITCHES = [
    {"errors": "replace"},
    {"link_style": "reference", "emphasis": "_"},
    {"heading_style": "setext", "infer_headings": True},
    {"whitespace_mode": "strict", "base_url": "https://example.org/a/b"},
    {"article": True},
    {"output": "text"},
]
SELECTS = 1 << 6
IS_RAW = 1 << 7


def case_of(data):
    """Read fuzzer bytes as options, a chunk size and a document, in which a byte can be a tag."""
    flags, step, body = data[0], data[1] % 16 + 1, data[2:]
    options = {}
    for bit, switch in enumerate(SWITCHES):
        options |= switch if flags >> bit & 1 else {}
    if flags & SELECTS:
        selector, _, body = body.partition(b"{")
        options["include" if step % 2 else "exclude"] = selector.decode("latin-1")
    if not flags & IS_RAW:
        parts = (chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in body)
        # The decoder gathers the first KiB, so only what comes later is really cut.
        body = f"<p>{' ' * 1024}{''.join(parts)}".encode()
    return body, step, options


def outcome(body, step, options):
    import streamdown

    try:
        converter = streamdown.Converter(**options)
        cuts = [0, *range(1024 if len(body) > 1024 else 0, len(body), step), len(body)]
        output = [converter.feed(body[start:end]) for start, end in pairwise(cuts)]
        markdown = "".join(output) + converter.close()
        article = converter.article.markdown if options.get("article") else ""
        # This one reuses the stages that earlier inputs went through.
        assert streamdown.convert(body, **options) == markdown
    except streamdown.InternalError:
        raise
    except streamdown.StreamdownError as error:
        return type(error).__name__
    return markdown, article, converter.report


def check(data, twin=None):
    from conversion import assert_inert

    if len(data) < 2:
        return
    body, step, options = case_of(data)
    whole = outcome(body, len(body) + 1, options)
    assert outcome(body, step, options) == whole, (body, options)
    if isinstance(whole, tuple) and "output" not in options:
        assert_inert(whole[0])
        assert_inert(whole[1])
    if twin is not None:
        pickle.dump((body, step, options), twin.stdin)
        twin.stdin.flush()
        assert pickle.load(twin.stdout) == whole, (body, options)


def serve():
    """Be the twin: answer each case on standard input with its outcome."""
    while sys.stdin.buffer.peek(1):
        pickle.dump(outcome(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def main():
    import atheris

    with atheris.instrument_imports(include=["streamdown"]):
        check(b"\x5f\x01p{<p>Imports every stage")
    twin = None
    if python := os.environ.get("STREAMDOWN_COMPILED_PYTHON"):
        command = [python, __file__, "--serve"]
        twin = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atheris.Setup(sys.argv, lambda data: check(data, twin))
    atheris.Fuzz()


if __name__ == "__main__":
    serve() if "--serve" in sys.argv else main()
