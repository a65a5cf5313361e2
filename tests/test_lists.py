from conversion import converted, examples

from streamdown import convert


@examples(
    ("<ul><li>a<ol><li>b<li>c</ol>d<li>e", "- a\n  1. b\n  2. c\n\n  d\n- e"),
    ("<ul><li>a<ol start=3><li>b", "- a\n\n  3. b"),
    ("<ol start=9><li>a<li><p>b<p>c", "9. a\n10. b\n\n    c"),
    ("<ul><li>a</ul><ul></ul><ul><li>b</ul><ul><li>c", "- a\n\n* b\n\n- c"),
    ("<li>a</li><li>b</li>", "- a\n- b"),
    ("<ul>a<li>b", "a\n\n- b"),
    ("<ul><li><hr>", "- ___"),
    ("<ul><li><blockquote>a<p>b", "- > a\n  >\n  > b"),
    ("<ul><li>a <input type=checkbox checked>", "- a"),
)
def test_nesting(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<ol><li>a<li value=7>b<li>c", "1. a\n\n7) b\n8) c"),
    ("<ol reversed><li>a<li>b<ul><li>x</ul><li>c</ol>", "3. a\n\n2) b\n   - x\n\n1. c"),
    ("<ol reversed start=9><li>a<li>b", "9. a\n\n8) b"),
    ("<ol start=-1><li>a<li>b", "- -1\\. a\n\n0. b"),
    (f"<ol start={'9' * 30}><li>a", "- 999999999999\\. a"),
)
def test_numbers(html, markdown):
    assert converted(html) == markdown


def word(level, marker, text):
    marker = f"<span style='mso-list:Ignore'>{marker}<span>&nbsp; </span></span>"
    return f"<p style='mso-list:l0 level{level} lfo1'>{marker}{text}</p>\n"


@examples(
    (word(1, "1.", "a") + word(2, "a.", "b") + word(1, "2.", "c"), "1. a\n   - a. b\n2. c"),
    (word(1, "·", "a") + "<p>b</p>" + word(2, "o", "c"), "- a\n\nb\n\n- c"),
    (word(1, "①", "a") + word(1, "B", "b"), "- ① a\n- B b"),
    ("".join(f"<ol class=numbered-list start={n}><li>a</ol>" for n in (1, 2)), "1. a\n2. a"),
)
def test_lists_that_editors_fake(html, markdown):
    assert converted(html) == markdown


def test_a_marker_from_word_that_no_list_can_count_stays_text():
    html = "<p style='mso-list:l0 level1'><span style='mso-list:Ignore'>Step 2: </span>Stir"
    assert converted(html) == "Step 2: Stir\n"


def test_a_marker_from_word_in_a_cell_opens_no_list_outside_it():
    html = "<p style='mso-list:level1'><object><table><th>a<td><u style='mso-list:Ignore'>1.</u>b"
    assert converted(html) == "|  |  |\n| --- | --- |\n| a | 1.b |\n"


def floated(marker, block):
    return f"<div style='float:left;width:18pt'>{marker}<br></div>\n{block}<div>&#8203;</div>"


@examples(
    (floated("•", "<p>a</p>") + floated("•", "<p><b>b</b></p>") + "c", "- a\n- **b**\n\nc"),
    (floated("<i>(a)</i>", "<p>a</p>") + floated("4.2", "<p>b</p>"), "*(a)* a\n\n4.2 b"),
    (floated("Note", "<p>a</p>"), "Note\n\na"),
    (floated("(a)", "<h2>a</h2>") + floated("(b)", ""), "(a)\n\n## a\n\n(b)"),
    (floated("(a)", floated("(i)", "<p>a</p>")), "(a)\n\n(i) a"),
)
def test_a_floated_marker_begins_the_block_beside_it(html, markdown):
    assert converted(html) == markdown


def docs(level, text, start=1):
    classes = f"c1 lst-kix_a1-{level}" + " start" * (start == 1)
    return f"<ol class='{classes}' start={start}><li class=c2 style=margin:0>{text}</ol>"


def online(level, text, start):
    item = f"<li class=Ltr role=listitem data-aria-level={level}><p>{text}"
    return f"<div><ol class=NumberListStyle1 start={start}>{item}</ol></div>"


