"""Where the definition of a footnote begins and ends.

A reference points either at the note itself, or at a label that begins it: an anchor at the start
of a paragraph, or the `dt` before its `dd`. A note that a label begins lasts until the next label,
or to the end of the block around them.
"""

from typing import Final

from mypy_extensions import i64

from streamdown.flow import ops
from streamdown.flow.stage import Operand
from streamdown.html import attributes, quirks, roles, tags
from streamdown.html.element import Element
from streamdown.read.cursor import (
    IN_CODE_BLOCK,
    IN_FORMULA,
    IN_HIDDEN,
    IN_NOTE,
    IN_NOTE_TABLE,
    Cursor,
)
from streamdown.read.notes import Notes, OwnMark, TableNotes

# How many inline elements may lie between a label and its block.
_LABEL_DEPTH: Final = 4
# And how many elements between a note and its table.
_TABLE_DEPTH: Final = 12


def is_note(element: Element, role: i64, notes: Notes) -> bool:
    is_whole = role == roles.BLOCK or role == roles.ITEM or role == roles.TABLE
    return is_whole and notes.awaits(element.get(attributes.ID))


def open_note(cursor: Cursor, element: Element, role: i64, notes: Notes) -> bool:
    """Open the current element as a note, if that is what it is."""
    if not roles.is_block(role) or not element.has(attributes.ID):
        return False
    identifier = element.get(attributes.ID)
    if not is_note(element, role, notes):
        notes.pass_by(identifier)
        return False
    cursor.top.context &= ~IN_HIDDEN
    if role == roles.ITEM:
        # The items that stay keep their numbers.
        cursor.open(ops.ITEM, ops.NO_NUMBER)
    elif role == roles.TABLE:
        cursor.top.context |= IN_NOTE_TABLE
    _begin(cursor, cursor.depth, notes.define(identifier))
    return True


def follow_label(cursor: Cursor, element: Element, role: i64, notes: Notes) -> bool:
    """Begin a note in the block around an element that is about to open, if it is a label."""
    is_literal = cursor.top.context & (IN_CODE_BLOCK | IN_FORMULA) != 0
    if is_literal or (not roles.is_phrase(role) and element.tag != tags.DT):
        return False
    identifier = element.get(attributes.ID)
    if element.tag == tags.A and not notes.awaits(identifier):
        identifier = element.find(b"name") or b""
    if not notes.awaits(identifier):
        return False
    block = _labelled_block(cursor)
    hold = cursor.innermost_hold()
    if not block or (hold is not None and hold.depth >= block):
        return False
    _begin(cursor, block, notes.define(identifier))
    return True


def is_backlink(element: Element, hints: i64) -> bool:
    """Whether an element inside a note is only there to lead back to the reference."""
    if hints & quirks.BACKLINK:
        return True
    return element.get(attributes.HREF).startswith(quirks.BACKLINK_TARGETS)


def doubt_mark(cursor: Cursor, element: Element, hints: i64, notes: Notes) -> None:
    """Hold the current element of a note, if it may only repeat the note's mark or lead back."""
    is_label = hints & quirks.NOTE_LABEL != 0 or element.tag == tags.SUP
    if cursor.can_hold() and (is_label or element.get(attributes.HREF).startswith(b"#")):
        cursor.hold(OwnMark(cursor.flow, notes.current_mark))


def _labelled_block(cursor: Cursor) -> i64:
    """The index of the block that a label here would begin, or go on in after a note; else 0."""
    is_first = True
    for index in range(cursor.depth, max(cursor.depth - _LABEL_DEPTH, 0), -1):
        frame = cursor.frames[index]
        is_first &= frame.children == int(index < cursor.depth)
        if frame.closing == ops.NOTE_END:
            return index
        if frame.closing:
            is_plain = frame.closing == ops.BLOCK or frame.closing == ops.ITEM_END
            is_plain = is_plain and frame.tag != tags.BODY and not frame.word_level
            return index if is_plain and (is_first or frame.tag == tags.DL) else i64(0)
    return 0


def _begin(cursor: Cursor, block: i64, label: Operand) -> None:
    frame = cursor.frames[block]
    if frame.closing:
        cursor.flow.mark(frame.closing, 0)
    if cursor.under_header:
        _move_out_of_table(cursor, block)
    cursor.flow.put(ops.NOTE, label)
    frame.closing = ops.NOTE_END
    for index in range(block, cursor.depth + 1):
        cursor.frames[index].context |= IN_NOTE


def _move_out_of_table(cursor: Cursor, block: i64) -> None:
    if isinstance(cursor.innermost_hold(), TableNotes) or not cursor.can_hold():
        return
    for index in range(block, max(block - _TABLE_DEPTH, 0), -1):
        if cursor.frames[index].closing == ops.TABLE_END:
            cursor.hold(TableNotes(cursor.flow), index - cursor.depth)
            return
