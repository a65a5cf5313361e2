"""The samples as people save them: each gives the clean result, or an error that says why not."""

import base64
import gzip
import html
import io
import plistlib
import quopri
import re
import tracemalloc
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from batches import record

from streamdown import (
    EncodingError,
    InvalidInputError,
    LimitError,
    Limits,
    convert,
    extract,
    stream,
)
from streamdown.cli import main
from streamdown.sources import mail

SAMPLES = sorted((Path(__file__).parent.parent / "samples").glob("*.html"))
# Every encoding below has the first of these, and none of the legacy ones has the second.
LAST_WORDS = "<p>§ 5 ☃</p></body>"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
OFFICE_HEAD = """<meta name=ProgId content=Word.Document>
<link rel=File-List href="page_files/filelist.xml">
<!--[if gte mso 9]><xml><o:DocumentProperties><o:Revision>2</o:Revision></o:DocumentProperties>
</xml><![endif]--><style><!-- p.MsoNormal {mso-style-parent:""; margin:0in} --></style></head>"""


@pytest.fixture(params=SAMPLES, ids=lambda path: path.stem)
def page(request):
    text = request.param.read_text("utf-8").replace("</body>", LAST_WORDS)
    return declaring("utf-8", text)


def declaring(label, page):
    return re.sub(r'(charset="?)[\w-]+', rf"\g<1>{label}", page)


def encoded(page, codec, label=None):
    return declaring(label or codec, page).encode(codec, "xmlcharrefreplace")


def in_upper_case(page):
    page = re.sub(r"</?[\w:]+", lambda name: name[0].upper(), page)
    return re.sub(r' [\w-]+="', lambda name: name[0].upper(), page)


def without_quotes(page):
    return re.sub(r'="([\w.-]+)"(?=[ >])', r"=\1", page)


def from_chrome(page):
    """It notes the address, declares the encoding anew and writes the tree back."""
    page = re.sub(r"<meta[^>]*charset[^>]*>", "", page)
    meta = '<meta http-equiv="Content-Type" content="text/html; charset=UTF-8">'
    page = page.replace("<html", "<!-- saved from url=(0020)https://example.org/ -->\n<html")
    page = re.sub(r" (hidden|defer|checked|disabled)(?=[ >])", r' \1=""', page)
    page = re.sub(r"&(?!lt|gt|amp|quot)#?\w+;", lambda name: html.unescape(name[0]), page)
    return page.replace("<head>", "<head>" + meta).encode()


def from_internet_explorer(page):
    page = without_quotes(in_upper_case(page.replace("\n", "\r\n")))
    return encoded("<!-- saved from url=(0014)about:internet -->\r\n" + page, "utf-16", "unicode")


def from_office(page):
    spaces = 'xmlns:o="urn:schemas-microsoft-com:office:office"'
    page = page.replace("<html", f'<html {spaces} xmlns="http://www.w3.org/TR/REC-html40"')
    page = page.replace("</head>", OFFICE_HEAD)
    page = page.replace("<p>", "<p class=MsoNormal><o:p>&nbsp;</o:p></p><p class=MsoNormal>", 1)
    page = page.replace("</p>", "<o:p></o:p></p>").replace("<td>", "<td class=xl65 x:str>")
    sizes = "<tr height=0 style='display:none'><td width=64></td></tr>"
    page = page.replace("</table>", f"<![if supportMisalignedColumns]>{sizes}<![endif]></table>")
    return encoded(without_quotes(page).replace("\n", "\r\n"), "cp1252", "windows-1252")


def as_mhtml(opening):
    return lambda page: (
        opening + b'MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n'
        b"--B\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
        b"%b\r\n--B--\r\n" % quopri.encodestring(page.encode())
    )


def as_web_archive(page):
    resource = {"WebResourceData": page.encode(), "WebResourceMIMEType": "text/html"}
    return plistlib.dumps({"WebMainResource": resource}, fmt=plistlib.FMT_BINARY)


