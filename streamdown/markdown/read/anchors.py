"""The `a` element: a link, a footnote's mark, a link back from one, or a heading's permalink."""

from urllib.parse import unquote_to_bytes

from mypy_extensions import i64

from streamdown.markdown import flow
from streamdown.markdown.flow import Piece
from streamdown.markdown.read import quirks
from streamdown.markdown.read.cursor import IN_HEADING, IN_NOTE_REFERENCE, Cursor
from streamdown.markdown.read.furniture import Permalink
from streamdown.markdown.read.notes import NoteReference, Notes
from streamdown.markdown.urls import cleaned
from streamdown.parse import attributes
from streamdown.parse.element import Element


def open_anchor(cursor: Cursor, element: Element, hints: i64, notes: Notes) -> None:
    url = cleaned(element.get(attributes.HREF))
    if url.startswith(b"#") and cursor.can_hold():
        if _may_be_note(cursor, element, url, hints):
            is_raised = hints & quirks.NOTE_REFERENCE != 0 or _is_epub_note(element)
            is_raised = is_raised or cursor.top.styles & flow.SUPERSCRIPT != 0
            cursor.hold(NoteReference(cursor.flow, notes, unquote_to_bytes(url[1:]), is_raised))
        elif cursor.top.context & IN_HEADING:
            cursor.hold(Permalink(cursor.flow, True))
            return
    if hints & quirks.PERMALINK and b"#" in url and cursor.can_hold():
        cursor.hold(Permalink(cursor.flow, False))
    if len(url) > 1 or (len(url) and url[0] != ord("#")):
        cursor.link(Piece(b"", url, element.get(attributes.TITLE)))


def is_furniture(element: Element, hints: i64) -> bool:
    """Whether an element inside a footnote is only its number, or its link back."""
    if hints & quirks.NOTE_FURNITURE:
        return True
    return element.get(attributes.HREF).startswith(quirks.BACKLINK_TARGETS)


def _may_be_note(cursor: Cursor, element: Element, url: bytes, hints: i64) -> bool:
    if url.startswith(quirks.BACKLINK_TARGETS):
        return False
    return (
        hints & quirks.NOTE_REFERENCE != 0
        or cursor.top.context & IN_NOTE_REFERENCE != 0
        or url.startswith(quirks.NOTE_TARGETS)
        or _is_epub_note(element)
    )


def _is_epub_note(element: Element) -> bool:
    return element.find(b"epub:type") == b"noteref"
