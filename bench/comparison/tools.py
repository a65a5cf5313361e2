"""Every converter behind one interface, from UTF-8 bytes to text.

A library is imported only when it is asked for. Settings are the defaults, except that work which
does not reach the output is turned off.
"""

import codecs
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

Convert = Callable[[bytes], str]
Stream = Callable[[Iterable[bytes]], Iterator[str]]

OURS = "streamdown"
STREAMING = (OURS, "mdream")
CONVERTERS = (*STREAMING, "domq", "turbohtml", "html-to-markdown", "markdownify")
EXTRACTORS = (OURS, "turbohtml", "resiliparse", "trafilatura")
# fast-h2m is the Python binding of mdream.
DISTRIBUTIONS = ("streamdown-html", "fast-h2m", *CONVERTERS[2:], *EXTRACTORS[2:])


def converter(name: str) -> Convert:
    """A function from a whole page to its Markdown."""
    match name:
        case "streamdown":
            import streamdown

            return partial(streamdown.convert, encoding="utf-8")
        case "mdream":
            from fast_h2m import MarkdownStreamProcessor

            def mdream(page: bytes) -> str:
                processor = MarkdownStreamProcessor()
                return processor.process_chunk(page.decode()) + processor.finish()

            return mdream
        case "turbohtml":
            from turbohtml import parse

            return lambda page: parse(page.decode(), positions=False).to_markdown()
        case "domq":
            import domq

            return lambda page: domq.parse(page.decode()).to_markdown()
        case "html-to-markdown":
            from html_to_markdown import ConversionOptions, convert

            options = ConversionOptions(extract_metadata=False)
            return lambda page: convert(page.decode(), options).content or ""
        case "markdownify":
            from markdownify import markdownify

            return lambda page: markdownify(page.decode())
    raise KeyError(name)


def streamer(name: str) -> Stream:
    """A function from chunks to pieces of Markdown. A tool that cannot stream joins them first."""
    if name == "streamdown":
        from streamdown import Converter

        def ours(chunks: Iterable[bytes]) -> Iterator[str]:
            engine = Converter(encoding="utf-8")
            yield from map(engine.feed, chunks)
            yield engine.close()

        return ours
    if name == "mdream":
        from fast_h2m import MarkdownStreamProcessor

        def mdream(chunks: Iterable[bytes]) -> Iterator[str]:
            processor = MarkdownStreamProcessor()
            yield from map(processor.process_chunk, codecs.iterdecode(chunks, "utf-8"))
            yield processor.finish()

        return mdream
    convert = converter(name)
    return lambda chunks: iter([convert(b"".join(chunks))])


def extractor(name: str) -> Convert:
    """A function from a whole page to the plain text of its main content."""
    match name:
        case "streamdown":
            import streamdown

            return lambda page: streamdown.extract(page, encoding="utf-8").text
        case "turbohtml":
            from turbohtml import parse

            return lambda page: parse(page.decode(), positions=False).main_text()
        case "resiliparse":
            from resiliparse.extract.html2text import extract_plain_text

            return lambda page: extract_plain_text(page.decode(), main_content=True)
        case "trafilatura":
            import trafilatura

            return lambda page: trafilatura.extract(page.decode()) or ""
    raise KeyError(name)


def interfaces(pages: Sequence[bytes]) -> dict[str, Callable[[bytes], object]]:
    """Each way of calling streamdown. The form of a page that it takes is made beforehand."""
    import lxml.html

    import streamdown

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    texts = {page: page.decode() for page in pages}
    chunks = {page: [page[i : i + 1024] for i in range(0, len(page), 1024)] for page in pages}
    trees = {page: lxml.html.document_fromstring(page, parser) for page in pages}
    convert = partial(streamdown.convert, encoding="utf-8")

    def drained(function: Callable[..., Iterable[object]], source: object) -> None:
        deque(function(source, encoding="utf-8"), maxlen=0)

    def article(page: bytes) -> object:
        found = streamdown.extract(page, encoding="utf-8")
        return found.markdown, found.metadata

    return {
        "convert": convert,
        "from `str`": lambda page: streamdown.convert(texts[page]),
        "from an lxml tree": lambda page: streamdown.convert(trees[page]),
        "`base_url`": partial(convert, base_url="https://example.org/a/b"),
        "`exclude`": partial(convert, exclude="nav, footer, .ad"),
        "`front_matter`": partial(convert, front_matter=True),
        "`metadata`": partial(convert, metadata=True),
        '`output="text"`': partial(convert, output="text"),
        '`output="html"`': partial(convert, output="html"),
        '`tables="html"`': partial(convert, tables="html"),
        "`wrap=80`": partial(convert, wrap=80),
        "`stream`, in 1 KiB chunks": lambda page: drained(streamdown.stream, chunks[page]),
        "`sections`": partial(drained, streamdown.sections),
        "`events`": partial(drained, streamdown.events),
        "`extract`, with metadata": article,
    }
