"""Choosing the encoding, decoding, and refusing binary input, however the input is cut."""

import bz2
import codecs
import gzip
import lzma
import random
import re
from encodings.aliases import aliases
from types import SimpleNamespace

import pytest
import webencodings

from streamdown.decode.decoder import Decoder
from streamdown.decode.labels import is_known
from streamdown.decode.reader import Target
from streamdown.errors import (
    ConfigError,
    EncodingError,
    InvalidInputError,
    LimitError,
    StreamdownError,
)

LINKS = b"<link rel=x>" * 100
LATIN_2 = b"<meta charset=latin2>"


def short(value):
    return ascii(value)[:40]


class Collector(Target):
    def __init__(self):
        self.pieces = []
        self.replacements = 0
        self.closed = False

    def write(self, data):
        self.pieces.append(data.decode())

    def replaced(self):
        self.replacements += 1

    def close(self):
        self.closed = True


def run(data, size, encoding=None, transport=None, replace=False, max_input=None):
    target = Collector()
    decoder = Decoder(target, encoding, transport, replace, max_input)
    feed = decoder.feed_text if isinstance(data, str) else decoder.feed
    error = None
    try:
        for start in range(0, len(data), size):
            feed(data[start : start + size])
        decoder.close()
    except StreamdownError as caught:
        error = caught
    assert target.closed == (error is None)
    return SimpleNamespace(
        text="".join(target.pieces),
        replacements=target.replacements,
        chosen=(decoder.encoding, decoder.encoding_source),
        bytes_read=None if error else decoder.bytes_read,
        error=error and type(error),
        message=error and str(error),
        **(vars(error) if error else {}),
    )


def decode(data, **options):
    """The outcome, which must be the same whole, in pieces and byte by byte."""
    whole = run(data, len(data) + 1, **options)
    assert run(data, 1, **options) == whole
    assert run(data, 7, **options) == whole
    return whole


def written_after(data):
    target = Collector()
    Decoder(target, None, None, False, None).feed(data)
    return "".join(target.pieces).encode()


