"""What a reader expects beside the body: the headline, pictures, a price, and who wrote a post."""

import re
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from streamdown.article import log, page
from streamdown.article.choose.choice import APART, PLAUSIBLE, Choice
from streamdown.article.page import SENTENCE, Node, Page, Picture, zeros
from streamdown.article.rank.lexicon import UNIT
from streamdown.article.words import mix
from streamdown.base.search import Finder
from streamdown.html import attributes, quirks, roles, tags, traits
from streamdown.html.element import Element

# Names come early in a tag; what follows them in a longer one is data.
_LONGEST_TAG: Final = 400


def _tags_of(current: Page, i: i64) -> bytes:
    """The start tags in block `i` and around it alone, in lower case."""
    block = current.blocks[i]
    sources: list[bytes] = []
    index = block.node
    while index and current.nodes[index].last - current.nodes[index].first <= 1:
        sources.append(current.source(current.nodes[index].at)[:_LONGEST_TAG])
        index = current.nodes[index].parent
    at = log.first_start(current.log, block.start, block.end)
    while at < block.end:
        sources.append(current.source(at)[:_LONGEST_TAG])
        at = log.next_start(current.log, at, block.end)
    return b"".join(sources).lower()


# The headline

# How many blocks may be kept before the headline: a section's name, a date, a standfirst.
_LATEST_HEADLINE: Final = 3
# How many may be dropped after it: a gallery, a player, a table of contents.
_TITLE_REACH: Final = 200
_HOME: Final = re.compile(rb"""href=["']?(?:(?:https?:)?//[^/"'\s>]+/?|/)["'\s>]|rel=["']?home""")


def keep_headline(choice: Choice) -> None:
    """Keep the heading that is most like the title, or failing that the `h1` before the body."""
    current = choice.page
    first, last = choice.span()
    if first == last:
        return
    latest = first
    for _kept in range(i64(_LATEST_HEADLINE)):
        latest += 1
        while latest < last and not choice.kept[latest]:
            latest += 1
    i = current.headline
    if i > latest or not _is_headline(choice, i, first):
        i = _title_before(choice, first)
    if i >= 0 and not _is_kept_elsewhere(choice, i, latest):
        choice.keep(i, i + 1, "headline")


def _title_before(choice: Choice, body: i64) -> i64:
    for i in range(body, max(body - _TITLE_REACH, -1), -1):
        if choice.page.holder(i).tag == tags.H1 and _is_headline(choice, i, body):
            return i
    return -1


def _is_kept_elsewhere(choice: Choice, i: i64, latest: i64) -> bool:
    """Whether a heading with the same text is kept by block `latest`, as for another screen."""
    texts = choice.layout.texts
    for other in range(texts.of[i], min(latest, len(choice.kept))):
        is_heading = choice.page.blocks[other].context & page.HEADING != 0
        if choice.kept[other] and is_heading and texts.of[other] == texts.of[i]:
            return True
    return False


def _is_headline(choice: Choice, i: i64, body: i64) -> bool:
    current = choice.page
    block = current.blocks[i]
    if block.context & (page.HEADING | APART) != page.HEADING:
        return False
    if block.linked and _HOME.search(_tags_of(current, i)):
        return False
    is_title = 2 * block.in_title > block.words_end - block.words_start
    if is_title and 2 * block.in_title >= current.title_words:
        return True
    if b"logo" in _tags_of(current, i):
        return False
    # The name of a site stands above its menu, and a headline below.
    for between in range(i + 1, body):
        if current.blocks[between].context & (page.NAV | page.ARTICLE | page.MAIN) == page.NAV:
            return False
    return is_title or (current.holder(i).tag == tags.H1 and block.linked == 0)


