"""Tell what an HTML element is to a reader: prose, code, navigation, or nothing that is seen."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from selectolax.lexbor import LexborNode

from crossneedle.corpus.documents.references import is_cross_reference


class Role(Enum):
    """What becomes of an element's text."""

    # It is left out. A gap ends the passage before it, and a sentence goes on past what is unseen.
    GAP = auto()
    UNSEEN = auto()
    BLOCK = auto()
    INLINE = auto()
    LINK = auto()
    # It stays in its sentence, and no number in it is a fact.
    EXCLUDED = auto()
    # Its digits are written raised or lowered, so that they never run into the number before them.
    RAISED = auto()
    LOWERED = auto()


def _tags(role: Role, names: str) -> dict[str, Role]:
    """Return the same role for each of these tags."""
    return dict.fromkeys(names.split(), role)


_ROLE_OF_TAG = (
    _tags(Role.GAP, "pre xmp listing nav header footer menu dialog h1 h2 h3 h4 h5 h6")
    | _tags(
        Role.UNSEEN,
        "script style noscript template title svg canvas iframe object video audio select textarea "
        "del s strike rt rp annotation annotation-xml",
    )
    | _tags(
        Role.BLOCK,
        "address article aside blockquote body caption center dd details div dl dt fieldset figcaption "
        "figure form hgroup hr legend li main ol p section summary table tbody td tfoot th thead tr ul",
    )
    | _tags(
        Role.INLINE,
        "a abbr acronym b bdi bdo big br cite data dfn em font i img ins mark nobr q ruby small span "
        "strong time u wbr",
    )
    | _tags(Role.EXCLUDED, "code kbd samp tt var math button")
    | {"sup": Role.RAISED, "sub": Role.LOWERED}
)
_NAVIGATION_ROLES = frozenset(
    "navigation banner contentinfo menu menubar search tablist toolbar dialog alertdialog heading doc-toc "  # noqa: SIM905
    "doc-index doc-noteref doc-backlink".split()
)
# Whole names only: themes also have names such as "wy-nav-content" for the prose itself.
_LEFT_OUT_NAME = re.compile(
    r"(?:(?:site|page|main|top|side|doc|md)[-_]?)?"
    r"(?:nav|navbar|navigation|navheader|navfooter|footer|toc|breadcrumbs?|pagination|pager)"
    r"|table-?of-?contents|toctree-wrapper|list-of-\w+|sphinxsidebar|cookie-(?:banner|consent|notice)"
    r"|sr-only|visually-?hidden|screen-reader-text|headerlink|mw-editsection|katex-mathml"
    r"|footnote-?(?:ref|reference|backref|back)|fn-bracket|backrefs?|linenos"
)
_HIDING_NAMES = frozenset({"hidden", "d-none", "is-hidden"})
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_HEADING_NAMES = frozenset({"title", "admonition-title", "admonition_header", "rubric"})
_CODE_NAMES = frozenset({"literallayout", "programlisting", "mermaid", "codehilite"})
_REFERENCE_NAMES = frozenset({"xref", "citerefentry", "std-numref", "math", "arithmatex", "katex"})
_RAISED_NAMES = frozenset({"footnote", "fn", "sup", "super", "superscript"})
_RAISING_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTE_TARGET = re.compile(r"#(?:user-content-|_)?(?:fn|ftn|edn|foot|note|cite|sdfootnote)", re.IGNORECASE)
_ENDS_IN_A_WORD = re.compile(r"[\da-z.,%€]")
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\d{1,3}|[a-z*†‡↩\ufe0e^]{1,2})[\])]?\s*")


def role_of(node: LexborNode, tag: str) -> Role:
    """Return what becomes of the text of an element with this tag."""
    role = _ROLE_OF_TAG.get(tag) or (Role.INLINE if _stands_in_text(node) else Role.BLOCK)
    attributes = node.attributes
    if not attributes or role in (Role.GAP, Role.UNSEEN):
        return role
    names = (attributes.get("class") or "").lower().split()
    if _is_hidden(attributes, names) or _is_navigation(tag, attributes, names):
        return Role.GAP if role is Role.BLOCK else Role.UNSEEN
    if role is Role.BLOCK:
        return Role.GAP if _HEADING_NAMES.intersection(names) or _CODE_NAMES.intersection(names) else role
    if _REFERENCE_NAMES.intersection(names):
        return Role.EXCLUDED
    if tag == "a" and "href" in attributes:
        return _role_of_link(node, attributes["href"] or "")
    if _RAISED_NAMES.intersection(names) or _RAISING_STYLE.search(attributes.get("style") or ""):
        return Role.RAISED
    return role


def _stands_in_text(node: LexborNode) -> bool:
    """Return whether an element has text right beside it. That makes an unknown one part of a sentence."""
    return any(other and (other.text_content or "").strip() for other in (node.prev, node.next))


def _is_hidden(attributes: Mapping[str, str | None], names: list[str]) -> bool:
    """Return whether an element is hidden. A tab or an answer that opens on a click is not."""
    if attributes.get("role") in ("tabpanel", "region") or attributes.get("hidden") == "until-found":
        return False
    if _HIDING_NAMES.intersection(names) and not _SHOWN_ON_WIDE_SCREENS.search(" ".join(names)):
        return True
    is_unspoken = attributes.get("aria-hidden") == "true"
    return "hidden" in attributes or is_unspoken or bool(_HIDING_STYLE.search(attributes.get("style") or ""))


def _is_navigation(tag: str, attributes: Mapping[str, str | None], names: list[str]) -> bool:
    """Return whether an element's role, class or id says that it leads around the site or the page."""
    # A section's id is made from its heading, which may well be "Navigation".
    named = names or ([(attributes.get("id") or "").lower()] if tag in ("div", "ul", "ol", "table") else [])
    return attributes.get("role") in _NAVIGATION_ROLES or any(map(_LEFT_OUT_NAME.fullmatch, named))


def _role_of_link(link: LexborNode, target: str) -> Role:
    """Return whether a link is the mark of a footnote, a cross-reference, or prose."""
    text = link.text()
    if _NOTE_MARK.fullmatch(text) and "#" in target:
        is_raised = any(near and near.tag == "sup" for near in (link.parent, link.first_child))
        before = (link.prev.text_content or "") if link.prev else ""
        if is_raised or _ENDS_IN_A_WORD.match(before[-1:]) or _NOTE_TARGET.search(target):
            return Role.UNSEEN
    return Role.EXCLUDED if is_cross_reference(text) or text.strip() == target else Role.LINK
