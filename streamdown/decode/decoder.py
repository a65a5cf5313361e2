"""The decode stage as one piece: bytes or text in, valid UTF-8 out.

Input is held until its opening has been judged to be text and its encoding is chosen; then it
flows. Every verdict falls at an offset that the document fixes, and what precedes that offset is
written first. So cuts never matter, and of two errors the earlier wins.

Two choices are provisional: a page's own legacy declaration and, with `encoding="detect"`, the
default. ASCII flows under them, and the window that follows the ASCII has the last word.
"""

import codecs
from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64

from streamdown.decode import binary
from streamdown.decode.labels import DETECT, UTF_8, named_by_caller
from streamdown.decode.legacy import LegacyReader
from streamdown.decode.prescan import OPENING, Prescan, may_declare
from streamdown.decode.reader import Reader, Target, Utf8Reader, ascii_end
from streamdown.errors import ConfigError, EncodingError, InvalidInputError, LimitError

# The share of control bytes is judged once more when this many units have been read.
_SECOND_LOOK: Final = 8192
# Legacy text is next to never valid UTF-8 for this long.
_UTF_8_WINDOW: Final = 1024
# The first byte that is not ASCII is often a lone sign in the head, far from the text.
_DETECTION_WINDOW: Final = 2**16
_UNLIMITED: Final = 2**62 - 1
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS: Final = [
    (b"\xef\xbb\xbf", UTF_8),
    (b"\xff\xfe\0\0", "utf-32le"),
    (b"\0\0\xfe\xff", "utf-32be"),
    (b"\xff\xfe", "utf-16le"),
    (b"\xfe\xff", "utf-16be"),
]


