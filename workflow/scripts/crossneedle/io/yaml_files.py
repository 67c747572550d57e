"""YAML and JSON as people type them, without the traps of YAML 1.1.

Only `true` and `false` are booleans, so `no` is Norwegian. No number is octal, and dates stay text.
"""

import itertools
import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from crossneedle.domain.errors import UserError
from crossneedle.io.numbers import GROUPED, whole_number, without_thousands_commas
from crossneedle.io.text import MEGABYTE, read_text, without_code_fence
from crossneedle.io.wrapping import gaps

MAX_BYTES = MEGABYTE
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_FLOAT = re.compile(r"[+-]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][+-]?[0-9]{1,2})?")
_SPACE_IN_SYNTAX = re.compile(r"(?:^(?:-\s)?|[{,]\s?)[A-Za-z0-9_.-]+:\s+|^-\s+|,\xa0|\s#")
_CURLY_QUOTED = re.compile("[“”„‘’][^“”„‘’]*[“”‘’]")
_SYNTAX = (
    "Indent with spaces, close each bracket and straight quote, and put single quotes around a value that "
    "holds `: ` or a backslash, or starts with `{`."
)


def read_mapping(path: Path, language: str | None = None) -> dict[str, Any]:
    return parse_mapping(without_code_fence(read_text(path, language, limit=MAX_BYTES)), str(path))


def parse_mapping(text: str, source: str) -> dict[str, Any]:
    # JSON may be indented with tabs.
    lines = (text.replace("\t", " ") if text.lstrip().startswith("{") else text).split("\n")
    try:
        value = yaml.load("\n".join(map(_with_plain_spaces, lines)), _Loader)
    except yaml.MarkedYAMLError as error:
        unclosed = re.search("flow|quoted|simple key", error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        number = min(mark.line if mark else 0, len(lines) - 1)
        cause = f"this is not valid YAML ({error.problem}).\n    {lines[number].strip()[:100]}\n{_SYNTAX}"
        raise UserError(f"{source}, line {number + 1}: {error.note or cause}") from None
    except (yaml.YAMLError, RecursionError, UnicodeError) as error:
        raise UserError(f"{source} is not valid YAML ({error}). {_SYNTAX}") from None
    if not isinstance(value, dict | None):
        raise UserError(f"{source} must hold lines such as `key: value`, with a space after the colon.")
    return value or {}


def _with_plain_spaces(line: str) -> str:
    """YAML knows no other space between words. A tab that indents stays an error: its width is unknown."""
    content = line.strip()
    indent = line[: line.index(content)].replace("\xa0", " ")
    return indent + _SPACE_IN_SYNTAX.sub(
        lambda found: found[0].replace("\xa0", " "), content.replace("\t", " ")
    )


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _fault(key_node, "a key must be a word. Put quotes around text that starts with `{`.")
            if (key := _string(key_node)) in mapping:
                raise _fault(key_node, f"'{key}' is already set above. Keep one of the two.")
            mapping[key] = self._value_of(key, value_node)
        parents = mapping.pop("<<", [])
        for parent in parents if isinstance(parents, list) else [parents]:
            if not isinstance(parent, dict):
                raise _fault(node, "`<<` takes a mapping, such as `*defaults`.")
            mapping = parent | mapping
        return mapping

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> Any:
        text = _string(node)
        if getattr(node, "style", None) or _source(node).startswith("!!str"):
            return text
        if _CURLY_QUOTED.fullmatch(text):
            raise _fault(node, f'{text} is in curly quotes, which YAML keeps as text. Use straight ones (").')
        if len(text) < 30 and (re.fullmatch("[+-]?[0-9]+", text) or GROUPED.fullmatch(text)):
            return int(re.sub("[^0-9+-]", "", text))
        return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)

    def _value_of(self, key: str, node: yaml.Node) -> Any:
        value = self.construct_object(node)
        if key == "study" and isinstance(value, int | float):
            return node.value
        # Only here is a comma inside brackets a thousands mark: elsewhere `[1,106]` may be two token ids.
        if key != "sizes" or value is None:
            return value
        try:
            if not isinstance(node, yaml.SequenceNode):
                return whole_number(node.value)
            sizes = [item.value for item in node.value]
            if node.flow_style:
                sizes = yaml.load(without_thousands_commas(_source(node)), yaml.BaseLoader)
            return list(map(whole_number, sizes))
        except ValueError as error:
            raise _fault(node, f"sizes: {error}.") from None


def _string(node: yaml.Node) -> str:
    text: str = node.value
    # YAML folds each line break into a space, which is wrong for Chinese or Japanese.
    lines = [line for line in map(str.strip, _source(node).strip("\"'").split("\n")) if line]
    for (above, below), gap in zip(itertools.pairwise(lines), gaps(lines), strict=True):
        if not gap:
            text = text.replace(f"{above} {below}", above + below, 1)
    # JSON spells a character beyond U+FFFF as two escapes.
    return unicodedata.normalize("NFC", text.encode("utf-16", "surrogatepass").decode("utf-16"))


def _source(node: yaml.Node) -> str:
    return str(node.start_mark.buffer)[node.start_mark.index : node.end_mark.index]


def _fault(node: yaml.Node, message: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem_mark=node.start_mark, note=message)