def keep_standfirst(choice: Choice) -> None:
    """Keep the summary under the headline: a subheading, or the page's own description."""
    current = choice.page
    i = current.headline + 1
    if not choice.is_kept(i - 1) or i == len(current.blocks):
        return
    block = current.blocks[i]
    if 2 * block.size < SENTENCE or block.linked or block.context & (APART | page.FIGURE):
        return
    is_description = 4 * block.in_description > 3 * (block.words_end - block.words_start)
    is_subheading = block.context & page.HEADING != 0 and 8 * block.digits < block.size
    is_said = choice.layout.texts.members[choice.layout.texts.of[i]] > 1
    if (is_description or is_subheading) and not is_said and not choice.is_kept(i):
        choice.keep(i, i + 1, "standfirst")


_CALLED_CREDIT: Final = re.compile(
    "|".join(f"{quirks.AUTHOR_WORDS} {quirks.DATE_WORDS}".split()).encode()
)
_YEAR: Final = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
# In blocks. Between them and the headline may come a standfirst and a picture's caption.
_BYLINE_REACH: Final = 6


def keep_byline(choice: Choice) -> None:
    """Keep the lines between the headline and the body that say who wrote it, and when."""
    current = choice.page
    if not choice.is_kept(current.headline):
        return
    said: set[int] = set()
    for i in range(current.headline + 1, min(current.headline + _BYLINE_REACH, len(choice.kept))):
        block = current.blocks[i]
        if choice.kept[i] and block.size > 3 * SENTENCE:
            return
        if (
            not 6 < block.size < SENTENCE
            or block.context & (APART | page.FIGURE)
            or block.digest in said
        ):
            continue
        is_date = block.linked < block.size and _YEAR.search(current.text(i)) is not None
        if is_date or _CALLED_CREDIT.search(_tags_of(current, i)):
            said.add(block.digest)
            choice.keep(i, i + 1, "byline")


_LISTS: Final = traits.by_tag({1: "dl ol table ul"})
# In blocks: a caption, a credit and a few labels. A gallery has more.
_LONGEST_FIGURE: Final = 8


def keep_insets(choice: Choice) -> None:
    """Complete each figure, and keep the lists and tables that stand among the paragraphs."""
    choice.count()
    first, last = choice.span()
    done: i64 = 0
    for node in choice.page.nodes:
        if node.first < done:
            continue
        count = node.last - node.first
        is_figure = node.tag == tags.FIGURE and count <= _LONGEST_FIGURE
        is_list = _LISTS[node.tag] != 0 and count > 1 and first < node.first and node.last < last
        if is_figure and choice.kept_size(node.first, node.last):
            choice.keep_node(node, "rest of a figure")
            done = node.last
        elif is_list and _is_inset(choice, node):
            choice.keep_node(node, "list or table in the text")
            done = node.last


def _is_inset(choice: Choice, node: Node) -> bool:
    """A list of links is the author's only if it has no class; the site's own have one."""
    around = choice.page.nodes[node.wider]
    is_body = 2 * choice.kept_size(around.first, around.last) > choice.kept_size(
        0, len(choice.kept)
    )
    if not is_body or node.context & ~around.context & (APART | page.ASIDE):
        return False
    if node.classed_style == around.classed_style:
        return True
    linked = page.between(choice.layout.linked, node.first, node.last)
    is_data = 3 * linked < choice.size(node.first, node.last)
    return (
        is_data
        and choice.page_type != "forum"
        and (node.tag == tags.TABLE or node.worst >= around.worst - UNIT)
    )


# Pictures

# In blocks: a title, a caption and a credit; and those of a few dozen slides.
_LONGEST_CAPTION: Final = 3
_LONGEST_GALLERY: Final = 100
# Icons, avatars and counters are smaller than this on some side, in pixels.
_SMALLEST_SIDE: Final = 50
# How many blocks may lie between a lead picture and the body: a byline, a date, buttons to share.
_LEAD_REACH: Final = 12


