"""The `a` element: a link, a footnote's mark, or a heading's permalink."""

from urllib.parse import unquote_to_bytes

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.flow.urls import cleaned
from streamdown.html import attributes, quirks
from streamdown.html.element import Element
from streamdown.read.cursor import IN_HEADING, IN_NOTE, IN_NOTE_REFERENCE, Cursor
from streamdown.read.furniture import Permalink
from streamdown.read.notes import NoteReference, Notes


def open_anchor(cursor: Cursor, element: Element, hints: i64, notes: Notes) -> bool:
    """Return whether it may be a reference to a footnote."""
    may_be_note = False
    url = cleaned(element.get(attributes.HREF))
    if url.startswith(b"#") and cursor.can_hold():
        # A mark at the very start of a note leads back from it.
        begins_note = cursor.top.context & IN_NOTE != 0 and len(notes.current_mark) > 0
        may_be_note = not begins_note and _may_be_note(cursor, element, url, hints)
        if may_be_note:
            is_raised = hints & quirks.NOTE_REFERENCE != 0 or _is_epub_note(element)
            is_raised = is_raised or cursor.top.styles & ops.SUPERSCRIPT != 0
            cursor.hold(NoteReference(cursor.flow, notes, unquote_to_bytes(url[1:]), is_raised))
        elif cursor.top.context & IN_HEADING:
            cursor.hold(Permalink(cursor.flow, True))
            return False
    if hints & quirks.PERMALINK and b"#" in url and cursor.can_hold():
        cursor.hold(Permalink(cursor.flow, False))
    if len(url) > 1 or (len(url) and url[0] != ord("#")):
        cursor.link(Operand(b"", url, element.get(attributes.TITLE)))
    return may_be_note


def _may_be_note(cursor: Cursor, element: Element, url: bytes, hints: i64) -> bool:
    if _starts_with_any(url, quirks.BACKLINK_TARGETS):
        return False
    return (
        hints & quirks.NOTE_REFERENCE != 0
        or cursor.top.context & IN_NOTE_REFERENCE != 0
        or _starts_with_any(url, quirks.NOTE_TARGETS)
        or _is_epub_note(element)
    )


def _starts_with_any(url: bytes, prefixes: tuple[bytes, ...]) -> bool:
    # Only a single prefix is tested without a method call.
    return any(url.startswith(prefix) for prefix in prefixes)


def _is_epub_note(element: Element) -> bool:
    return element.find(b"epub:type") == b"noteref"