@examples(
    (
        docs(0, "a") + docs(1, "b") + docs(2, "c") + docs(1, "d", 2) + docs(0, "e", 2),
        "1. a\n   1. b\n      1. c\n   2. d\n2. e",
    ),
    (docs(0, "a") + docs(0, "b"), "1. a\n\n1) b"),
    (
        "<ol><li>a<li class=ql-indent-1>b<li class=ql-indent-2>c<li class=ql-indent-1>d<li>e",
        "1. a\n   1. b\n      1. c\n   2. d\n2. e",
    ),
    ("<ul><li aria-level=1>a<li aria-level=2>b</ul>c", "- a\n  - b\n\nc"),
    ("<ul><li aria-level=1>a<ul><li aria-level=2>b", "- a\n  - b"),
    ("<ol><li aria-level=2>a</ol><ol><li aria-level=1>b", "1. a\n\n1) b"),
    ("<ul><li aria-level=3>a<li aria-level=3>b", "- a\n- b"),
    ("<ul><li>a<li aria-level=999999999999>b<li aria-level=-1>c", "- a\n\n  - b\n- c"),
    (
        online(1, "a", 1) + online(2, "b", 1) + online(2, "c", 2) + online(1, "d", 2),
        "1. a\n   1. b\n   2. c\n2. d",
    ),
)
def test_flat_lists_nest_as_their_levels_say(html, markdown):
    assert converted(html) == markdown


def test_a_rule_leaves_an_item_at_its_level():
    html = "<ul><li>a<li class=ql-indent-1>b<li>c"
    assert converted(html, rules={"li": lambda _, text: text.upper()}) == "- A\n  - B\n- C\n"


@examples(
    ("<ol><li data-list=bullet>a<li data-list=bullet>b</ol>", "- a\n- b"),
    ("<ol><li data-list=checked>a<li data-list=unchecked>b</ol>", "- [x] a\n- [ ] b"),
    (
        "<ol><li data-list=bullet>a<li data-list=ordered>b<li data-list=ordered>c",
        "- a\n\n1. b\n2. c",
    ),
    (
        "<ol><li data-list=ordered>a<li data-list=bullet class=ql-indent-1>b"
        "<li data-list=ordered>c<li data-list=ordered class=ql-indent-1>d</ol>",
        "1. a\n   - b\n2. c\n   1. d",
    ),
)
def test_an_item_may_say_what_kind_of_list_it_is_in(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<ol><ol><li>a</ol></ol><ol><li>b</ol>", "1. a\n\n1) b"),
    ("<ol><li>a</ol><ol><ol><li>b</ol></ol>", "1. a\n\n1) b"),
)
def test_lists_stay_apart_though_one_is_inside_a_list_without_items(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<ol type=I start=4><li><p><b>a</b><li value=1990>b", "- IV. **a**\n- MCMXC. b"),
    ("<ol class=loweralpha start=26><li><a href=x>a</a><li>b", "- z. [a](x)\n- aa. b"),
    ("<ol><li>a<ol style='list-style:lower-roman'><li>b</ol><li>c", "1. a\n   - i. b\n2. c"),
    ("<ol><li style=list-style-type:upper-alpha>a<li type=A>b", "- A. a\n- B. b"),
    ("<ol type=a style=list-style-type:decimal><li>a", "1. a"),
    (word(1, "4.2.", "a") + word(1, "(1)", "b"), "- 4.2. a\n- (1) b"),
    ("<ol><li><span class=ltx_tag_item>1.</span><p>a", "1. a"),
    ("<ol>" + "<li><span class=ltx_tag_item>(a)</span> <p>b" * 2, "- (a) b\n- (a) b"),
)
def test_labels_stay_as_written(html, markdown):
    assert converted(html) == markdown


@examples(
    ("<ul class=inline-task-list><li class=checked>a<li>b", "- [x] a\n- [ ] b"),
    ("<ul><li><span data-tag=to-do:completed>a</span>", "- [x] a"),
    ("<p data-tag=to-do,important>a<p>b", "- [ ] a\n\nb"),
)
def test_tasks_of_note_apps(html, markdown):
    assert converted(html) == markdown


def test_the_level_of_a_heading_is_no_level_of_a_list():
    assert converted("<ul><li>a<li role=heading aria-level=2>b") == "- a\n- b\n"


def test_only_the_start_of_an_endless_class_is_searched():
    assert convert(f"<ul class='{'lst-kix_' * 10**5}'><li>a") == "- a\n"