def keep_pictures(choice: Choice) -> vec[i64]:
    """1 for each picture that stands in kept text, whose caption is then kept too; else 0."""
    pictures = choice.page.pictures
    kept = zeros(len(pictures))
    choice.count()
    first, last = choice.span()
    body = first
    if choice.is_kept(choice.page.headline):
        body = choice.page.headline + 2  # A standfirst, too, may come before the lead picture.
    while body < len(choice.kept) and not choice.kept[body]:
        body += 1
    for index in range(len(pictures)):
        kept[index] = 1 if _take_picture(choice, pictures[index], body) else 0
    for i in range(first, min(last + 1, len(choice.kept))):
        if not choice.kept[i] and choice.page.blocks[i].pictures:
            _take_inline_picture(choice, i, body)
    for place in {pictures[index].place for index in range(len(pictures)) if kept[index]}:
        if _is_caption(choice, place):
            choice.keep(place, place + 1, "caption")
        if first < place - 1 and _may_introduce(choice, place - 1):
            choice.keep(place - 1, place, "caption")
    return kept


def _take_inline_picture(choice: Choice, i: i64, body: i64) -> None:
    """A picture may share block `i` with its caption."""
    block, window = choice.page.blocks[i], choice.page.log
    at = log.first_start(window, block.start, block.end)
    while at < block.end:
        if log.kind_of(log.header_at(window, at)) == log.PICTURE:
            _take_picture(choice, Picture(block.start, at, block.holder, i), body)
            return
        at = log.next_start(window, at, block.end)


def _may_introduce(choice: Choice, i: i64) -> bool:
    """Whether block `i`, which comes before a picture, is likely enough to be its title."""
    return choice.scores[i] > PLAUSIBLE and choice.page.blocks[i].linked == 0


def _is_caption(choice: Choice, i: i64) -> bool:
    """Whether block `i`, which follows a picture, is called a caption."""
    if i == len(choice.kept) or choice.kept[i] or choice.is_link(i):
        return False
    return choice.page.holder(i).tag == tags.FIGCAPTION or b"caption" in _tags_of(choice.page, i)


def _take_picture(choice: Choice, picture: Picture, body: i64) -> bool:
    nodes = choice.page.nodes
    node = host = nodes[picture.node]
    if len(choice.kept) == 0:
        return True
    # Its figure is all around it that has no kept text, if that is no more than a caption.
    first = last = picture.place
    while host.depth and not choice.kept_size(host.first, host.last):
        most = _LONGEST_GALLERY if host.context & page.FIGURE else _LONGEST_CAPTION
        if host.last - host.first > most:
            return False
        first, last = host.first, host.last
        host = nodes[host.parent]
    kept, size = choice.kept_size(host.first, host.last), choice.size(host.first, host.last)
    if node.context & ~host.context & APART:
        return False
    is_inside = host.first < first and last < host.last
    is_among_text = choice.is_kept(first - 1) and choice.is_kept(last)
    if kept == size or host.context & page.FIGURE:
        return True
    if not (choice.document >= 0 and is_among_text):
        is_lead = choice.page.headline < first <= body <= first + _LEAD_REACH
        if not (choice.is_kept(first - 1) or choice.is_kept(last) or is_lead):
            return False
        is_figure = node.context & page.FIGURE != 0 and (is_lead or is_among_text)
        if 2 * kept < size and not (is_among_text and is_inside) and not is_figure:
            return False
        if not _is_illustration(choice, picture, host, first, last):
            return False
    choice.keep_within(host, first, last, "caption")
    return True


def _is_illustration(choice: Choice, picture: Picture, host: Node, first: i64, last: i64) -> bool:
    """As opposed to an icon, an advertisement or a teaser, whose caption is a link."""
    current = choice.page
    node = current.nodes[picture.node]
    element = Element()
    log.read_start(current.log, picture.at, element)
    if _is_small(element, attributes.WIDTH) or _is_small(element, attributes.HEIGHT):
        return False
    is_player = roles.ROLES[element.tag] == roles.MEDIA
    if node.context & page.FIGURE:
        return True
    for i in range(first, last):
        if choice.is_link(i) or current.blocks[i].context & page.HEADING:
            return False
    if is_player and first == last and choice.is_kept(first - 1) and choice.is_kept(last):
        return True
    return current.nodes[node.holder].worst >= host.worst - UNIT


