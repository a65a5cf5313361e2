"""What sites, editors and highlighters mean by their class names and roles.

These tables are the only place that knows such names. A name is a hint: where it could delete text,
the text is looked at first. `hints` finds an element's bits in the first four tables.
"""

from typing import Final

from streamdown.flow import ops

FORMULA: Final = 1 << 0  # One formula, given in several forms.
RENDERED_FORMULA: Final = 1 << 1  # The same, but its TeX may follow in a script.
DISPLAY: Final = 1 << 2
TEX: Final = 1 << 3  # May hold TeX for a script to typeset, or name it in an attribute.
GUTTER: Final = 1 << 4
CODE_BLOCK: Final = 1 << 5
CODE_LINE: Final = 1 << 6
LANGUAGE: Final = 1 << 7
COPY_BUTTON: Final = 1 << 8
PERMALINK: Final = 1 << 9
NOTE_REFERENCE: Final = 1 << 10
BACKLINK: Final = 1 << 11  # From a footnote to its reference.
CHECKED: Final = 1 << 12
UNCHECKED: Final = 1 << 13
ONE_ITEM_LIST: Final = 1 << 14
PRESENTATION: Final = 1 << 15
DISCLOSURE: Final = 1 << 16  # Shows its hidden parts on a click.
PREVIEW: Final = 1 << 17
NOTE_MARK: Final = 1 << 18  # May be a footnote's own number.
BOX: Final = 1 << 19  # A style sheet sets it apart from the words beside it.
HEADING: Final = 1 << 20
NOTES: Final = 1 << 21  # Holds footnotes, or is one.
CODE_WRAPPER: Final = 1 << 22  # May hold a code block, with the name of its language before it.
CODE_TOOLBAR: Final = 1 << 23  # May hold that name, for a code block that follows.
LIST_LEVEL: Final = 1 << 24  # A list or an item whose class says how deep it is nested.
EDIT_LINK: Final = 1 << 25  # May be a link for editing the page, which the article leaves out.
CALLOUT: Final = 1 << 26
MAYBE_CALLOUT: Final = 1 << 27  # It is one if it begins with a title.
TAB_LIST: Final = 1 << 28  # Holds the labels of tabs, apart from their panels.
TAB: Final = 1 << 29  # One label.
TAB_PANEL: Final = 1 << 30
TAB_SET: Final = 1 << 31  # Its `label` children are tabs.
SIGNATURE: Final = 1 << 32  # Of a function or the like, in an API's reference.
SOURCE_LINK: Final = 1 << 33  # Follows a signature, inside its element.
CAPTION: Final = 1 << 34
CONTENTS: Final = 1 << 35  # A table of contents, whose `dt` are no terms.
BLOCK: Final = 1 << 36  # These three are utility classes for the like in `css`.
FLEX: Final = 1 << 37
COLUMN: Final = 1 << 38
UNSHOWN: Final = 1 << 39  # With `SHOWN_IF_WIDE`, it is the twin for wide screens.
SHOWN_IF_WIDE: Final = 1 << 40
NARROW_TWIN: Final = 1 << 41
SCREEN_READER: Final = 1 << 42  # Only they get it.
ICON_FONT: Final = 1 << 43  # Its text is the name of a picture.
PREHEADER: Final = 1 << 44  # A mail's summary for the inbox.
PAGE_NUMBER: Final = 1 << 45
EMOJI: Final = 1 << 46
SIDENOTE: Final = 1 << 47  # A footnote that stands where it is referred to.
SIDENOTE_TOGGLE: Final = 1 << 48
ITEM_MARKER: Final = 1 << 49  # An item's own bullet or number.
TASK_LIST: Final = 1 << 50
TABLE: Final = 1 << 51
ROW: Final = 1 << 52
CELL: Final = 1 << 53
HEADER_CELL: Final = 1 << 54
TASK: Final = 1 << 55  # A paragraph that is an item. It is also `CHECKED` or `UNCHECKED`.
EQUATION: Final = 1 << 56  # May set formulas beside their numbers.
FORMULA_IMAGE: Final = 1 << 57  # Its alt text may be TeX.
CAPTIONED: Final = 1 << 58  # A child of `CAPTION_CLASS` is its caption.
LAYOUT_LIST: Final = 1 << 59  # Its items are sections, and show no bullets.
ASIDE: Final = 1 << 60
GRID: Final = 1 << 61  # A `TABLE` whose children are its cells, with no element for a row.


