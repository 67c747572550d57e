"""Read configs and language files, which are YAML 1.2 or JSON. ruamel.yaml parses them."""

import itertools
import json
import re
import unicodedata
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from crossneedle.domain.errors import UserError
from crossneedle.io.numbers import whole_number, without_thousands_commas
from crossneedle.io.text import MEGABYTE, decode, read_bytes, read_text, with_line_feeds, without_code_fence
from crossneedle.io.wrapping import line_joiners

MAX_BYTES = MEGABYTE
_TAG = "tag:yaml.org,2002:"
_CURLY_QUOTED = re.compile("[“”„‘’][^“”„‘’]*[“”‘’]")
# Within quotes the library folds these as YAML 1.1 did, which would change a text unseen.
_FOLDED_SEPARATOR = re.compile("\x85|(?<=\\s)[\u2028\u2029]|[\u2028\u2029](?=\\s)")
_SYNTAX = (
    "Indent with spaces, close each bracket and straight quote, and put single quotes around a value that "
    "holds `: ` or a backslash, or starts with `{`."
)
_TAB = "Indent with spaces, and put no tab around a value or a comment. A text with a tab needs quotes."
_NO_BREAK_SPACE = "YAML takes a no-break space (U+00A0) for a letter. Replace it with a plain space."


def read_mapping(path: Path) -> dict[str, Any]:
    """Read a config. Its prompts stay exactly as YAML gives them, and all other text becomes NFC."""
    text = with_line_feeds(decode(read_bytes(path, MAX_BYTES), path))
    return parse_mapping(without_code_fence(text), str(path))


def read_language_file(path: Path) -> dict[str, Any]:
    """Read a language's sentences. As in an article, text is NFC and wrapped lines are joined."""
    return _parse(without_code_fence(read_text(path, limit=MAX_BYTES)), str(path), _SentenceConstructor)


def parse_mapping(text: str, source: str) -> dict[str, Any]:
    """Read the text of a config. `source` names it in messages."""
    settings = _parse(text, source, _ConfigConstructor)
    return {key: value if key == "prompt_catalog" else _in_nfc(value) for key, value in settings.items()}


