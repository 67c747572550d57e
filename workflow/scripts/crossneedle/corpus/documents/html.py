"""Read the prose of HTML: its paragraphs, list items, definitions and rows, whichever tags hold them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crossneedle.corpus.documents import marks
from crossneedle.corpus.documents.elements import Role, role_of
from crossneedle.corpus.documents.references import RAISED_DIGITS
from crossneedle.corpus.documents.table_rows import RowWriter, TableCell, labelled

# HTML takes XHTML's <script/> for the start of a script, which then swallows the page.
_SELF_CLOSED = re.compile(
    r"<(?!(?:br|hr|img|link|meta)\b)([a-z][\w:-]*+)((?:\s[^<>]*[\s\"'])?\s?)/>", re.IGNORECASE
)
_CONTAINER = re.compile(
    r"<(/?)(?:div|section|article|aside|blockquote|center|details|ul|ol|dl)\b[^<>]*>", re.IGNORECASE
)
_DEEPEST = 500
_RAISED = str.maketrans("0123456789+-−()[]", f"{RAISED_DIGITS}⁺⁻⁻⁽⁾⁽⁾", " *†‡")
_LONGEST_MARK = 4
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# A cell with more is a column of the page, even below a heading.
_MOST_PARAGRAPHS = 5
_HEADINGS = "h1, h2, h3, h4, h5, h6"


@dataclass(frozen=True)
class FileText:
    """What a file says, before its lines become passages."""

    title: str
    # One marked line for each block.
    lines: list[str]
    # The language that the file claims, as it is written there.
    declared: str = ""


def read_html(html: str) -> FileText:
    """Return the prose of a page or of a fragment."""
    tree = LexborHTMLParser(_flattened(_SELF_CLOSED.sub(r"<\1\2></\1>", html)), scripting=True)
    mains = tree.css("main:not([hidden]), [role=main]")
    content = mains[0] if len(mains) == 1 else tree.body
    if content is None or tree.root is None:
        return FileText("", [])
    title = content.css_first("h1") or tree.css_first("head > title") or content.css_first(_HEADINGS)
    attributes = tree.root.attributes
    return FileText(
        " ".join(map(marks.unmarked, _Walk().lines_of(title))).strip(" ¶#") if title else "",
        _Walk().lines_of(content),
        attributes.get("lang") or attributes.get("xml:lang") or "",
    )


def _flattened(html: str) -> str:
    """Return HTML that nests no deeper than browsers allow. The parser's time is quadratic in the depth."""
    depth = 0

    def replacement(tag: re.Match[str]) -> str:
        nonlocal depth
        outside = max(0, depth - 1) if tag[1] else depth
        depth = outside if tag[1] else depth + 1
        return tag[0] if outside < _DEEPEST else "<hr>"

    return _CONTAINER.sub(replacement, html)


@dataclass
class _OpenTable:
    """A table that is being read."""

    writer: RowWriter = field(default_factory=RowWriter)
    # The cells of the present row, and where that row and its present cell begin among the lines.
    cells: list[TableCell] = field(default_factory=list)
    row_start: int = 0
    cell_start: int = 0
    # Whether the row arranges the page, and states nothing as a whole.
    is_layout: bool = False
    has_rows: bool = False