def _at_breakpoints(*patterns: str) -> str:
    """Tailwind's and Bootstrap's names for a class that only applies from some width up."""
    sizes = ("sm", "md", "lg", "xl", "2xl", "xxl")
    return " ".join([each.format(size) for each in patterns for size in sizes])


CLASSES: Final = {
    FORMULA: "katex katex-display mwe-math-element",
    RENDERED_FORMULA: "MathJax MathJax_CHTML MathJax_Display MathJax_MathML MathJax_Preview "
    "MathJax_SVG MathJax_SVG_Display MJXc-display",
    PREVIEW: "MathJax_Preview",
    DISPLAY: "katex-display MathJax_Display MathJax_SVG_Display MJXc-display math-display "
    "mwe-math-mathml-display mwe-math-mathml-block mwe-math-fallback-image-display formulaDsp "
    "js-display-math math-block ql-img-displayed-equation katex--display",
    TEX: "arithmatex js-display-math js-inline-math math math-container math-display math-inline "
    "math-tex math-block mathjax-tex ql-formula tex katex-eq katex--inline katex--display "
    "stemblock wp-katex-eq",
    EQUATION: "c-article-equation disp-formula displaymath equation equation-star formula "
    "informalequation ltx_eqn_table numblk",
    FORMULA_IMAGE: "equation_image formulaDsp formulaInl latex latex-img latexcenter ltx_Math "
    "mwe-math-fallback-image-display mwe-math-fallback-image-inline ql-img-displayed-equation "
    "ql-img-inline-formula tex-img texrender",
    GUTTER: "blob-num CodeMirror-gutter-wrapper CodeMirror-linenumber cm-gutters crayon-nums gl "
    "gutter hljs-ln-numbers line-num line-number line-numbers line-numbers-rows "
    "line-numbers-wrapper lineNumber linenodiv lineno linenos linenumber line_numbers ln lnt "
    "react-syntax-highlighter-line-number rouge-gutter",
    CODE_BLOCK: "cm-content CodeMirror-code crayon-pre js-file-line-container mermaid "
    "ql-code-block-container slate-code_block syntaxhighlighter",
    CODE_TOOLBAR: "code-block-header code-header code-lang code-language codeblock-header",
    CODE_LINE: "cm-line code-line crayon-line line ql-code-block slate-code_line token-line",
    COPY_BUTTON: "btn-copy clipboard-copy code-copy copy copy-btn copy-button copy-code "
    "copy-code-button copybtn copyButton zeroclipboard-container",
    PERMALINK: "anchor anchor-link anchorjs-link hash-link header-anchor headerlink permalink",
    NOTE_REFERENCE: "footnote footnote-anchor footnote-ref footnote-reference footnoteRef noteref",
    BACKLINK: "backrefs data-footnote-backref fn-backref footnote-back footnote-backref "
    "footnote-return footnoteBack mw-cite-backlink reversefootnote",
    NOTES: "endnotes footnotes references",
    NOTE_MARK: "footnote-number label ltx_note_mark ltx_note_type ltx_tag_note sidenote-number",
    LANGUAGE: "highlight mw-highlight",
    BOX: "badge classifier d-table-cell ltx_note_outer ltx_tag_note marginnote sidenote table-cell "
    + _at_breakpoints("{}:block", "d-{}-block")
    + " "
    + _at_breakpoints("{}:inline", "{}:inline-block", "d-{}-inline", "d-{}-inline-block"),
    CHECKED: "checkbox-on",
    UNCHECKED: "checkbox-off",
    ONE_ITEM_LIST: "bulleted-list numbered-list to-do-list",
    PRESENTATION: "codehilitetable highlighttable lntable rouge-table",
    EDIT_LINK: "edit-link edit-page-link edit-this-page editsection md-content__button "
    "mw-editsection mw-editsection-like theme-edit-this-page",
    CALLOUT: "admonition admonitionblock ak-editor-panel callout-caution callout-danger "
    "callout-important hint-danger hint-info hint-success hint-warning "
    "callout-info callout-note callout-tip callout-warning confluence-information-macro "
    "ghd-alert kg-callout-card markdown-alert notecard starlight-aside "
    "theme-admonition",
    MAYBE_CALLOUT: "alert attention callout caution custom-block danger hint important note "
    "tip warning CAUTION IMPORTANT NOTE TIP WARNING",
    TAB_LIST: "nav-tabs panel-tabset-tabby tabbed-labels tabs-menu",
    TAB: "sd-tab-label tab-label tabbed-label",
    TAB_PANEL: "tab-pane tabbed-block tabs-pane",
    TAB_SET: "tabbed-set vp-code-group",
    TABLE | GRID: "four-column-summary three-column-summary two-column-summary",
    SIGNATURE: "member-signature memberSignature sig-object tsd-signature type-signature",
    SOURCE_LINK: "viewcode-link",
    CAPTION: "code-block-caption wp-caption-text",
    CAPTIONED: "example figure imageblock listingblock table",
    CONTENTS: "toc",
    BLOCK: "block d-block d-flex d-grid dropdown-item flex flow-root grid list-group-item",
    FLEX: "btn-group d-flex d-grid d-inline-flex flex grid hstack inline-flex inline-grid "
    "input-group row vstack " + _at_breakpoints("{}:flex", "{}:grid", "d-{}-flex"),
    COLUMN: "flex-col flex-column vstack",
    UNSHOWN: "d-none hidden",
    SHOWN_IF_WIDE: "dark:block dark:inline "
    + _at_breakpoints("{}:block", "{}:flex", "{}:grid", "{}:inline", "{}:inline-block", "{}:table")
    + " "
    + _at_breakpoints("{}:inline-flex", "d-{}-block", "d-{}-flex", "d-{}-inline", "d-{}-table")
    + " "
    + _at_breakpoints("d-{}-inline-block"),
    UNSHOWN | SHOWN_IF_WIDE: "desktop-only hidden-mobile hidden-phone hidden-sm-down hidden-xs "
    "hide-for-small hide-for-small-only hide-mobile hide-on-mobile is-hidden-mobile mobile_hide "
    "only-dark show-for-medium show-on-desktop " + _at_breakpoints("max-{}:hidden"),
    NARROW_TWIN: "dark:hidden desktop_hide hidden-desktop hidden-lg hidden-md-up hide-desktop "
    "hide-for-medium hide-on-desktop is-hidden-desktop is-hidden-tablet mobile-only only-light "
    "show-for-small show-for-small-only show-mobile show-on-mobile visible-phone visible-xs "
    "visible-xs-block visible-xs-inline " + _at_breakpoints("{}:hidden", "d-{}-none"),
    SCREEN_READER: "a11y-hidden assistive-text element-invisible govuk-visually-hidden offscreen "
    "screen-reader-only screen-reader-text screenreader show-for-sr sr-only u-sr-only u-srOnly "
    "u-visually-hidden usa-sr-only visually-hidden visuallyhidden visuallyHidden",
    ICON_FONT: "google-material-icons google-symbols mat-icon material-icon",
    PREHEADER: "mcnPreviewText preheader preview-text",
    PAGE_NUMBER: "page-num pagebreak pageno pagenum pageNum x-ebookmaker-pageno",
    EMOJI: "emoji emojione emoticon gemoji ipsEmoji smiley smilie smilies twemoji wp-smiley",
    SIDENOTE: "ltx_role_endnote ltx_role_footnote ltx_role_thanks marginnote sidenote",
    SIDENOTE_TOGGLE: "margin-toggle",
    ITEM_MARKER: "ltx_tag_item",
    TASK_LIST: "inline-task-list",
    ASIDE: "sidebar",
    LAYOUT_LIST: "blockList details-list member-list summary-list",
}