def _is_small(picture: Element, side: i64) -> bool:
    """A side of one pixel is that of a placeholder, which a script replaces."""
    return 1 < picture.number(side, 0) < _SMALLEST_SIDE and b"%" not in picture.get(side)


# A product's price

# The price is this near the product's name, in blocks; further on come those of other products.
_PRICE_BEFORE: Final = 8
_PRICE_AFTER: Final = 80
# An old price, a discount or a price with tax stands right beside it.
_PRICE_GROUP: Final = 4
_CURRENCY: Final = (
    r"[$£¥€₹₽₩₺₪₫฿₴円元￥]|(?<![^\W\d])(?:USD|EUR|GBP|CHF|AUD|CAD|SEK|NOK|DKK|PLN|INR|AED|RON|Rs|Rp|RM"
    r"|kr|zł|Kč|Ft|lei|TL|руб|грн|лв)(?![^\W\d])"
)
_PRICE: Final = re.compile(rf"(?:{_CURRENCY})\.? ?\d|\d(?:,-)? ?(?:{_CURRENCY})")
_NOTHING: Final = re.compile(r"\D*(?:0[.,]?)+\D*")
_SPACING: Final = re.compile(r"[ ,.]")
_DECLARED_PRICE: Final = re.compile(rb'"(?:lowP|p)rice"\s{0,9}:[\s"]{0,9}(\d{1,12})')
_CALLED_STOCK: Final = re.compile(rb"stock|availab")
_STOCK: Final = re.compile(r"(?i)\b(?:in|out of) stock|sold out")


def keep_offer(choice: Choice, data: bytes) -> None:
    """Keep a product's price and whether it is in stock. `data` is the page's JSON-LD."""
    current = choice.page
    declared = _DECLARED_PRICE.search(data) if b'"Product"' in data else None
    if declared is None and choice.page_type != "product":
        _keep_price_tag(choice)
        return
    start = max(current.headline - _PRICE_BEFORE, 0)
    stop = min(current.headline + _PRICE_AFTER, len(current.blocks))
    prices = vec[i64]()
    best = best_worth = i64(0)
    has_stock = False
    for i in range(start, stop):
        block = current.blocks[i]
        if block.size > 2 * SENTENCE or block.context & (page.NAV | page.FOOTER):
            continue
        text, names = current.text(i), _tags_of(current, i)
        is_named = block.digits > 0 and b"price" in names
        is_priced = block.digits > 0 and _PRICE.search(text) is not None
        if (is_named or is_priced) and not _NOTHING.fullmatch(text):
            prices = append(prices, i)
            is_declared = declared is not None and declared[1].decode() in _SPACING.sub("", text)
            worth: i64 = 1 + int(is_named) + int(is_priced) + 2 * int(is_declared)
            worth += 2 * int(i >= current.headline) + int(not choice.is_link(i))
            if worth > best_worth:
                best, best_worth = i, worth
        elif not has_stock and i > current.headline and block.size < SENTENCE:
            has_stock = not block.linked and bool(
                _CALLED_STOCK.search(names) or _STOCK.search(text)
            )
            choice.keep(i, i + int(has_stock), "availability")
    for i in prices:
        if abs(i - best) <= _PRICE_GROUP:
            choice.keep(i, i + 1, "price")


def _keep_price_tag(choice: Choice) -> None:
    """On a page that did not seem to sell anything, a price must stand right under the headline."""
    current = choice.page
    for i in range(
        current.headline + 1, min(current.headline + 1 + _PRICE_GROUP, len(choice.kept))
    ):
        block = current.blocks[i]
        is_label = block.digits > 0 and 2 * block.size < SENTENCE and not block.linked
        if is_label and _PRICE.search(current.text(i)):
            choice.keep(i, i + 1, "price")


# The posts of a thread

