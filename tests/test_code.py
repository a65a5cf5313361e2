import pytest
from conversion import converted, examples


@examples(
    ("<pre>\n\n a\t*b*\n\n</pre>", "```\n\n a\t*b*\n\n```"),
    ("<pre> \n </pre>", ""),
    ("<blockquote><pre>a&#13;b\n\nc", "> ```\n> a\n> b\n>\n> c\n> ```"),
    ("<pre><b>a</b> <a href=/x>b</a><button>Copy</button>", "```\na b\n```"),
    ("<pre><span class=line>a</span><span class=line>b</span>", "```\na\nb\n```"),
    ("<pre class=line-numbers>1\n2</pre>", "```\n1\n2\n```"),
    ("<pre><code class=line-numbers>42</code></pre>", "```\n42\n```"),
    ("<pre><span class=ln>x</span>", "```\nx\n```"),
    ("<div><button>Copy code</button><pre>a</pre></div>", "```\na\n```"),
    (
        "<table class='highlight js-file-line-container'>"
        "<tr><td class=blob-num>1<td>a\n<tr><td class=blob-num>2<td>  b</table>",
        "```\na\n  b\n```",
    ),
    ("<pre>" + "`" * 300, "~~~\n" + "`" * 300 + "\n~~~"),
)
def test_blocks(html, markdown):
    assert converted(html) == markdown


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<pre class=language-c++>", "c++"),
        ("<pre><code data-lang=go>", "go"),
        ("<pre><code class=language-rust,ignore>", "rust"),
        ("<pre lang=ruby>", "ruby"),
        ("<pre lang=en-GB>", ""),
        ("<pre class='brush: php; toolbar: false'>", "php"),
        ("<pre class='sourceCode haskell'>", "haskell"),
        ("<pre><code class='hljs rust'>", "rust"),
        ("<div class='highlight highlight-source-js'><pre>", "js"),
        ("<div class='highlight-python notranslate'><div class=highlight><pre>", "python"),
        ("<div class=highlight-default><pre>", ""),
        ("<body class=lang-en><pre>", ""),
        ("<pre class='language-a`b'>", ""),
    ],
)
def test_language(html, language):
    assert converted(html + "x") == f"```{language}\nx\n```\n"


@examples(
    ("<code>a</code> <code>b</code><tt>c</tt>", "`a` `bc`"),
    ("<code> *a*\n&lt;b&gt; </code>", "`*a* <b>`"),
    ("<code>``a`</code>", "``` ``a` ```"),
    ("<code><a href=/x>a</a></code>", "[`a`](/x)"),
    ("<a href=/x><code>a]: b</code></a>", "[`a]`<em></em>`: b`](/x)"),
)
def test_spans(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<pre><span style='user-select:none'>7</span>a</pre>", "```\na\n```"),
    ("<table><tr><td class=gutter><pre>9<br>10</pre><td><pre>a</pre></table>", "```\na\n```"),
    ("<div class='row gutter'>2031</div>", "2031"),
    ("<table><tr><td>a.c<td class=lineno>12</table>", "| a.c | 12 |\n| --- | --- |"),
    ("<table><tr><td class=lineno>7<td><pre>a</pre></table>", "```\na\n```"),
)
def test_line_numbers_go_and_other_numbers_stay(html, markdown):
    assert converted(html) == markdown


@examples(
    (
        "<table class=js-file-line-container>\n <tr>\n  <td class=blob-code>a</td>\n </tr>\n"
        " <tr>\n  <td class=blob-code>  b</td>\n </tr>\n</table>",
        "```\na\n  b\n```",
    ),
    ("<code style='display:block;white-space:pre'> a\n  b</code>", "```\n a\n  b\n```"),
)
def test_code_without_pre_keeps_its_own_indents_only(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<pre class='code python literal-block'>a</pre>", "```python\na\n```"),
    ("<figure class='highlight js'><pre>a</pre></figure>", "```js\na\n```"),
    ("<div class='highlight box'><pre>a</pre></div>", "```\na\n```"),
    ("<div class='mw-highlight mw-highlight-lang-c'><pre>a</pre></div>", "```c\na\n```"),
)
def test_a_well_known_language_needs_no_prefix(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<pre>a(<button>callback</button>, <button>{</button>)", "```\na(callback, {)\n```"),
    ("<pre><button>run the tests</button> <button>code</button>", "```\nrun the tests code\n```"),
    ("<pre><button>Toggle word wrap</button><button> ▶ Run</button>a", "```\na\n```"),
    ("<pre>a<button>\n<svg></svg>\n</button><button>📋</button><button>复制代码", "```\na\n```"),
    ("<pre><span class=copy-btn>Copy</span>a", "```\na\n```"),
    ("<button>Copy code block</button><button>Run</button><button>Copy link", "Run Copy link"),
)
def test_only_a_toolbars_buttons_are_dropped(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<div class=code-example><div><b>js</b></div><pre class='brush: js'>a", "```js\na\n```"),
    ("<div class=language-js><span>JavaScript</span>\n<pre>a", "```js\na\n```"),
    ("<div class=code-header>Go <button>Copy</button></div><pre>a", "```go\na\n```"),
    ("<pre><div><div>vue</div><div><code class=language-vue>a", "```vue\na\n```"),
    ("<div class=code-block><p>main.go<pre>a", "main.go\n\n```\na\n```"),
    ("<div class=code-block><p>Python<pre class=lang-sh>a", "Python\n\n```sh\na\n```"),
    ("<div class=code-block><h3>Go</h3><pre>a", "### Go\n\n```\na\n```"),
    ("<div class=code-block><p>Go<pre></pre>", "Go"),
    ("<pre><div>python</div><div>a</div>", "```\npython\na\n```"),
)
def test_a_label_that_only_names_the_language_joins_the_fence(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<div class=mermaid>\n  graph LR\n  A</div>", "```mermaid\ngraph LR\n  A\n```"),
    ("<div class=highlight-ipython3><pre>a", "```python\na\n```"),
    ("<pre><span id=a1f0 class=x>a</span><span id=07bc class=x>b</span>", "```\na\n\nb\n```"),
    ("<div style=--en-codeblock:true><div>a</div><div><br></div><div>  b", "```\na\n\n  b\n```"),
    (
        "<div data-slate-type=pre data-code-language=go><div data-slate-type=code-line>a</div>"
        "<div data-slate-type=code-line><span>  b</span></div></div>",
        "```go\na\n  b\n```",
    ),
    ("<div style='font-family:A,monospace;white-space:pre'><div>a</div><div> b", "```\na\n b\n```"),
)
def test_code_from_editors_and_notebooks(html, markdown):
    assert converted(html) == markdown