CLASS_PREFIXES: Final = {
    LANGUAGE: "highlight- lang- language-",
    DISCLOSURE: "accordion faq",
    CODE_WRAPPER: "code Code",
    LIST_LEVEL: "lst-kix_ ql-indent-",
    ONE_ITEM_LIST: "BulletListStyle NumberListStyle",
    ICON_FONT: "material-icons material-symbols",
    SCREEN_READER: "VisuallyHidden",
}

ROLES: Final = {
    NOTE_REFERENCE: "doc-noteref",
    BACKLINK: "doc-backlink",
    NOTES: "doc-endnote doc-endnotes doc-footnote",
    HEADING: "heading",
    ASIDE: "complementary note",
    BOX: "cell columnheader gridcell rowheader",
    PRESENTATION: "none presentation rowgroup",
    TABLE: "grid table treegrid",
    ROW: "row",
    CELL: "cell columnheader gridcell rowheader",
    HEADER_CELL: "columnheader rowheader",
    TAB_LIST: "tablist",
    TAB: "tab",
    TAB_PANEL: "tabpanel",
    PAGE_NUMBER: "doc-pagebreak",
}

# By an attribute's name, then by its value.
ATTRIBUTES: Final = {
    b"data-slate-type": {b"pre": CODE_BLOCK, b"code-block": CODE_BLOCK, b"code-line": CODE_LINE},
    b"data-tag": {b"to-do": TASK | UNCHECKED, b"to-do:completed": TASK | CHECKED},
    b"epub:type": {b"pagebreak": PAGE_NUMBER},
}