READABLE = {
    "CRLF": lambda page: page.replace("\n", "\r\n").encode(),
    "CR": lambda page: page.replace("\n", "\r").encode(),
    "upper case": lambda page: in_upper_case(page).encode(),
    "Chrome": from_chrome,
    "Internet Explorer": from_internet_explorer,
    "Office": from_office,
    "UTF-8 with a mark": lambda page: page.encode("utf-8-sig"),
    "UTF-8 with a mark and an old label": lambda page: encoded(page, "utf-8-sig", "latin1"),
    "UTF-8 with an old label": lambda page: encoded(page, "utf-8", "latin1"),
    "UTF-16LE": lambda page: ("\ufeff" + page).encode("utf-16le"),
    "UTF-16BE": lambda page: ("\ufeff" + page).encode("utf-16be"),
} | {
    label: lambda page, label=label: encoded(page, label)
    for label in ("iso-8859-1", "windows-1251", "macintosh", "shift_jis", "gbk", "big5", "euc-kr")
}
OTHER_FORMATS = {
    "Chrome's single file": (
        as_mhtml(b"From: <Saved by Blink>\r\nSnapshot-Content-Location: /%b\r\n" % (b"x" * 2000)),
        "MHTML",
    ),
    "Office's single file": (as_mhtml(b""), "MHTML"),
    "email": (as_mhtml(b"From: a@example.org\r\nSubject: A\r\n folded line\r\n"), "MHTML"),
    "Safari": (as_web_archive, "Safari web archive"),
    "RTF": (lambda page: rb"{\rtf1\ansi " + page.encode(), "RTF"),
    ".doc": (lambda page: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + page.encode(), "Microsoft Office"),
    "WARC": (lambda page: record(1, page.encode()), "WARC"),
    "gzip": (lambda page: gzip.compress(page.encode()), "gzip"),
    "UTF-16 without a mark": (lambda page: page.encode("utf-16le"), "UTF-16"),
}


@pytest.mark.parametrize("save", READABLE.values(), ids=READABLE)
def test_a_saved_page_gives_the_clean_result(page, save):
    saved = save(page)
    assert saved != page.encode()
    assert convert(saved) == convert(page)
    assert extract(saved).metadata.title == extract(page).metadata.title


@pytest.mark.parametrize(("save", "kind"), OTHER_FORMATS.values(), ids=OTHER_FORMATS)
def test_another_format_is_named(page, save, kind, tmp_path, capfd):
    with pytest.raises(InvalidInputError) as caught:
        convert(save(page))
    assert caught.value.kind == kind
    (path := tmp_path / "saved.html").write_bytes(save(page))
    assert main([str(path)]) == 1
    out, err = capfd.readouterr()
    assert (out, kind in err) == ("", True)


def test_a_legacy_encoding_under_the_wrong_label_asks_for_the_right_one(page):
    saved = encoded(page, "cp1252", "utf-8")
    with pytest.raises(EncodingError, match="--encoding"):
        convert(saved)
    assert convert(saved, encoding="windows-1252") == convert(page)


@pytest.mark.parametrize("opening", ["<p>From: me\n", "Example:\n\n", "<pre>\n"])
def test_a_page_may_speak_of_mime(opening):
    assert "MIME-Version: 1.0" in convert(opening + "MIME-Version: 1.0\n")


def test_the_lists_of_word():
    item = (
        "<p class=MsoListParagraph style='text-indent:-.25in;mso-list:l0 level1 lfo1'>"
        "<![if !supportLists]><span style='font-family:Symbol'><span style='mso-list:Ignore'>·"
        "<span style='font:7.0pt \"Times New Roman\"'>&nbsp;&nbsp;&nbsp; </span></span></span>"
        "<![endif]>{}<o:p></o:p></p>\r\n"
    )
    assert convert(item.format("One") + item.format("Two")) == "- One\n- Two\n"


def test_a_workbook_of_several_sheets_leads_to_them():
    workbook = (
        "<frameset rows='*,39'><frame src='book_files/sheet001.htm' name=frSheet>"
        "<noframes><body><p>This page uses frames.</p></body></noframes></frameset>"
    )
    assert "(book_files/sheet001.htm)" in convert(workbook)


@pytest.fixture
def put(tmp_path):
    def write(name, data):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.as_bytes())
        return tmp_path / name

    return write


