"""Every converter behind one interface, from UTF-8 bytes to text.

A library is imported only when it is asked for. Settings are the defaults, except that work which
does not reach the output is turned off.
"""

import codecs
from collections.abc import Callable, Iterable, Iterator
from functools import partial

Convert = Callable[[bytes], str]
Stream = Callable[[Iterable[bytes]], Iterator[str]]

OURS = "streamdown"
STREAMING = (OURS, "mdream")
CONVERTERS = (*STREAMING, "turbohtml", "html-to-markdown", "markdownify")
EXTRACTORS = (OURS, "resiliparse", "trafilatura")
# fast-h2m is the Python binding of mdream.
DISTRIBUTIONS = ("streamdown-html", "fast-h2m", *CONVERTERS[2:], *EXTRACTORS[1:])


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
        case "resiliparse":
            from resiliparse.extract.html2text import extract_plain_text

            return lambda page: extract_plain_text(page.decode(), main_content=True)
        case "trafilatura":
            import trafilatura

            return lambda page: trafilatura.extract(page.decode()) or ""
    raise KeyError(name)