# Word's and Evernote's own CSS properties, and the padding under Outlook's rule above a reply.
FAKE_LIST_PROPERTY: Final = "mso-list"
MAIL_HIDE_PROPERTY: Final = "mso-hide"
CODE_BLOCK_PROPERTIES: Final = "-en-codeblock --en-codeblock"
REPLY_PADDINGS: Final = (b"3.0pt 0in 0in", b"3.0pt 0cm 0cm", b"3pt 0in 0in", b"3pt 0cm 0cm")

# The words for each kind of callout, as a class or its last part, or as a title.
CALLOUT_WORDS: Final = {
    ops.CALLOUT_NOTE: "abstract example info information note question quote seealso todo",
    ops.CALLOUT_TIP: "hint success tip",
    ops.CALLOUT_IMPORTANT: "important",
    ops.CALLOUT_WARNING: "attention warn warning",
    ops.CALLOUT_CAUTION: "bug caution danger error failure",
}
# Where the kind may be instead of in the class.
CALLOUT_KIND_ATTRIBUTES: Final = (b"data-callout", b"data-panel-type")
# Any message may be in such a box, so its title is the author's word and not a generator's.
MESSAGE_CLASS: Final = b"alert"
# The class of a title: in a sure callout, and in an element that only a title makes one.
CALLOUT_TITLE: Final = rb"(?i)title|head(?:ing|er)"
SURE_CALLOUT_TITLE: Final = (
    rb"(?<!\S)(?:title|(?:admonition|alert|callout|custom-block)-(?:title|heading))(?!\S)"
)
# Before version 4, Sphinx marked a signature only by the last class of its `dl`.
SIGNATURE_LISTS: Final = frozenset(
    b"attribute class classmethod data exception function macro method staticmethod".split()
)
# In a `TAB_SET`, VitePress's classes for the list of labels and for the parent of the panels.
TAB_LIST_CLASS: Final = b"tabs"
TAB_PANELS_CLASS: Final = b"blocks"
# In a `GRID`, Javadoc's classes for a header cell and for the last cell of a row.
GRID_HEADER_CLASS: Final = b"table-header"
GRID_LAST_CLASS: Final = b"col-last"
# DocBook's class for the title of a table, a figure or an example.
CAPTION_CLASS: Final = b"title"
# What is said to screen readers about a link or a control, and tells nothing of the page.
SCREEN_READER_HINT: Final = (
    r"(?:(?:this )?link )?(?:will )?opens?(?: (?:up|link))?(?: in)?(?: an?)? "
    r"(?:new|external|another)(?: browser)? (?:window|tab|site|website)(?: or (?:window|tab))?"
    r"|(?:in a )?new (?:window|tab)"
    r"|(?:link is )?external(?: (?:link|site|website))?(?: opens .*)?|link sends (?:e |e)mail"
    r"|current(?: page)?|(?:öffnet|wird) .*neue[mns] (?:fenster|tab)(?: geöffnet)?|externer link"
    r"|(?:s )?ouvre .*nouvel(?:le)? (?:fenêtre|onglet)|nouvelle fenêtre"
    r"|(?:se )?abre .*(?:nueva (?:ventana|pestaña)|(?:ventana|pestaña) nueva)"
)
# Mailers fill a preheader up with these, so that the inbox shows nothing after it.
PREHEADER_PADDING: Final = "[\u034f\u200b\u200c\u00ad\ufeff] ?"
IMAGE_ELEMENTS: Final = (b"amp-img", b"amp-anim")
# The class of a task that is done, in Confluence's lists.
DONE_TASK: Final = b"checked"
# A list's class may say how it counts. These are the values of `type` for the same.
NUMBERING_CLASSES: Final = {
    b"lower-alpha": b"a",
    b"upper-alpha": b"A",
    b"lower-roman": b"i",
    b"upper-roman": b"I",
    b"loweralpha": b"a",
    b"upperalpha": b"A",
    b"lowerroman": b"i",
    b"upperroman": b"I",
}
# Medium makes a span of each paragraph in a code block.
CODE_PARAGRAPH_ATTRIBUTE: Final = b"data-selectable-paragraph"
CODE_PARAGRAPH_ID: Final = rb"[0-9a-f]{4}"
# Frameworks mount a whole page on these, so nobody cites them. In lower case.
ROOT_IDS: Final = frozenset(
    b"root app __next __nuxt __layout ___gatsby gatsby-focus-wrapper __docusaurus "
    b"__docusaurus_skiptocontent_fallback svelte q-app react-root app-root mw-content-text "
    b"bodycontent".split()
)
# Names that stand for a section of readers' comments.
COMMENT_SERVICES: Final = "disqus"

