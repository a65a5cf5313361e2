"""Memory does not grow with the document, and one long tag stays within `max_memory`."""

import gc
import tracemalloc
from collections import deque
from contextlib import contextmanager
from functools import partial

import pytest

import streamdown

PART = (
    "<h2>Part {0}</h2><p class=c{0} style='margin:{0}px'>{1}<a href=/{0}><b>link</b></a>"
    "<ul><li>{1}</ul><table><tr><th>a<th>b<tr><td>{0}<td>{1}</table><pre>{1}</pre>"
    "<x-{0}><script>{1}</script></x-{0}><!--{1}-->"
)
WORDS = "plain words and more of them " * 30


@contextmanager
def tracing():
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def fed(chunks):
    converter = streamdown.Converter()
    return map(converter.feed, chunks)


@pytest.mark.parametrize(
    "interface",
    [
        fed,
        streamdown.stream,
        partial(streamdown.stream, output="text"),
        partial(streamdown.stream, exclude="nav"),
        streamdown.events,
        streamdown.sections,
    ],
    ids=["feed", "stream", "text", "exclude", "events", "sections"],
)
def test_memory_is_flat(interface):
    held = []

    def chunks():
        for number in range(16):
            if number in (4, 15):
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0])
            yield PART.format(number, WORDS).encode()

    with tracing():
        deque(interface(chunks()), maxlen=0)
    # Between the two readings lie 60 kB of input and 38 kB of output.
    assert held[1] - held[0] < 2**14


@pytest.mark.parametrize(
    "tag",
    [
        "<a href='/%s'>a</a>",
        "<a href=/ title='%s'>a</a>",
        "<img src=a.png alt='%s'>",
        "<img srcset='%s'>",
        "<pre class='%s'>a</pre>",
        "<ol class='%s'><li>a</ol>",
        "<span style='font:%s'>a</span>",
        "<math alttext='%s'></math>",
    ],
)
def test_the_longest_tag_that_is_allowed_fits_max_memory(tag):
    limits = streamdown.Limits(max_memory=2**20)
    convert = partial(streamdown.convert, limits=limits, base_url="https://example.org/")
    convert(tag % "ab")
    html = (tag % ("ab " * 40_000)).encode()
    with tracing():
        convert(html)
        assert tracemalloc.get_traced_memory()[1] < limits.max_memory
    with pytest.raises(streamdown.LimitError, match="max_memory"):
        convert(tag % ("ab " * 50_000))