class TestChoice:
    @pytest.mark.parametrize(
        ("data", "options", "chosen"),
        [
            (b"", {}, ("utf-8", "default")),
            (b"<p>x", {}, ("utf-8", "default")),
            (LATIN_2, {}, ("iso-8859-2", "meta")),
            (LATIN_2, {"transport": "koi8-r"}, ("koi8-r", "transport")),
            (LATIN_2, {"transport": "nonsense"}, ("iso-8859-2", "meta")),
            (LATIN_2, {"transport": "koi8-r", "encoding": "gbk"}, ("gbk", "argument")),
            (codecs.BOM_UTF8 + LATIN_2, {"transport": "koi8-r"}, ("utf-8", "bom")),
            (codecs.BOM_UTF8 + LATIN_2, {"encoding": "utf-8-sig"}, ("utf-8", "bom")),
            (b"\xfe\xff\0x", {"encoding": "utf-16"}, ("utf-16be", "bom")),
            (b"x\0", {"transport": "utf-16"}, ("utf-16le", "transport")),
            (LATIN_2.decode(), {"encoding": "gbk"}, ("utf-8", "text")),
        ],
        ids=short,
    )
    def test_order(self, data, options, chosen):
        result = decode(data, **options)
        assert (result.chosen, result.error) == (chosen, None)

    @pytest.mark.parametrize("codec", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
    def test_a_mark_is_read_and_dropped(self, codec):
        text = "<p>é😀\ufeff" * 1500
        result = decode(("\ufeff" + text).encode(codec))
        assert (result.text, result.chosen) == (text, (codec, "bom"))

    @pytest.mark.parametrize(
        ("mark", "label"),
        [(codecs.BOM_UTF8, "latin1"), (codecs.BOM_LE, "utf-8"), (codecs.BOM_BE, "utf-16le")],
    )
    def test_a_mark_against_the_argument_is_an_error(self, mark, label):
        result = decode(mark + b"xx", encoding=label, replace=True)
        assert (result.error, result.offset) == (EncodingError, 0)

    @pytest.mark.parametrize(
        "page",
        [
            b"<META CharSet = 'ISO-8859-2'/>",
            b'<meta content="text/html; charset=latin2;x" http-equiv=Content-Type>',
            b"<meta http-equiv=content-type content='text/html;charset=\"latin2\"'>",
            b"<meta charset=bogus><meta async charset=latin2 charset=gbk><meta charset=gbk>",
            b"<?xml version='1.0' encoding='ISO-8859-2'?><p>x",
            b"<?xml version='1.0' encoding='gbk'?>" + LINKS + LATIN_2,
            b"<!-- > <meta charset=gbk> --><!--><!-- --!>" + LATIN_2,
            b"<a title='> <meta charset=gbk>'>" + LATIN_2,
            b"<script>'<meta charset=gbk>'; a<b; '</SCRIPT >" + LATIN_2,
            b"<script>write('<meta charset=latin2>')</script>",
            b"<body><p>" + b"x" * 1005 + LATIN_2,
            b"<title>\xb1" + b"x" * 2000 + b"</title>" + LATIN_2,
            b"<head><script>'<body>" + b"x" * 60_000 + b"'</script>" + LATIN_2,
            b"<head><noscript><p>Enable scripts</p></noscript><img src=x>&nbsp;" + LINKS + LATIN_2,
            b"<b>Warning</b>: headers already sent<html><head>" + LINKS + LATIN_2,
            b"<head>" + LINKS + b"</head>\n" + LATIN_2,
        ],
        ids=short,
    )
    def test_a_declaration_is_found(self, page):
        result = decode(page + b"\xb1")
        assert (result.chosen, result.text[-1]) == (("iso-8859-2", "meta"), "ą")

    @pytest.mark.parametrize(
        "page",
        [
            b"<meta content='text/html; charset=latin2'>",
            b"<meta charset=latin2",
            b"<meta charset=cp037><meta charset=utf-7><meta charset=replacement>",
            b"<meta charset=\xe9\0>",
            b"<head></head><body>" + LINKS + LATIN_2,
            b"<p>" + LINKS + LATIN_2,
            b"<head>" + b"word " * 300 + LATIN_2,
            LINKS + b"<script>'<meta charset=latin2>'</script>",
            LINKS * 55 + LATIN_2,
            b"<p><?xml version='1.0' encoding='latin2'?>",
        ],
        ids=short,
    )
    def test_what_declares_nothing(self, page):
        assert decode(page, replace=True).chosen == ("utf-8", "default")

    @pytest.mark.parametrize(
        ("label", "name"), [(b"utf-16", "utf-8"), (b"x-user-defined", "windows-1252")]
    )
    def test_a_page_read_as_ascii_cannot_be_in(self, label, name):
        assert decode(b"<meta charset=%s>" % label).chosen == (name, "meta")

    @pytest.mark.parametrize("start", [b"<p>", b"<head><body>", b"<head><meta charset=utf-8>"])
    def test_output_starts_after_the_opening(self, start):
        page = start.ljust(1024)
        assert written_after(page[:-1]) == b""
        assert written_after(page) == page

    def test_output_waits_while_the_head_may_still_declare(self):
        assert written_after(LINKS) == b""
        assert written_after(LINKS + b"<p>") == LINKS + b"<p>"


class TestContent:
    TEXT = "Паром отходит от северного причала в шесть часов утра, если нет тумана. "

    @pytest.mark.parametrize("label", ["iso-8859-1", "gb2312", "windows-1251", "iso-2022-jp"])
    @pytest.mark.parametrize("text", ["é", "x" * 9000 + "港" * 2000], ids=short)
    def test_utf_8_under_an_old_declaration(self, label, text):
        page = f"<meta charset={label}><p>{text}"
        result = decode(page.encode())
        assert (result.text, result.chosen) == (page, ("utf-8", "content"))

    @pytest.mark.parametrize(("label", "text"), [("gbk", "联通的港口"), ("latin1", "café")])
    def test_a_true_declaration_holds(self, label, text):
        page = f"<meta charset={label}><p>{text}"
        result = decode(page.encode(label))
        assert (result.text, result.chosen[1]) == (page, "meta")

    def test_a_header_holds_too(self):
        assert decode("é".encode(), transport="latin1").text == "Ã©"

    def test_only_one_kib_is_judged(self):
        start = LATIN_2 + "é".encode().ljust(1023)
        assert decode(start + b"\xb1").chosen == ("iso-8859-2", "meta")
        result = decode(start + b" \xb1")
        assert (result.error, result.offset) == (EncodingError, len(start) + 1)

    def test_ascii_flows_meanwhile(self):
        start = LATIN_2.ljust(2000)
        assert written_after(start + b"\xb1 and so on") == start

    def test_a_limit_inside_the_window(self):
        result = decode(LATIN_2 + "é".encode() * 9, max_input=len(LATIN_2) + 5)
        assert (result.error, result.text[-3:]) == (LimitError, ">éé")

    @pytest.mark.parametrize(
        ("codec", "text"),
        [
            ("utf-8", TEXT),
            ("windows-1251", TEXT),
            ("windows-1251", "©" + " " * 9000 + TEXT * 900),
            ("shift_jis", "霧がなければ、船は朝の六時に北の桟橋を出ます。"),
            ("iso-2022-jp", "霧がなければ、船は朝の六時に北の桟橋を出ます。"),
        ],
        ids=short,
    )
    def test_detection(self, codec, text):
        result = decode(f"<p>{text}".encode(codec), encoding="detect")
        assert (result.text, result.chosen) == (f"<p>{text}", (codec, "content"))

    def test_detection_comes_last(self):
        data = self.TEXT.encode("cp1251")
        assert decode(LATIN_2 + data, encoding="detect").chosen == ("iso-8859-2", "meta")
        assert decode(data, encoding="detect", transport="koi8-r").chosen[1] == "transport"
        assert decode(b"<p>plain", encoding="detect").chosen == ("utf-8", "default")

    def test_detection_is_advised_only_where_it_would_be_asked(self):
        assert '"detect"' in decode(b"<p>caf\xe9 au lait").message
        declared = decode(b"<meta charset=utf-8><p>caf\xe9 au lait", encoding="detect")
        assert "name the right encoding with" in declared.message


class TestLabels:
    @pytest.mark.parametrize(
        ("label", "name"),
        [
            (" Latin1\n", "windows-1252"),
            ("latin-1", "windows-1252"),
            ("ascii", "windows-1252"),
            ("cp932", "shift_jis"),
            ("euc_kr", "euc-kr"),
            ("utf_8", "utf-8"),
            ("utf_16_be", "utf-16be"),
            ("cp437", "cp437"),
            ("iso-2022-kr", "iso2022_kr"),
        ],
    )
    def test_known(self, label, name):
        assert is_known(label)
        assert decode(b"", encoding=label).chosen == (name, "argument")

    @pytest.mark.parametrize(
        "label",
        [
            *("", "nonsense", "a\0", "\ud800", "replacement", "undefined", "rot13", "base64"),
            *("zlib", "unicode_escape", "raw_unicode_escape", "utf-7", "idna", "punycode"),
        ],
        ids=short,
    )
    def test_unknown(self, label):
        assert not is_known(label)
        with pytest.raises(ConfigError, match="unknown encoding"):
            Decoder(Collector(), label, None, False, None)

    @pytest.mark.parametrize(
        ("label", "data", "text"),
        [
            ("latin1", b"\x93\x81\x9d\x94", "“\x81\x9d”"),
            ("windows-1255", b"\xca", "\u05ba"),
            ("koi8-u", b"\xae", "ў"),
            ("gb2312", "镕😀".encode("gb18030") + b"\x80", "镕😀€"),
            ("gbk", b"\xa3\xa0", "\u3000"),
            ("big5", b"\xa3\xe1\x88\x62\xa1\x45", "€Ê\u0304\u2027"),
            ("shift_jis", b"\x87\x40\\", "①\\"),
            ("euc-jp", b"\xad\xa1\xfc\xe2\xa1\xc1", "①髙\uff5e"),
            ("iso-2022-jp", b"<p>\x1b$B\x2d\x21\x24\x22\x1b(I\x31\x1b(Bx", "<p>①あｱx"),
            ("euc-kr", b"\x8c\x63", "똠"),
            ("x-user-defined", b"a\x80", "a\uf780"),
        ],
        ids=short,
    )
    def test_encodings_are_as_wide_as_in_browsers(self, label, data, text):
        result = decode(data, encoding=label)
        assert (result.text, result.error) == (text, None)


class TestInvalidBytes:
    @pytest.mark.parametrize("padding", [0, 9000])
    @pytest.mark.parametrize(
        ("label", "bad", "replaced"),
        [
            ("utf-8", b"\xe9<p>", "\ufffd<p>"),
            ("utf-8", b"\xf0\x9f\x98", "\ufffd"),
            ("utf-8", b"\xed\xa0\x80", "\ufffd" * 3),
            ("windows-1253", b"\xaa", "\ufffd"),
            ("shift_jis", b"\x81<p>", "\ufffd<p>"),
            ("euc-kr", b"\xc9\xa1x", "\ufffdx"),
            ("euc-jp", b"\x8f<", "\ufffd<"),
            ("euc-jp", b"\x8f\xa1\xa1x", "\ufffdx"),
            ("gbk", b"\xfe\x30\x81\x30x", "\ufffdx"),
            ("gbk", b"\x81\x30<p>", "\ufffd0<p>"),
            ("iso-2022-jp", b"\x1b(1234567890<p>", "\ufffd(1234567890<p>"),
        ],
        ids=short,
    )
    def test_refused_or_replaced(self, label, bad, replaced, padding):
        before = "<p>" + "x" * padding
        result = decode(before.encode() + bad, encoding=label)
        assert (result.error, result.encoding) == (EncodingError, label)
        assert (result.text, result.offset) == (before, len(before))
        result = decode(before.encode() + bad, encoding=label, replace=True)
        assert (result.text, result.replacements) == (before + replaced, replaced.count("\ufffd"))

    def test_the_message_names_the_offset_and_the_remedies(self):
        message = decode(b"<p>caf\xe9</p>").message
        for part in ("0xE9", "offset 6", "encoding=", "--encoding", "--errors replace"):
            assert part in message

    def test_offsets_count_the_mark(self):
        assert decode(codecs.BOM_UTF8 + b"a\xff").offset == 4
        assert decode(codecs.BOM_LE + b"a\0\0\xd8b\0").offset == 4

    def test_a_replacement_character_in_the_input_is_not_counted(self):
        assert decode("\ufffd".encode("gb18030"), encoding="gbk", replace=True).replacements == 0

    def test_utf_8_agrees_with_python(self):
        rng = random.Random(0)
        alphabet = b"a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5"
        data = b"<p>" + b"".join(
            bytes(rng.choices(alphabet, k=20)) + b"x" * rng.randrange(40) for _ in range(1000)
        )
        assert decode(data, replace=True).text == data.decode(errors="replace")

    @pytest.mark.parametrize(
        "label", sorted(filter(is_known, {*webencodings.LABELS.values(), *aliases.values()}))
    )
    def test_cuts_do_not_matter_in_noise(self, label):
        rng = random.Random(label)
        parts = [bytes([byte]) for byte in range(14, 256)]
        parts += [b"\x1b$B", b"\x1b(B", b"\x1b$", b"\x1b", b"\x1b.J\x1bN", b"~{", b"\x81\x30"] * 6
        data = b"  " * 512 + b"".join(rng.choices(parts, k=600))
        assert decode(data, encoding=label, replace=True).error is None
        assert decode(data, encoding=label).error in (None, EncodingError)


class TestText:
    def test_counts_as_utf_8_and_loses_one_leading_mark(self):
        result = decode("\ufeff\ufeffé")
        assert (result.text, result.bytes_read) == ("\ufeffé", 8)

    def test_a_late_surrogate_is_found_too(self):
        assert decode("é" * 9000 + "\ud83d").offset == 18_000

    def test_a_lone_surrogate_is_invalid(self):
        result = decode("é\ud83d\ude00x")
        assert (result.error, result.offset, result.text) == (EncodingError, 2, "é")
        result = decode("é\ud83dx\udc80", replace=True)
        assert (result.text, result.replacements) == ("é\ufffdx\ufffd", 2)


class TestBinary:
    @pytest.mark.parametrize(
        ("data", "kind"),
        [
            (gzip.compress(b"<p>x", mtime=0), "gzip"),
            (bz2.compress(b"<p>x"), "bzip2"),
            (lzma.compress(b"<p>x"), "xz"),
            (b"\x28\xb5\x2f\xfd....", "zstd"),
            (b"PK\x03\x04....", "zip"),
            (b"%PDF-1.7" + b"x" * 2000, "PDF"),
            ("%PDF-1.7", "PDF"),
            ("\x89PNG\r\n", "PNG"),
            ("Received: from a.test by b.test\n" * 40 + "MIME-Version: 1.0\n", "MHTML"),
            ("X-Long: a\r\n" + "\tmore\r\n" * 200, "MHTML"),
            ("From: A <a@a.test>\nTo: b@a.test\n\n<p>x", "MHTML"),
            (codecs.BOM_UTF8 + b"mime-version: 1.0 (Mac)\n\n<p>x", "MHTML"),
            ("From a@a.test Mon Jan  1 10:00:00 2031\nSubject: x\n\n<p>x", "mbox"),
            ("filedesc://a.arc 0.0.0.0 20310101000000 text/plain 76\n", "ARC"),
            ("<SEC-DOCUMENT>0001.txt : 20310101\n<SEC-HEADER>", "EDGAR"),
            ("-----BEGIN PRIVACY-ENHANCED MESSAGE-----\n", "EDGAR"),
            (b"a.html".ljust(257, b"\0") + b"ustar\0", "tar"),
            (b"\xff\xd8\xff\xe0", "JPEG"),
            (b"RIFF\x10\x20\0\0WEBP", "WebP"),
            ("<p>hello</p>".encode("utf-16le"), "UTF-16"),
            ("<p>hello</p>".encode("utf-16be"), "UTF-16"),
            (b"<p>\x01\x02\x03\x04\x05\x06", "binary"),
            (b"PDF\0DATA <\x01", "binary"),
            (("\x01\x02x" * 100).encode("utf-16"), "binary"),
            ("<p>" + "語" * 500 + "\x01" * 500, "binary"),
        ],
        ids=short,
    )
    def test_is_named(self, data, kind):
        result = decode(data)
        assert (result.error, result.kind, result.text) == (InvalidInputError, kind, "")
        assert kind in result.message

    @pytest.mark.parametrize(
        "text",
        [
            "<p>a\0b</p>",
            "\t\n\f\r" * 9,
            "BMW",
            "PK is short",
            "From here on\nNote: x",
            "Q: Why?\nA: So.\n" * 99,
            "Received: 3 May\nAccepted: 4 May",
            "From: a@a.test<br>\nTo: b@a.test<br>",
            "<DOCUMENT>\n<TYPE>10-K",
            "x" * 1024 + "\0",
        ],
        ids=short,
    )
    def test_text_is_not(self, text):
        assert decode(text).text == decode(text.encode()).text == text

    def test_which_bytes_are_controls(self):
        refused = [n for n in range(256) if run(b"<p>" + bytes([n]) * 9, 99, "latin1").error]
        assert refused == [n for n in range(32) if n not in b"\t\n\f\r"]

    @pytest.mark.parametrize("start", [b"<p>", b"<head><title>", "<p>é"])
    def test_controls_are_judged_again_at_8192(self, start):
        control = "\x01" if isinstance(start, str) else b"\x01"
        data = start.ljust(8192 - 2458) + control * 5000
        result = decode(data)
        assert (result.error, len(result.text)) == (InvalidInputError, 8192)
        assert decode(start + data).error is None


class TestMaxInput:
    @pytest.mark.parametrize("limit", [0, 100, 5000, 10_000])
    def test_everything_up_to_the_limit_is_written(self, limit):
        assert decode(b"x" * limit, max_input=limit).error is None
        result = decode(b"x" * (limit + 50), max_input=limit)
        assert (result.error, result.limit, result.observed) == (LimitError, "max_input", limit + 1)
        assert result.text == "x" * limit

    @pytest.mark.parametrize("data", ["é" * 9, "é".encode() * 9], ids=short)
    def test_a_character_across_the_limit_is_not_invalid(self, data):
        result = decode(data, max_input=5)
        assert (result.error, result.text) == (LimitError, "éé")

    def test_the_earlier_error_wins(self):
        data = b"<p>abc\xff" + b"x" * 100
        assert decode(data, max_input=6).error is LimitError
        assert decode(data, max_input=7).error is EncodingError


class TestCorpora:
    def test_html5lib(self, corpora):
        cases = [
            case
            for path in sorted((corpora / "html5lib" / "encoding").glob("*.dat"))
            for case in re.findall(rb"(?s)#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes())
        ]
        assert len(cases) > 80
        for data, label in cases:
            encoding, source = decode(data, replace=True).chosen
            # The tests' default is a Western browser's.
            found = "windows-1252" if source == "default" else encoding
            if source == "content":
                # Saved as UTF-8 under its old declaration, which must still be the one found.
                assert encoding == "utf-8"
                found, _ = decode(data.decode().encode("ascii", "replace")).chosen
            assert found == webencodings.lookup(label.decode()).name, data[:200]

    def test_pages_in_their_original_encodings(self, corpora):
        paths = sorted((corpora / "multilingual" / "html").glob("*.gz"))[::6]
        assert paths
        for path in paths:
            result = run(gzip.decompress(path.read_bytes()), 2**16)
            assert result.error is None, path