def saved_images(path):
    """The content of each image that the command's output links to."""
    out = path.with_name("out.md")
    assert main([str(path), "-o", str(out), "--save-images", str(path.parent / "my images")]) == 0
    links = re.findall(r"!\[.*?\]\(my%20images/(.*?)\)", out.read_text("utf-8"))
    return [(path.parent / "my images" / link).read_bytes() for link in links]


def peak_of(path):
    tracemalloc.start()
    try:
        assert "".join(stream(path)) == "x\n"
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def letter(plain="Plain twin", html=None, **settings):
    message = EmailMessage()
    message["From"], message["Subject"] = "Büro <desk@a.test>", "Tides à six"
    message["Date"] = "Wed, 01 Jan 2031 10:00:00 +0100"
    message.set_content(plain, **settings)
    if html is not None:
        message.add_alternative(html, subtype="html", **settings)
    return message


def from_blink(page):
    location = "https://a.test/d/p?token=secret"
    return (
        f"From: <Saved by Blink>\r\nSnapshot-Content-Location: {location}\r\nSubject: Saved\r\n"
        "Date: Wed, 01 Jan 2031 10:00:00 GMT\r\nMIME-Version: 1.0\r\n"
        'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="--B--"\r\n\r\n\r\n'
        f"----B--\r\nContent-Type: text/html\r\nContent-Location: {location}\r\n\r\n"
        f"{page.replace('HERE', location)}\r\n"
        "----B--\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n"
        "Content-Location: https://a.test/d/\r\n a%20b.png\r\n\r\n"
        f"{base64.b64encode(PNG).decode()}\r\n"
        "----B--\r\nContent-Type: text/html\r\n\r\n<p>A frame\r\n----B----\r\n"
    ).encode()