def as_yaml(value: object) -> str:
    """Return settings as JSON that `parse_mapping` reads back, with numbers spelt as the user did."""
    if isinstance(value, _SpeltNumber):
        return value.written
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(str(key))}: {as_yaml(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    return json.dumps(value, default=str)


def _parse(text: str, source: str, constructor: type[SafeConstructor]) -> dict[str, Any]:
    """Return the mapping that `text` holds, or raise a `UserError` that names the line and the fix."""
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = constructor
    try:
        if separator := _FOLDED_SEPARATOR.search(text):
            raise ReaderError(source, separator.start(), ord(separator[0]), "unicode", "")
        # YAML allows an anchor's name to be used again, which the library warns of.
        with warnings.catch_warnings(action="ignore"):
            value = reader.load(text)
        # An alias inside its own anchor gives a value without an end.
        json.dumps(value, default=str)
    except MarkedYAMLError as error:
        raise UserError(f"{source}, {_explained(error, text)}") from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UserError(
            f"{source}, line {line}: YAML cannot hold the control character U+{error.character:04X}. "
            f"Remove it, or write it as \\u{error.character:04X} within double quotes."
        ) from None
    # The library lets Python's own errors through for a value such as `!!int x`.
    except (YAMLError, RecursionError, ValueError, LookupError, TypeError, AssertionError) as error:
        raise UserError(f"{source} is not valid YAML ({error}). {_SYNTAX}") from None
    if not isinstance(value, dict | None):
        raise UserError(f"{source} must hold lines such as `key: value`, with a space after the colon.")
    return value or {}


def _explained(error: MarkedYAMLError, text: str) -> str:
    """Return the line of a YAML error, its cause and its fix."""
    unclosed = re.search("flow|quoted|simple key", error.context or "")
    mark = error.context_mark if unclosed else error.problem_mark
    lines = text.split("\n")
    number = min(mark.line if mark else 0, len(lines) - 1)
    if isinstance(error, _UnintendedYaml):
        return f"line {number + 1}: {error.problem}"
    # The parser stumbles only a line later over `key: value` with a no-break space.
    for index in range(max(number - 1, 0), number + 1):
        if re.search("^ *\xa0|[-:]\xa0", lines[index]):
            return f"line {index + 1}: {_NO_BREAK_SPACE}"
    fix = _TAB if "'\\t'" in (error.problem or "") else _SYNTAX
    return (
        f"line {number + 1}: this is not valid YAML ({error.problem}).\n"
        f"    {lines[number].strip()[:100]}\n{fix}"
    )


def _in_nfc(value: Any) -> Any:
    """Return `value` with every text in it, keys included, in Unicode NFC."""
    if isinstance(value, dict):
        return {_in_nfc(key): _in_nfc(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_in_nfc, value))
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


class _UnintendedYaml(MarkedYAMLError):
    """An error for valid YAML that cannot be what the user meant."""

    def __init__(self, node: Node, message: str) -> None:
        super().__init__(problem=message, problem_mark=node.start_mark)


class _SpeltNumber:
    """A number that remembers its spelling, so that a key which takes text gets `1.10` and not `1.1`."""

    written: str

    def __str__(self) -> str:
        return self.written


class _SpeltInt(_SpeltNumber, int):
    """An integer that remembers its spelling."""


class _SpeltFloat(_SpeltNumber, float):
    """A float that remembers its spelling."""


class _ConfigConstructor(SafeConstructor):
    """A builder of Python values from YAML nodes, for which keys and dates are text."""

    def construct_mapping(self, node: MappingNode, deep: bool = False) -> Any:
        """Return a mapping with text keys, and refuse a repeated or malformed key."""
        keys = set()
        for key, _ in node.value:
            if not isinstance(key, ScalarNode):
                raise _UnintendedYaml(
                    key, "a key must be a word. Put quotes around text that starts with `{`."
                )
            if "\xa0" in key.value and not key.style:
                raise _UnintendedYaml(key, _NO_BREAK_SPACE)
            # The library's own check passes over a mapping that has a `<<`.
            if key.value in keys:
                raise _UnintendedYaml(key, f"'{key.value}' is already set above. Keep one of the two.")
            keys.add(key.value)
            if key.value != "<<":
                key.tag = f"{_TAG}str"
        return super().construct_mapping(node, deep)

    def construct_document(self, node: Node) -> Any:
        """Return the whole document, with `sizes` read as whole numbers."""
        document = super().construct_document(node)
        for key, value in node.value if isinstance(node, MappingNode) else ():
            if key.value == "sizes" and document.get("sizes") is not None:
                document["sizes"] = _sizes(value)
        return document

    def construct_text(self, node: ScalarNode) -> str:
        """Return a scalar as text, and refuse one in curly quotes."""
        text: str = self.construct_scalar(node)
        if not node.style and _CURLY_QUOTED.fullmatch(text):
            raise _UnintendedYaml(
                node, f'{text} is in curly quotes, which YAML keeps as text. Use straight ones (").'
            )
        # JSON spells a character beyond U+FFFF as two escapes.
        return text.encode("utf-16", "surrogatepass").decode("utf-16")

    def construct_number(self, node: ScalarNode) -> _SpeltNumber:
        """Return a number that remembers its spelling."""
        number = (
            _SpeltInt(self.construct_yaml_int(node))
            if node.tag == f"{_TAG}int"
            else _SpeltFloat(self.construct_yaml_float(node))
        )
        number.written = node.value
        return number


class _SentenceConstructor(_ConfigConstructor):
    """A builder for language files, which joins wrapped lines as their script needs."""

    def construct_scalar(self, node: ScalarNode) -> str:
        """Return a text without the spaces that YAML puts at line breaks in Chinese or Japanese."""
        text: str = super().construct_scalar(node)
        lines = [line for line in map(str.strip, _source_text(node).strip("\"'").split("\n")) if line]
        for (above, below), joiner in zip(itertools.pairwise(lines), line_joiners(lines), strict=True):
            if not joiner:
                text = text.replace(f"{above} {below}", above + below, 1)
        return unicodedata.normalize("NFC", text)


for _type in ("str", "timestamp", "value", "merge"):
    _ConfigConstructor.add_constructor(_TAG + _type, _ConfigConstructor.construct_text)
for _type in ("int", "float"):
    _ConfigConstructor.add_constructor(_TAG + _type, _ConfigConstructor.construct_number)


def _sizes(node: Node) -> int | list[int]:
    """Return the value of `sizes`, in which a comma may mark thousands.

    That holds for no other key: elsewhere `[1,106]` may be two token ids.
    """
    try:
        if not isinstance(node, SequenceNode):
            return whole_number(node.value)
        sizes = [item.value for item in node.value]
        if node.flow_style:
            sizes = YAML(typ="base", pure=True).load(without_thousands_commas(_source_text(node)))
        return list(map(whole_number, sizes))
    except ValueError as error:
        raise _UnintendedYaml(node, f"sizes: {error}.") from None


def _source_text(node: Node) -> str:
    """Return a node's text as it stands in the file."""
    return str(node.start_mark.buffer)[node.start_mark.index : node.end_mark.index]
