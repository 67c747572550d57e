"""Read Markdown by way of HTML, without what site generators add to it."""

import re
from dataclasses import replace
from functools import cache

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from crossneedle.corpus.documents.html import FileText, read_html
from crossneedle.corpus.documents.templates import CODE_SPAN, without_template_tags

_BRACES = r"(?<braces>\{(?:[^{}\n]++|\n(?!\n)|(?&braces))*+\})"
_COMPONENT = regex.compile(
    rf"(?<code>{CODE_SPAN})|(?<tag></?[A-Z][a-z][\w.]*+(?=[\s/>])(?:\"[^\"\n]*+\"|[^<>{{}}]|{_BRACES}){{0,2000}}+>)"
)
_MDX_STATEMENT = re.compile(
    r"^(?:import (?:.* from )?['\"]|import \{|export (?:const|default|function|let) )", re.MULTILINE
)
# The fences of admonitions, and the lines that include files or a table of contents.
_DIRECTIVE = re.compile(r"^[ \t]*(?::{3,}|/{3}(?= |$)|-+8<-+|\[\[?_?(?:TOC|toc)_?\]\]?$).*", re.MULTILINE)
_TAB = re.compile(r"^([ \t]*)===[+!]? (?=\")", re.MULTILINE)
# Attribute lists, the labels of alerts, and MDX's comments.
_ANNOTATION = re.compile(
    rf"({CODE_SPAN})|\{{(?::| ?[.#][a-zA-Z]| ?[\w-]+=)[^{{}}\n]*\}}|\[![A-Za-z]+\]|\{{/\*[^{{}}]*\*/\}}"
)
# Text from a web page may have a no-break space after a marker.
_PASTED_MARKER = re.compile(r"^(#{1,6}|[-*+>]|\d+\.)\xa0", re.MULTILINE)
# CommonMark sees no emphasis between a Chinese letter and punctuation, though authors mean it.
_STRAY_EMPHASIS = re.compile(r"(?<=[^\x00-\x7f])\*\*|\*\*(?=[^\x00-\x7f])")


def read_markdown(text: str, *, is_mdx: bool) -> FileText:
    """Return the prose of Markdown that has no front matter."""
    text = without_template_tags(_PASTED_MARKER.sub(r"\1 ", text))
    bare = _COMPONENT.sub(lambda found: found["code"] or "", text)
    # In MDX, the content of a component is indented, and is no code for that.
    has_components = is_mdx or bool(_MDX_STATEMENT.search(text) and "</" in text and bare != text)
    parser = _parser(indents_code=not has_components)
    tokens = parser.parse(_ANNOTATION.sub(r"\1", _TAB.sub(r"\1!!! tab ", _DIRECTIVE.sub("", bare))))
    _mend(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    return replace(read_html(_STRAY_EMPHASIS.sub("", html)), declared="")


@cache
def _parser(*, indents_code: bool) -> MarkdownIt:
    """Return a parser for CommonMark with the extensions that most generators share."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, always_match_refs=True, move_to_end=False, inline=False)
    parser.use(admon_plugin).use(deflist_plugin).use(tasklists_plugin)
    return parser if indents_code else parser.disable("code")


def _mend(tokens: list[Token]) -> None:
    """Empty the paragraphs that are MDX's code, and give back the day that was taken for a list's number."""
    for at, token in enumerate(tokens):
        if token.type == "inline" and token.level == 1 and _MDX_STATEMENT.match(token.content):
            token.children = []
        # The German "3. Oktober" begins a list of one item, with one paragraph.
        is_numbered = token.type == "ordered_list_open" and tokens[at + 1].markup == "."
        if is_numbered and "start" in token.attrs and tokens[at + 2].type == "paragraph_open":
            children = tokens[at + 3].children
            if children and tokens[at + 6].type == "ordered_list_close":
                children.insert(0, Token("text", "", 0, content=f"{tokens[at + 1].info}. "))