_CALLED_AUTHOR: Final = re.compile(
    rb"(?:user|member|display|screen|nick|profile)[-_]{0,2}(?:name|link)|author|poster|creator"
    rb"|profile|class=[\"']?user\b"
)
_PROFILE: Final = re.compile(
    rb"""href=["']?[^"'\s>]{0,200}?\b(?:u/|(?:show)?user|member|profil|people/|mitglied|uid)"""
)
# With `u/` and `uid`, what any match of those two has. Few blocks do, and this is much faster.
_OF_PEOPLE: Final = Finder(
    b"author creator display member mitglied nick people/ poster profil screen user".split()
)
# How many blocks may lie between a post and its author's name.
_AUTHOR_REACH: Final = 25


def keep_authors(choice: Choice) -> vec[i64]:
    """Keep the name of each post's author; return the first block of every post but the first."""
    authors = _authors(choice)
    if len(authors) == 0:
        return _unsigned_posts(choice)
    starts = vec[i64]()
    for place in range(len(authors)):
        choice.keep(authors[place], authors[place] + 1, "author of a post")
        if place and choice.kept_size(authors[place - 1], authors[place]):
            post = choice.page.holder(authors[place])
            while choice.page.nodes[post.parent].first > authors[place - 1]:
                post = choice.page.nodes[post.parent]
            if post.tag != tags.LI:
                starts = append(
                    starts, post.first if post.first > authors[place - 1] else authors[place]
                )
    return starts


def _unsigned_posts(choice: Choice) -> vec[i64]:
    """Without names to go by, posts are the look-alike children of what holds all kept text."""
    nodes = choice.page.nodes
    first, last = choice.span()
    first += 1 if first == choice.page.headline else 0
    while first < last and not choice.kept[first]:
        first += 1
    starts = vec[i64]()
    for index in range(len(nodes)):
        node = nodes[index]
        thread = nodes[node.parent]
        is_post = (
            node.last - node.first > 1 and choice.layout.twins[index] > 1 and node.tag != tags.LI
        )
        is_later = thread.first <= first < node.first and last <= thread.last
        if is_post and is_later and choice.kept_size(node.first, node.last):
            starts = append(starts, node.first)
    return starts


def _authors(choice: Choice) -> vec[i64]:
    """Of the look-alike blocks that may be names, those that alternate best with the kept text."""
    current = choice.page
    choice.count()
    first, last = choice.span()
    members: dict[int, list[int]] = {}
    worths: dict[int, int] = {}
    # Above the headline come the site's own links to profiles.
    start = first - (_LATEST_HEADLINE if first == current.headline else _AUTHOR_REACH)
    for i in range(max(start, 0), min(last + _AUTHOR_REACH, len(current.blocks))):
        worth = _worth_as_name(current, i)
        if not worth:
            continue
        holder = current.holder(i)
        key = mix(holder.style, current.nodes[holder.parent].style)
        group = members.setdefault(key, [])
        if group and not choice.kept_size(group[-1] + 1, i):
            worth = -1  # It is in the same post as the last.
        elif group and current.blocks[group[-1]].digest == current.blocks[i].digest:
            worth = 0  # It may be a button that every post has.
        worths[key] = worths.get(key, 0) + worth
        group.append(i)
    if not worths:
        return vec[i64]()
    return vec[i64](members[max(worths, key=lambda key: worths[key])])


def _worth_as_name(current: Page, i: i64) -> i64:
    block = current.blocks[i]
    if block.size > 3 * SENTENCE or block.context & (page.NAV | page.QUOTE):
        return 0
    names = _tags_of(current, i)
    size: i64 = len(names)
    if _OF_PEOPLE.find(names, 0, size) == size and b"u/" not in names and b"uid" not in names:
        return 0
    signs = int(bool(_PROFILE.search(names))) + int(bool(_CALLED_AUTHOR.search(names)))
    if not signs:
        return 0
    return 2 + 2 * signs + int(block.size > 2) + int(4 * block.digits < block.size)
