"""The samples as people save them: each gives the clean result, or an error that says why not."""

import gzip
import html
import plistlib
import quopri
import re
from pathlib import Path

import pytest
from batches import record

from streamdown import EncodingError, InvalidInputError, convert, extract
from streamdown.cli import main

SAMPLES = sorted((Path(__file__).parent.parent / "samples").glob("*.html"))
# Every encoding below has the first of these, and none of the legacy ones has the second.
LAST_WORDS = "<p>§ 5 ☃</p></body>"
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
