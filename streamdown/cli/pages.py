"""What `streamdown` and `streamdown explain` do: a page at a time, written as it comes.

`options` are the library's, and `params` are all the flags, by name.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, BinaryIO

import attrs

import streamdown
from streamdown.cli import ends
from streamdown.sources.body import Body

SECTION_FLAGS = ("max_chars", "min_chars", "overlap")
# What a terminal would obey.
_CONTROL = r"[\0-\x08\x0b-\x1f\x7f-\x9f]"


def convert(sources: Sequence[str], options: dict[str, Any], params: dict[str, Any]) -> None:
    if params["json"] or params["sections"]:
        options["metadata"] = True
    targets = [params["out"]]
    if params["article_to"] is not None:
        options["article"] = True
        targets.append(params["article_to"])
    ends.require_usable(sources, targets)

    with ExitStack() as stack:
        # A target that cannot be written is found out before any input is used up.
        files = [stack.enter_context(ends.output_to(name)) for name in targets]
        # Pages are set apart by a blank line, which JSON Lines must not have.
        spaced = files[1:] if params["json"] or params["sections"] else files
        for number, source in enumerate(sources):
            for file in spaced if number else ():
                file.write(b"\n")
            # Or a renderer would give this page the first one's footnotes and reference links.
            prefix = f"{options.get('label_prefix', '')}p{number + 1}-"
            own = options | {"label_prefix": prefix} if number and spaced else options
            with ends.naming(source if len(sources) > 1 else None):
                _convert_one(source, own, params, files)


def explain(source: str, options: dict[str, Any], params: dict[str, Any]) -> None:
    from streamdown.cli.explain import explain as explanation

    ends.require_usable([source], [params["out"]])
    with ends.output_to(params["out"]) as file, ends.reading(source, params, options) as page:
        report = explanation(streamdown.extract(page, **options))
        ends.write_all((re.sub(_CONTROL, "\ufffd", text) for text in report), file)


def _convert_one(
    source: str, options: dict[str, Any], params: dict[str, Any], files: list[BinaryIO]
) -> None:
    with ends.reading(source, params, options) as page:
        saver = None
        if params["save_images"] is not None:
            from streamdown.saving import ImageSaver

            saver = ImageSaver(params["save_images"], os.path.dirname(params["out"]), page)
            options = options | {"rewrite_url": saver}
        result, texts = _result(source, page, options, params)
        ends.write_all(texts, files[0])
        if params["article_to"] is not None:
            assert isinstance(result, streamdown.Stream)
            if saver is not None:
                saver.linked_from = os.path.dirname(params["article_to"])
            ends.write_all(result.article.chunks(), files[1])
    if params["report"]:
        import json

        ends.say(json.dumps(attrs.asdict(result.report)))


def _result(
    source: str, page: Body[Any], options: dict[str, Any], params: dict[str, Any]
) -> "tuple[streamdown.Article | streamdown.Stream[Any], Iterable[str]]":
    sizes = {name: params[name] for name in SECTION_FLAGS if params[name] is not None}
    url = options.get("base_url") or page.url
    origin = {"url": url, "source": url if source == ends.STANDARD else ends.public_name(source)}
    if params["main"]:
        article = streamdown.extract(page, **options)
        if params["sections"]:
            rows = _rows(article.sections(**sizes), lambda: article.metadata.title, origin)
            return article, rows
        chunks = article.chunks()
        return article, _json_object(chunks, article) if params["json"] else chunks
    if params["sections"]:
        sections = streamdown.sections(page, **sizes, **options)
        return sections, _rows(sections, lambda: sections.head_metadata.title, origin)
    stream = streamdown.stream(page, **options)
    return stream, _json_object(stream, stream) if params["json"] else stream


def _json_object(
    chunks: Iterable[str], result: "streamdown.Article | streamdown.Stream[Any]"
) -> Iterator[str]:
    """The Markdown comes first and in pieces, so that it is never all in memory."""
    opening = '{"markdown":"'
    for chunk in chunks:
        yield opening + _json(chunk)[1:-1]
        opening = ""
    assert result.report.metadata is not None
    rest: dict[str, object] = {"metadata": attrs.asdict(result.report.metadata)}
    if not isinstance(result, streamdown.Stream):
        rest |= {"page_type": result.page_type, "confidence": result.confidence}
    yield f'{opening}",{_json(rest)[1:]}\n'


def _rows(
    sections: "Iterable[streamdown.Section]",
    find_title: Callable[[], str | None],
    origin: dict[str, str | None],
) -> Iterator[str]:
    """The title is only known once a section has come. Failing that, the first heading serves."""
    title = None
    for number, section in enumerate(sections):
        title = (title if number else find_title()) or next(iter(section.headings), None)
        yield _json(attrs.asdict(section) | {"title": title} | origin) + "\n"


def _json(value: object) -> str:
    """JSON escapes ESC by itself, but not the C1 controls."""
    from streamdown.saving import json_bytes

    return re.sub(_CONTROL, lambda found: f"\\u{ord(found[0]):04x}", json_bytes(value).decode())