# Parts of the class, id or role of a hidden element that only waits for a click, less `-` and `_`.
AWAITS_CLICK: Final = (
    b"accordion answer collaps easylockdowncontent faq readmore spoiler tabbody tabcontent tabitem "
    b"tabpane tabscontent tabspane togglecontent"
)
# The ids of React's streamed segments.
STREAMED_ID: Final = rb"\w*S:[0-9a-f]+"
# How links to footnotes begin, and links back from them.
NOTE_TARGETS: Final[tuple[bytes, ...]] = (
    b"#fn",
    b"#cite_note",
    b"#footnote",
    b"#Footnote",
    b"#endnote",
    b"#sdfootnote",
    b"#sdendnote",
    b"#_ftn",
    b"#_edn",
    b"#ftn",
    b"#user-content-fn",
)
BACKLINK_TARGETS: Final[tuple[bytes, ...]] = (
    b"#fnref",
    b"#footnote-ref",
    b"#footnote-anchor",
    b"#_ftnref",
    b"#_ednref",
    b"#ftnt_ref",
    b"#user-content-fnref",
    b"#cite_ref",
)
# All that such a link says, but for signs, numbers and words of one or two letters.
BACKLINK_WORDS: Final = (
    "article back body content document endnote footnote from jump main note ref reference return "
    "text the top hochspringen nach zum zurück haut plus retour revenir texte saltar volver texto "
    "torna salta para cima voltar omhoog naar terug назад перейти обратно 返回 跳转至 跳轉至 戻る"
)
# A button's label is a verb, and then any of the verbs and of these other words.
COPY_VERBS: Final = "copy|copied"
COPY_WORDS: Final = "block|clipboard|code|snippet|to"
# The same inside a code block, where a button that says more is part of the code.
TOOLBAR_VERBS: Final = (
    f"{COPY_VERBS}|collapse|content_copy|download|edit|execute|expand|fullscreen|hide|open|play"
    "|reset|run|select|share|show|toggle|try|unwrap|view|wrap"
    "|copia|copiar|copier|kopieren|копировать|コピー|复制|複製|복사"
)
TOOLBAR_WORDS: Final = (
    f"{COPY_WORDS}|all|example|in|it|less|lines?|more|numbers|playground|raw|source|text|this|word"
    "|código|代码"
)
# The level of a list from Google Docs, or of an item from Quill, counted from 0.
LEVEL_IN_CLASS: Final = rb"(?<!\S)(?:lst-kix_\S+|ql-indent)-(\d)(?!\S)"
# Google Docs gives each run of items a list of its own, and marks where one really starts.
LIST_START_CLASS: Final = b"start"
# Quill 2 makes every list an `ol`, and calls each item "ordered", "bullet", "checked" and so on.
ITEM_KIND: Final = b"data-list"
# Word for the web has its own name for `aria-level`.
ITEM_LEVEL: Final = b"data-aria-level"
PERMALINK_SIGNS: Final = "#¶§🔗⚓︎∞\ufe0f "
PERMALINK_LABEL: Final = (
    rb"anchor|link|perma(?:nent )?link(?: to .*)?|(?:direct )?link to (?:this|the) \w+"
    rb"|section titled .*"
)