class TestMail:
    @pytest.mark.parametrize("end", ["\n", "\r\n"])
    def test_a_delimiter_is_found_wherever_a_read_ends(self, put, monkeypatch, end):
        lines = ["Content-Type: multipart/mixed; boundary=B", "", "--B", "Content-Type: text/html"]
        lines += ["", "<p>one", "--Bx --B", "<i>t", "--B ", "", "two", "--B--", "unseen"]
        path = put("a.eml", end.join(lines).encode())
        for size in range(1, 30):
            monkeypatch.setattr(mail, "_SEARCHED", size)
            assert convert(path, output="text") == "one --Bx --B t\n\ntwo\n"

    @pytest.mark.parametrize("name", ["a.MHTML", "a.mht", "a.eml.gz"])
    def test_a_single_file_gives_the_clean_result(self, page, put, name):
        saved = as_mhtml(b"")(page)
        path = put(name, gzip.compress(saved) if name.endswith(".gz") else saved)
        assert convert(path) == convert(page)

    def test_a_saved_page_keeps_its_address_notes_and_pictures(self, put):
        page = '<a href=q>Go</a><sup><a href="HERE#fn1">1</a></sup><p id=fn1><img src="a b.png">'
        path = put("a.mhtml", from_blink(page))
        assert convert(path).startswith("[Go](https://a.test/d/q)[^1]\n")
        assert "secret" not in convert(path, front_matter=True)
        assert saved_images(path) == [PNG]

    def test_the_time_of_saving_is_not_the_date_of_a_page(self, put):
        facts = extract(put("a.mhtml", from_blink("<p>x"))).metadata
        assert (facts.title, facts.author, facts.published) == ("Saved", None, None)
        assert extract(put("a.mhtml", from_blink("<title>Own</title>"))).metadata.title == "Own"

    def test_subject_sender_and_date(self, put):
        facts = extract(put("a.eml", letter(html="<title>Template</title><p>x"))).metadata
        assert (facts.title, facts.author) == ("Tides à six", "Büro")
        assert facts.published == "2031-01-01T10:00:00+01:00"

    @pytest.mark.parametrize("cte", ["quoted-printable", "base64", "8bit"])
    @pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "iso-2022-jp"])
    def test_encodings_may_be_cut_anywhere(self, put, cte, charset, monkeypatch):
        text = "Паром = <1> " * 30
        for size in (77, 78, 79):
            monkeypatch.setattr(mail, "PIECE_SIZE", size)
            for page in (None, html.escape(text)):
                path = put("a.eml", letter(text, page, charset=charset, cte=cte))
                assert convert(path, output="text") == text.strip() + "\n"

    def test_plain_text_keeps_its_shape(self, put):
        text = "From: a@a.test\nTo: b@a.test\n\n> Is <b>\n>> old\n\nYes"
        page = "From: a@a.test<br>To: b@a.test<blockquote>Is &lt;b&gt;<blockquote>old</blockquote>"
        assert convert(put("a.eml", letter(text))) == convert(f"<p>{page}</blockquote>Yes")

    def test_flowed_lines_are_joined(self, put):
        message = letter("one \ntwo\n-- \nme", params={"format": "flowed"})
        assert convert(put("a.eml", message), output="text") == "one two\n--\nme\n"

    def test_inline_parts_are_shown_and_attachments_are_not(self, put):
        message = letter(html="<p>één", charset="latin1")
        message.add_attachment("<p>Attached", subtype="html")
        message.add_attachment(letter(html="<p>Forwardé"), disposition="inline")
        assert convert(put("a.eml", message)) == "één\n\nForwardé\n"

    def test_a_picture_by_its_content_id(self, put):
        message = letter(html="<img src='cid:a%40b' alt=x><img src=cid:none alt=y>")
        message.get_payload(1).add_related(PNG, "application", "octet-stream", cid="<a@b>")
        assert saved_images(put("a.eml", message)) == [PNG]

    @pytest.mark.parametrize(
        "opening", [b"\xef\xbb\xbf", b"\r\n", b"From a Mon Jan 1 10:00 2031\n"]
    )
    def test_what_may_come_before_the_header(self, put, opening):
        assert convert(put("a.eml", opening + letter(html="<p>x").as_bytes())) == "x\n"

    def test_padded_lines_and_odd_words(self, put):
        head = b"Subject: =?utf-7?q?+2AA-?=\nContent-Transfer-Encoding: quoted-printable\n\n"
        article = extract(put("a.eml", head + b"hal= \t\nves\n"))
        assert (article.text, article.metadata.title) == ("halves\n", "=?utf-7?q?+2AA-?=")

    def test_html_under_the_wrong_name(self, put):
        assert convert(put("a.mht", b'<html xmlns:o="urn:x">\n<p>x')) == "x\n"

    @pytest.mark.parametrize(
        ("data", "words"),
        [
            (from_blink("<p>Long text").partition(b" text")[0], "cut short"),
            (from_blink("<p>x").replace(b"\r\n", b"\r"), "lines end in CR"),
            (b"Content-Type: application/pdf\n\n%PDF", "no HTML"),
            (b"Content-Type: text/html\nContent-Transfer-Encoding: base64\n\nPHA+e", "Base64"),
            (b"Content-Type: message/rfc822\n\n" * 99, "inside one another"),
        ],
        ids=["cut", "CR", "no text", "damaged", "deep"],
    )
    def test_what_cannot_be_read(self, put, data, words):
        with pytest.raises(InvalidInputError, match=words):
            convert(put("a.eml", data))

    def test_attachments_are_never_held(self, put):
        message = letter(html="<p>x")
        message.add_attachment(bytes(2**21), "application", "pdf")
        assert peak_of(put("a.eml", message)) < 2**20

    def test_every_layer_counts_as_input(self, put):
        path = put("a.eml.gz", gzip.compress(b"Subject: x\n" + b"X: y\n" * 9999 + b"\nx"))
        with pytest.raises(LimitError, match="max_input"):
            convert(path, limits=Limits(max_input=9999))


def book(chapters, metadata="", others=()):
    """An EPUB of these chapters, in this order. One that is `None` is missing from it."""
    names = [name.replace(" ", "%20") for name in chapters]
    items = [
        f'<item id="{n}" href="{n}" media-type="application/xhtml+xml"/>' for n in sorted(names)
    ]
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container "
        'xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="OPS/p.opf"/></rootfiles></container>',
        "OPS/p.opf": '<package xmlns="http://www.idpf.org/2007/opf">'
        f'<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">{metadata}</metadata>'
        f"<manifest>{''.join(items)}</manifest><spine>{spine}</spine></package>",
    } | {f"OPS/{name}": text for name, text in chapters.items() if text is not None}
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | dict(others)).items():
            archive.writestr(name, content)
    return data.getvalue()


