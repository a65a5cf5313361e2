"""The ranking pass as one piece: the windows of a side buffer in, a verdict on each out.

Ordinary Python goes through these classes and never hands a `vec` to compiled code, because mypyc
keeps a reference to such an argument for ever.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from streamdown.article.buffer import SideBuffer
from streamdown.article.choose import extras, surplus, wholes
from streamdown.article.choose.choice import PLAUSIBLE, STRICTNESS, Choice
from streamdown.article.page import SENTENCE, zeros
from streamdown.article.rank.model import OVERLAID, Ranking, trained
from streamdown.article.rank.network import TOP, belief
from streamdown.article.replay import Winners
from streamdown.article.segmenter import Segmenter
from streamdown.article.words import Head
from streamdown.options import Options

# Less text than this is more likely "Loading" or "Turn on JavaScript" than what was wanted.
_SHORTEST_TRUSTED: Final = 3 * SENTENCE


@final
class Chooser:
    """Chooses the body of each window in turn, and remembers what one leaves to the next."""

    def __init__(self, options: Options) -> None:
        self._strictness: Final[i64] = STRICTNESS[options.favor]
        self._wants_comments: Final = options.comments
        self._in_document = False
        self._awaited_notes: Final[set[bytes]] = set()

    def choose(self, ranking: Ranking, page_type: str) -> Choice:
        choice = Choice(ranking.layout, ranking.scores, page_type)
        choice.keep_likely(self._strictness)
        surplus.drop_drafts(choice)
        wholes.keep_document(choice, self._in_document)
        wholes.complete_wholes(choice)
        wholes.fill_holes(choice)
        wholes.follow_on(choice)
        surplus.drop_repeats(choice)
        if self._wants_comments:
            surplus.keep_comments(choice)
        elif page_type != "forum":
            surplus.drop_comments(choice)
        if page_type == "article" and choice.document < 0:
            surplus.drop_teasers(choice)
            surplus.drop_gallery(choice)
        if choice.document != 0:
            surplus.drop_legal_notice(choice)
        wholes.match_headings(choice, PLAUSIBLE)
        wholes.follow_notes(choice, self._awaited_notes)
        choice.keep_something()
        if len(choice.kept):
            self._in_document = choice.document >= 0 and choice.is_kept(len(choice.kept) - 1)
        return choice


@final
class Verdict:
    """What one window is, and which of its blocks are the body."""

    def __init__(self, body: Choice, confidence: i64, head: Head) -> None:
        self.body: Final = body
        self.page_type: Final = body.page_type
        body.count()
        size = min(body.kept_size(0, len(body.kept)), _SHORTEST_TRUSTED)
        self.confidence: Final = round(
            int(belief(confidence) * size) / (TOP * _SHORTEST_TRUSTED), 2
        )
        self._data: Final = head.data

    def winners(self, with_extras: bool) -> Winners:
        """The body alone, or with its headline, pictures, captions, prices and authors."""
        if not with_extras:
            return Winners(self.body, zeros(0), zeros(0))
        choice = self.body.copy()
        choice.undo(surplus.GALLERY)
        extras.keep_headline(choice)
        extras.keep_standfirst(choice)
        extras.keep_insets(choice)
        wholes.keep_closing_sections(choice)
        wholes.complete_tabs(choice)
        wholes.match_headings(choice, OVERLAID)
        if self.page_type == "article":
            extras.keep_byline(choice)
        extras.keep_offer(choice, self._data)
        posts = extras.keep_authors(choice) if self.page_type == "forum" else vec[i64]()
        return Winners(choice, extras.keep_pictures(choice), posts)


@final
class Ranker:
    """An iterator of verdicts, which ranks a window only when it is asked for."""

    def __init__(
        self, buffer: SideBuffer, head_texts: tuple[bytes, bytes, bytes], options: Options
    ) -> None:
        self._head: Final = Head(head_texts[0], head_texts[1], head_texts[2])
        self._segmenter: Final = Segmenter(self._head)
        self._chooser: Final = Chooser(options)
        self._windows: Final = buffer.windows()

    def __iter__(self) -> "Ranker":
        return self

    def __next__(self) -> Verdict:
        model = trained()
        ranking = model.rank(self._segmenter.read(next(self._windows)))
        page_type, confidence = model.appraise(ranking)
        return Verdict(self._chooser.choose(ranking, page_type), confidence, self._head)