# Attributes that give an element's TeX, and those that do so only beside a class for `TEX`.
TEX_ATTRIBUTES: Final = (
    b"data-latex data-tex data-equation-content data-equation data-formula data-math".split()
)
TEX_ATTRIBUTES_WITH_CLASS: Final = (b"data-expr", b"data-value")
# What Kramdown, for XHTML, and Wikipedia put around TeX.
TEX_WRAPPERS: Final[tuple[tuple[bytes, bytes], ...]] = (
    (b"% <![CDATA[", b"%]]>"),
    (b"{\\displaystyle ", b"}"),
    (b"{\\textstyle ", b"}"),
)
# Parts of the address of a script or a style sheet that typesets TeX. Each has an "x".
TYPESETTERS: Final = (b"mathjax", b"katex", b"tex-chtml", b"tex-mml", b"tex-svg")
# An image's address up to the TeX that it asks a service to draw, and what else the query may hold.
TEX_SERVICE: Final = (
    rb"(?:codecogs\.com/[\w.]++|(?:mime|math)tex\.cgi)\?"
    rb"|(?:/latex\.php|/equation|/render/math|/chart(?=\?cht=tx))\?(?:cht=tx.{0,99}?&)?"
    rb"(?:latex|tex|math|chl)="
)
TEX_SERVICE_WORDS: Final[tuple[bytes, ...]] = (b"tex", b"math=", b"cht=tx")  # One is in each.
TEX_SERVICE_OPTIONS: Final = rb"&space;|\\(?:inline|dpi\{\d+\}|(?:bg|fn)(?:_[a-z]+|\{\w+\}))"

# Where lazy loaders keep an image's address until it scrolls into view, best first.
LAZY_SOURCES: Final = (
    b"data-src",
    b"data-lazy-src",
    b"data-original",
    b"data-lazy",
    b"data-lazyload",
    b"data-echo",
    b"data-actualsrc",
    b"data-original-src",
    b"nitro-lazy-src",
)
LAZY_SOURCE_SETS: Final = (b"data-srcset", b"data-lazy-srcset", b"nitro-lazy-srcset")
SPACER_IMAGES: Final = frozenset(
    b"1x1.gif 1x1.png blank.gif blank.png clear.gif grey.gif lazy.gif lazy.png "
    b"loading.gif pixel.gif pixel.png placeholder.gif placeholder.png s.gif spacer.gif spacer.png "
    b"transparent.gif transparent.png".split()
)

# Where highlighters name a language, and the names that mean "none".
LANGUAGE_IN_CLASS: Final = (
    rb"(?:^|\s)(?:lang(?:uage)?[-:]|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+|src-"
    rb"|mw-highlight-lang-|highlight\s+hl-)([^\s;]+)"
)
# Classes beside which the only other is a language. The first may follow it, too.
LANGUAGE_BESIDE: Final = (b"hljs", b"highlight", b"syntaxhighlighter")
# That of these which also means "a box", on anything but code itself.
AMBIGUOUS_WRAPPER: Final = b"highlight"
# Notebooks name their lexer.
LEXERS: Final = {b"ipython": b"python", b"ipython2": b"python", b"ipython3": b"python"}
# Names that are taken for a language even as a class by themselves.
LANGUAGES: Final = frozenset(
    b"bash c clojure cpp csharp css dart diff dockerfile elixir erlang go haskell html ini java "
    b"javascript js json jsx julia kotlin lisp lua makefile matlab mermaid nginx objectivec ocaml "
    b"perl php powershell py python r ruby rust scala scheme scss sh shell sql swift toml "
    b"ts tsx typescript xml yaml yml".split()
)
# What a toolbar calls a language, and what a class may call it instead.
LANGUAGE_ALIASES: Final = {
    b"bash": b"sh",
    b"c#": b"csharp",
    b"c++": b"cpp",
    b"javascript": b"js",
    b"python": b"py",
    b"shell": b"sh",
    b"typescript": b"ts",
    b"yaml": b"yml",
}
LANGUAGE_ATTRIBUTES: Final = (
    b"data-lang",
    b"data-language",
    b"data-code-language",
    b"data-enlighter-language",
    b"data-tagsearch-lang",
)
LANGUAGE_PARAMETERS: Final = b"data-syntaxhighlighter-params"
NO_LANGUAGE: Final = frozenset(
    b"none nohighlight no-highlight plain plaintext default generic undefined null auto fallback "
    b"wrapper container code line block notranslate highlight hljs "
    b"de en es fr it ja ko nl pt ru zh".split()
)