@final
class Decoder:
    """Decodes a document, all bytes or all text, into `target`. An error is the end of it."""

    def __init__(
        self,
        target: Target,
        encoding: str | None,
        transport_encoding: str | None,
        replace: bool,
        max_input: int | None,
    ) -> None:
        self.encoding: str | None = None
        self.encoding_source: str | None = None
        self.bytes_read: i64 = 0
        self.takes_text = False
        self._target: Final = target
        self._detects: Final = encoding == DETECT
        self._label = None if self._detects else encoding
        self._stated = _stated_encoding(self._label, transport_encoding)
        self._replace = replace
        self._max_input: i64 = _UNLIMITED if max_input is None else min(max_input, _UNLIMITED)
        # The first units of input, a byte for each: see `binary`.
        self._sample = b""
        self._held = b""
        self._prescan: Prescan | None = None
        self._reader: Reader | None = None
        # While the choice is provisional: the input from its first byte that is not ASCII.
        self._window: BytesWriter | None = None

    def feed(self, chunk: bytes) -> None:
        size: i64 = len(chunk)
        room = self._max_input - self.bytes_read
        wanted: i64 = _SECOND_LOOK - len(self._sample)
        if size > room:
            self.feed(chunk[:room])
            self._refuse_excess()
        elif 0 < wanted < size:
            self.feed(chunk[:wanted])
            self.feed(chunk[wanted:])
        else:
            self._take(chunk, chunk if wanted else b"")

    def feed_text(self, chunk: str) -> None:
        self.takes_text = True
        wanted: i64 = _SECOND_LOOK - len(self._sample)
        if 0 < wanted < len(chunk):
            self.feed_text(chunk[:wanted])
            chunk = chunk[wanted:]
            wanted = 0
        is_valid = True
        try:
            data = chunk.encode()
        except UnicodeEncodeError:
            data, is_valid = chunk.encode("utf-8", "surrogatepass"), False
        room = self._max_input - self.bytes_read
        if len(data) > room:
            while data[room] & 0xC0 == 0x80:
                room -= 1
            self.feed_text(data[:room].decode("utf-8", "surrogatepass"))
            self._refuse_excess()
        elif wanted:
            self._take(data, data if len(data) == len(chunk) else binary.narrow(chunk))
        elif is_valid and self._reader is not None:
            self.bytes_read += len(data)
            self._reader.pass_on(data)
        else:
            self._take(data, b"")

    def close(self) -> None:
        """Write what is still held, then close the target."""
        self._settle(True).read(b"", True)
        self._target.close()

    def restart(self) -> None:
        """After `close`, get this and every later stage ready for another document."""
        self.encoding = self.encoding_source = self._reader = None
        self.bytes_read = 0
        self.takes_text = False
        self._sample = b""
        self._target.restart()

    def _refuse_excess(self) -> None:
        self._settle(False)
        raise LimitError("max_input", self._max_input, self._max_input + 1)

    def _take(self, data: bytes, units: bytes) -> None:
        """Take input that passes no limit, and with it the `units` that it adds to the sample."""
        self.bytes_read += len(data)
        if len(units):
            self._sample = self._sample + units if len(self._sample) else units
        if self._reader is not None:
            self._read(self._reader, data)
        else:
            self._held = self._held + data if len(self._held) else data
            if len(self._sample) >= OPENING:
                self._choose(False)
        if len(units) and len(self._sample) == _SECOND_LOOK:
            try:
                binary.check_controls(self._decoded(self._sample))
            except InvalidInputError:
                self._settle(False)
                raise

    def _settle(self, has_ended: bool) -> Reader:
        """Stop waiting for more input to choose the encoding by."""
        if self._reader is None:
            self._choose(True)
        if self._window is not None:
            self._judge_window(self._window.getvalue(), True, has_ended)
        assert self._reader is not None
        return self._reader

    def _choose(self, now: bool) -> None:
        """Let the input flow if its encoding can be told, or has to be told `now`."""
        held, self._held = self._held, b""
        prescan = self._prescan
        if prescan is None:
            mark_size = self._judge_opening(held)
            if self.encoding is not None or (now and not may_declare(held)):
                self._flow(held, mark_size)
                return
            prescan = self._prescan = Prescan(True)
        if prescan.feed(held) or now:
            self.encoding, self.encoding_source = prescan.declared(), "meta"
            self._prescan = None
            self._flow(prescan.source.getvalue(), 0)

    def _judge_opening(self, start: bytes) -> i64:
        """Refuse binary input, and choose any encoding that outranks the page's own word.

        Returns the size of the byte-order mark.
        """
        marked, mark_size = _byte_order_mark(start)
        if self.takes_text:
            self.encoding, self.encoding_source = UTF_8, "text"
        elif marked is not None:
            self._check_mark(marked)
            self.encoding, self.encoding_source = marked, "bom"
        elif self._stated is not None:
            self.encoding = self._stated
            self.encoding_source = "transport" if self._label is None else "argument"
        opening = self._sample if len(self._sample) <= OPENING else self._sample[:OPENING]
        binary.check_signature(opening)
        binary.check_opening(self._decoded(opening))
        return mark_size

    def _check_mark(self, marked: str) -> None:
        label, stated = self._label, self._stated
        if label is None or stated is None or stated == marked:
            return
        # A label such as "utf-16" leaves the byte order to the mark.
        if stated[:-2] != marked[:-2] or label.strip().lower().endswith(("le", "be")):
            raise EncodingError(
                f"the byte-order mark at offset 0 says {marked}, but you named {stated}; "
                "leave out encoding= (--encoding), or pass the label as transport_encoding=",
                stated,
                0,
            )

    def _decoded(self, sample: bytes) -> bytes:
        """The sample with a byte for each character, if the encoding is full of NULs by nature."""
        encoding = self.encoding
        if encoding is not None and encoding != UTF_8 and encoding.startswith("utf-"):
            return binary.narrow(sample.decode(encoding, "replace"))
        return sample

    def _flow(self, held: bytes, mark_size: i64) -> None:
        encoding, source = self.encoding, self.encoding_source
        if encoding is None or source is None:
            encoding, source = UTF_8, "default"
        if (source == "meta" and encoding != UTF_8) or (self._detects and source == "default"):
            self._window = BytesWriter()
        self._read(self._use(encoding, source, mark_size), held[mark_size:] if mark_size else held)

    def _use(self, encoding: str, source: str, offset: i64) -> Reader:
        self.encoding, self.encoding_source = encoding, source
        if encoding == UTF_8:
            self._reader = Utf8Reader(self._target, source, self._replace, offset)
        else:
            self._reader = LegacyReader(self._target, encoding, source, self._replace, offset)
        return self._reader

    def _read(self, reader: Reader, data: bytes) -> None:
        window = self._window
        if window is None:
            reader.read(data, False)
            return
        before: i64 = len(window)
        start = i64(0) if before else ascii_end(data, 0)
        if start and reader.source == "default":
            # ISO-2022-JP is all ASCII, and begins with an escape.
            escape: i64 = data.find(b"\x1b", 0, start)
            start = start if escape < 0 else escape
        reader.read(data[:start], False)
        window.write(data[start:])
        if before < _UTF_8_WINDOW <= len(window) or len(window) >= _DETECTION_WINDOW:
            self._judge_window(window.getvalue(), len(window) >= _DETECTION_WINDOW, False)

    def _judge_window(self, window: bytes, now: bool, has_ended: bool) -> None:
        """Make the choice final, unless the detector wants more and need not answer `now`."""
        reader = self._reader
        assert reader is not None
        start = window[:_UTF_8_WINDOW]
        found = None
        if not start.isascii() and _is_utf_8(start, has_ended and len(start) < _UTF_8_WINDOW):
            found = UTF_8
        elif reader.source == "default" and len(window):
            if not now:
                return
            found = _detected(window[:_DETECTION_WINDOW], has_ended)
        self._window = None
        if found is not None:
            reader.read(b"", True)
            reader = self._use(found, "content", reader.offset)
        reader.read(window, False)


def _is_utf_8(window: bytes, has_ended: bool) -> bool:
    try:
        codecs.utf_8_decode(window, "strict", has_ended)
    except UnicodeDecodeError:
        return False
    return True


def _detected(window: bytes, has_ended: bool) -> str | None:
    from chardetng_py import EncodingDetector  # type: ignore  # It ships no types.

    detector = EncodingDetector()
    detector.feed(window, last=has_ended)
    return named_by_caller(detector.guess(tld=None, allow_utf8=True))


def _stated_encoding(encoding: str | None, transport_encoding: str | None) -> str | None:
    if encoding is None:
        return None if transport_encoding is None else named_by_caller(transport_encoding)
    name = named_by_caller(encoding)
    if name is None:
        raise ConfigError(
            f"unknown encoding {encoding!r}; use a label that browsers or Python know, "
            "such as 'utf-8', 'windows-1252' or 'shift_jis'"
        )
    return name


def _byte_order_mark(start: bytes) -> tuple[str | None, i64]:
    if len(start) and start[0] != ord("<"):
        for mark, encoding in _MARKS:
            if start.startswith(mark):
                return encoding, len(mark)
    return None, 0