def encrypted(name):
    listing = f'<encryption><CipherReference URI="{name}"/></encryption>'
    return book({"a": "<p>x"}, others={"META-INF/encryption.xml": listing})


class TestBooks:
    def test_a_chapter_gives_the_clean_result(self, page, put):
        clean, found = (
            convert(each, output="text") for each in (page, put("a.epub", book({"a": page})))
        )
        assert found == clean

    def test_chapters_come_in_order_and_keep_to_themselves(self, put):
        chapters = {
            "z z": '<head><title/></head><p><a id="x"/><b>First',
            "a": '<?xml version="1.0" encoding="latin1"?><pre>\n\né &lt;b></pre>'.encode("latin1"),
            "m": '<?xml version="1.0"?><p><![CDATA[1 < 2]]><br/>3'.encode("utf-16"),
        }
        assert convert(put("a.epub", book(chapters))) == convert(
            "<p><b>First</b><pre>\n\né &lt;b></pre><p>1 &lt; 2<br>3"
        )

    def test_notes_cross_chapters_and_do_not_mix(self, put):
        mark = '<a epub:type="noteref" href="{}">{}</a>'.format
        chapters = {
            "t/a": f'<p>A{mark("#n1", 1)}{mark("../notes#n1", 2)}</p><aside id="n1">A b</aside>',
            "notes": '<ol><li id="n1">C d <a epub:type="backlink" href="t/a#r">back</a></li></ol>',
        }
        markdown = convert(put("a.epub", book(chapters)))
        assert markdown == "A[^1][^2]\n\n[^1]: A b\n\n[^2]: C d\n"

    def test_an_empty_attribute_stays_empty(self, put):
        assert convert(put("a.epub", book({"a": "<img src=/b.png alt=>"}))) == "![](b.png)\n"

    def test_links_and_pictures(self, put):
        chapters = {"t/a": '<a href="b#end">On</a> <img src="../i/é.png" alt="x"/>', "t/b": "<p>y"}
        path = put("a.epub", book(chapters, others={"OPS/i/é.png": PNG}))
        assert convert(path).startswith("[On](#end) ![x](OPS/i/é.png)")
        assert saved_images(path) == [PNG]

    def test_a_picture_in_an_svg_frame(self, put):
        cover = '<svg viewBox="0 0 2 2"><image width="2" xlink:href="c.png"/></svg>'
        assert saved_images(put("a.epub", book({"a": cover}, others={"OPS/c.png": PNG}))) == [PNG]

    def test_metadata(self, put):
        stated = (
            "<dc:title>Tides</dc:title><dc:creator>A</dc:creator><dc:creator>B</dc:creator>"
            "<dc:date>2030-05</dc:date><dc:description>&lt;p>On tides</dc:description>"
        )
        facts = extract(put("a.epub", book({"a": "<h1>One</h1>"}, stated))).metadata
        found = facts.title, facts.author, facts.published, facts.description
        assert found == ("Tides", "A, B", "2030-05", "On tides")

    def test_an_obfuscated_font_is_no_encryption(self, put):
        assert convert(put("a.epub", encrypted("OPS/font.otf"))) == "x\n"

    @pytest.mark.parametrize(
        ("make", "words"),
        [
            (lambda: encrypted("OPS/a"), "encrypted"),
            (lambda: book({"a": "x"})[:-30], "cut short"),
            (lambda: book({"a": "x"})[200:], "damaged"),
            (lambda: book({"a": "x", "b": None}), "lacks its file 'OPS/b'"),
            (lambda: book({"a": "x"}, "<open>"), "malformed"),
            (lambda: book({}), "no chapters"),
            (lambda: book({"a": " " * 2**24}), "zip bomb"),
        ],
    )
    def test_what_cannot_be_read(self, put, make, words):
        with pytest.raises(InvalidInputError, match=words):
            convert(put("a.epub", make()))

    def test_a_chapter_is_never_held(self, put):
        assert peak_of(put("a.epub", book({"a": "<p>x<!--" + " " * 2**22 + "-->"}))) < 2**21
