"""What sites, editors and highlighters mean by their class names and roles.

These tables are the only place that knows such names. A name is a hint: where it could delete text,
the text is looked at first.
"""

from typing import Final

FORMULA: Final = 1 << 0  # One formula, given in several forms.
RENDERED_FORMULA: Final = 1 << 1  # The same, but its TeX may follow in a script.
DISPLAY: Final = 1 << 2
TEX: Final = 1 << 3  # May hold TeX between delimiters, for a script to typeset.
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

CLASSES: Final = {
    FORMULA: "katex katex-display mwe-math-element",
    RENDERED_FORMULA: "MathJax MathJax_CHTML MathJax_Display MathJax_MathML MathJax_Preview "
    "MathJax_SVG MathJax_SVG_Display MJXc-display",
    PREVIEW: "MathJax_Preview",
    DISPLAY: "katex-display MathJax_Display MathJax_SVG_Display MJXc-display math-display "
    "mwe-math-mathml-display",
    TEX: "arithmatex js-display-math js-inline-math math math-container math-display math-inline "
    "math-tex",
    GUTTER: "blob-num CodeMirror-gutter-wrapper CodeMirror-linenumber cm-gutters crayon-nums gl "
    "gutter hljs-ln-numbers line-num line-number line-numbers line-numbers-rows "
    "line-numbers-wrapper lineNumber linenodiv lineno linenos linenumber line_numbers ln lnt "
    "react-syntax-highlighter-line-number rouge-gutter",
    CODE_BLOCK: "cm-content CodeMirror-code crayon-pre js-file-line-container syntaxhighlighter",
    CODE_TOOLBAR: "code-block-header code-header code-lang code-language codeblock-header",
    CODE_LINE: "cm-line code-line crayon-line line token-line",
    COPY_BUTTON: "btn-copy clipboard-copy code-copy copy copy-btn copy-button copy-code "
    "copy-code-button copybtn copyButton zeroclipboard-container",
    PERMALINK: "anchor anchor-link anchorjs-link hash-link header-anchor headerlink permalink",
    NOTE_REFERENCE: "footnote footnote-anchor footnote-ref footnote-reference footnoteRef noteref",
    BACKLINK: "backrefs data-footnote-backref fn-backref footnote-back footnote-backref "
    "footnote-return footnoteBack mw-cite-backlink reversefootnote",
    NOTES: "endnotes footnotes references",
    NOTE_MARK: "footnote-number label",
    LANGUAGE: "highlight mw-highlight",
    BOX: "ltx_note_outer ltx_tag_note marginnote sidenote",
    CHECKED: "checkbox-on",
    UNCHECKED: "checkbox-off",
    ONE_ITEM_LIST: "bulleted-list numbered-list to-do-list",
}

CLASS_PREFIXES: Final = {
    LANGUAGE: "highlight- lang- language-",
    DISCLOSURE: "accordion faq",
    CODE_WRAPPER: "code Code",
    LIST_LEVEL: "lst-kix_ ql-indent-",
    ONE_ITEM_LIST: "BulletListStyle NumberListStyle",
}

ROLES: Final = {
    NOTE_REFERENCE: "doc-noteref",
    BACKLINK: "doc-backlink",
    NOTES: "doc-endnote doc-endnotes doc-footnote",
    HEADING: "heading",
    BOX: "cell columnheader gridcell rowheader",
    PRESENTATION: "none presentation",
}

# Parts of the class, id or role of a hidden element that is only waiting for a click.
AWAITS_CLICK: Final = (
    rb"accordion|answer|collaps|faq|spoiler|tab[-_]*(?:body|content|pane|item)"
    rb"|tabs[-_]+(?:content|pane)|toggle[-_]*content|read[-_]*more|easylockdown-content"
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
LEVEL_IN_CLASS: Final = rb"(?:lst-kix_\S+|ql-indent)-(\d)(?!\S)"
# Quill 2 makes every list an `ol`, and calls each item "ordered", "bullet", "checked" and so on.
ITEM_KIND: Final = b"data-list"
PERMALINK_SIGNS: Final = "#¶§🔗⚓︎∞\ufe0f "
PERMALINK_LABEL: Final = (
    rb"anchor|link|perma(?:nent )?link(?: to .*)?|(?:direct )?link to (?:this|the) \w+"
    rb"|section titled .*"
)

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
    rb"|mw-highlight-lang-)([^\s;]+)"
)
LANGUAGE_BESIDE: Final = (b"hljs", b"highlight", b"syntaxhighlighter")
# Names that are taken for a language even as a class by themselves.
LANGUAGES: Final = frozenset(
    b"bash c clojure cpp csharp css dart diff dockerfile elixir erlang go haskell html ini java "
    b"javascript js json jsx julia kotlin lisp lua makefile matlab nginx objectivec ocaml perl php "
    b"powershell py python r ruby rust scala scheme scss sh shell sql swift toml ts tsx typescript "
    b"xml yaml yml".split()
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