# What the codes from 32 to 255 show in fonts that draw other things for letters, or a space. They
# follow the tables of the dingbat-to-unicode package, with common look-alikes in place of the signs
# that few fonts have.
_SYMBOL: Final = (
    " !∀#∃%&∋()*+,−./0123456789:;<=>?"
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~ "
    "                                "
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵"
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
    "◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭ "
)
_WINGDINGS: Final = (
    " 🖉✂✁👓🕭🕮🕯☎✆✉✉📪📫📬📭🗀🗁🗎🗏🗐🗄⌛🖮🖰🖲🖳🖴🖫🖬✇✍"
    "🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣🕱🏳🏱✈☼🌢❄🕆✞🕈✠✡☪☯🕉☸♈♉"
    "♊♋♌♍♎♏♐♑♒♓🙰🙵●❍■☐☐❑❒⬧⧫◆❖⬥☒⮹⌘🏵🏶🙶🙷 "
    "🄋➀➁➂➃➄➅➆➇➈➉🄌➊➋➌➍➎➏➐➑➒➓🙢🙠🙡🙣🙞🙜🙝🙟∙•"
    "⬝○🞆🞈🞊🞋🔿▪☐🟁🟅★🟋🟏🟓🟑⯐⌖⯎⯏⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘"
    "🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈⮊⮉⮋←"
    "→↑↓🡬🡭🡯🡮←➔↑↓🡼🡽🡿🡾⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂🢬🢭✗✓☒☑ "
)
_LETTERS: Final = bytes(range(32, 256)).decode("latin-1")
# For each font, some codes, and what they show. Of the last three only the usual signs are here.
SYMBOL_FONTS: Final = {
    b"symbol": (_LETTERS, _SYMBOL),
    b"wingdings": (_LETTERS, _WINGDINGS),
    b"wingdings 2": ("*OPQRSTV\x97¡¢£", "☐✗✓☒☑☒☒⊗●◾■☐"),
    b"wingdings 3": ("pqtu}\x84", "▲▼◀▶▸▶"),
    b"webdings": ("3456<=acgnr", "◂▸▴▾■●✔☐■●✕"),
}
BULLETS: Final = "•●◦○∙·▪■□‣⁃➢►▶♦◆❖❑–—\x95"
# What Wingdings and Symbol show as bullets, where the font is not named.
SYMBOL_BULLETS: Final = "§Øü\uf0b7\uf0a7"

# The names under which publishing systems declare metadata in `<meta>`, best first.
META_TITLE: Final = (
    "citation_title og:title twitter:title dc.title dc:title dcterms.title parsely-title"
)
META_AUTHOR: Final = (
    "citation_author dc.creator dc:creator dcterms.creator parsely-author author article:author "
    "sailthru.author byl og:author og:article:author dable:author cxenseparse:author"
)
META_PUBLISHED: Final = (
    "article:published_time og:article:published_time og:published_time article:published "
    "datepublished citation_publication_date citation_date dc.date.issued dcterms.issued "
    "parsely-pub-date sailthru.date pubdate publishdate publish-date publish_date "
    "publication_date published_time published_at dcterms.created dc.date.created dc.date "
    "dcterms.date date"
)
META_MODIFIED: Final = (
    "article:modified_time og:article:modified_time og:updated_time datemodified dcterms.modified "
    "dc.date.modified last-modified lastmod"
)
META_DESCRIPTION: Final = "og:description description twitter:description dc.description"
META_IMAGE: Final = "og:image og:image:url og:image:secure_url twitter:image twitter:image:src"
# Yoast names the author as a label and a value, for a link's preview.
META_CREDIT: Final = ("twitter:label1", "twitter:data1")
# Parts of the class or `itemprop` of an element that shows who wrote a page, or when.
AUTHOR_WORDS: Final = "author autor byline contributor creator username writer"
DATE_WORDS: Final = "date publish"