class _Walk:
    """One pass over an element's content, which takes each piece of text once and needs no recursion."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._open: list[tuple[LexborNode, str, Role]] = []
        self._within: dict[Role | str, int] = dict.fromkeys(
            (Role.LINK, Role.EXCLUDED, Role.RAISED, Role.LOWERED, "dt"), 0
        )
        self._tables: list[_OpenTable] = []
        # The terms that wait for their definition.
        self._terms: list[str] = []

    def lines_of(self, root: LexborNode) -> list[str]:
        """Return a marked line for each block within `root`."""
        node = root.first_child
        while node is not None or self._open:
            if node is None:
                node, tag, role = self._open.pop()
                self._leave(node, tag, role)
            elif (tag := node.tag or "-") == "-text":
                self._add(node.text_content or "")
            elif not tag.startswith("-") and self._enter(node, tag):
                node = node.first_child
                continue
            node = node.next
        self._end_block()
        return self._lines

    def _add(self, text: str) -> None:
        """Add text to the present block, marked by what it stands in."""
        text = marks.plain(text)
        if self._within[Role.RAISED] or self._within[Role.LOWERED]:
            text = _shifted(text, _RAISED if self._within[Role.RAISED] else _LOWERED)
        if self._within[Role.EXCLUDED]:
            text = marks.excluded(text)
        elif self._within[Role.LINK]:
            text = marks.linked(text)
        if self._pieces or text.strip():
            self._pieces.append(text)

    def _end_block(self) -> None:
        """Make a line of the text so far."""
        if self._pieces:
            line = marks.one_line("".join(self._pieces))
            self._pieces.clear()
            if not marks.unmarked(line).strip():
                return
            if self._within["dt"]:
                self._terms.append(line)
            else:
                self._lines.append(labelled(", ".join(self._terms), line))
                self._terms.clear()

    def _enter(self, node: LexborNode, tag: str) -> bool:
        """Begin an element, and return whether its content is to be read."""
        role = role_of(node, tag)
        if role is Role.BLOCK or role is Role.GAP:
            self._end_block()
        if role is Role.GAP or role is Role.UNSEEN:
            return False
        if tag == "br":
            self._break_line()
        elif role is Role.BLOCK:
            self._enter_block(tag)
        self._count(tag, role, 1)
        self._open.append((node, tag, role))
        return True

    def _count(self, tag: str, role: Role, step: int) -> None:
        """Keep count of the open elements that mark or change their text."""
        for kind in (tag, role):
            if kind in self._within:
                self._within[kind] += step

    def _break_line(self) -> None:
        """Add a line break. Two in a row end a paragraph."""
        while self._pieces and not self._pieces[-1].strip():
            self._pieces.pop()
        if self._pieces[-1:] == [marks.BREAK]:
            self._end_block()
        else:
            self._pieces.append(marks.BREAK)

    def _enter_block(self, tag: str) -> None:
        """Note where a table, a row or a cell begins."""
        here = len(self._lines)
        if tag == "table":
            if self._tables:
                self._tables[-1].is_layout = True
            self._tables.append(_OpenTable())
        elif tag == "tr" and self._tables:
            table = self._tables[-1]
            table.cells, table.row_start, table.is_layout = [], here, False
        elif tag in ("td", "th") and self._tables:
            self._tables[-1].cell_start = here

    def _leave(self, node: LexborNode, tag: str, role: Role) -> None:
        """End an element."""
        if role is Role.BLOCK:
            self._end_block()
        self._count(tag, role, -1)
        if tag in ("dd", "dl"):
            # A term stays by itself if nothing defines it.
            self._lines += self._terms
            self._terms.clear()
        elif tag == "table":
            self._tables.pop()
        elif tag in ("td", "th") and self._tables:
            self._end_cell(node, self._tables[-1])
        elif tag == "tr" and self._tables:
            self._end_row(self._tables[-1])

    def _end_cell(self, node: LexborNode, table: _OpenTable) -> None:
        """Add a cell to its row."""
        in_head = node.parent and node.parent.parent and node.parent.parent.tag == "thead"
        count = len(self._lines) - table.cell_start
        table.is_layout |= count > (_MOST_PARAGRAPHS if table.writer.has_headings else 1) and not in_head
        if table.is_layout:
            return
        is_heading = node.tag == "th" or bool(in_head) or (not table.has_rows and _is_bold(node))
        text = _joined(self._lines[table.cell_start :])
        table.cells.append(TableCell(text, is_heading, _span(node, "colspan"), _span(node, "rowspan")))

    def _end_row(self, table: _OpenTable) -> None:
        """Put one line for a row in the place of those of its cells."""
        line = table.writer.line_for(table.cells)
        table.has_rows = True
        if not table.is_layout:
            self._lines[table.row_start :] = [line] if line else []


def _shifted(text: str, forms: Mapping[int, int | None]) -> str:
    """Return text with its digits, of any script, raised or lowered. Small print stays as it is."""
    if len(text.strip()) > _LONGEST_MARK and any(map(str.isalpha, text)):
        return text
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text).translate(forms)


def _joined(lines: list[str]) -> str:
    """Return the paragraphs of a cell as one line."""
    return marks.one_line(marks.BREAK.join(lines)) if len(lines) > 1 else "".join(lines)


def _is_bold(cell: LexborNode) -> bool:
    """Return whether all of a cell's text is bold, which is how editors make a row of headings."""
    bold = cell.css_first("b, strong")
    return bold is not None and bold.text().strip() == cell.text().strip()


def _span(cell: LexborNode, attribute: str) -> int:
    """Return how many columns or rows a cell spans."""
    written = (cell.attributes.get(attribute) or "").strip()
    return max(1, int(written)) if written.isdecimal() and len(written) < 5 else 1
