"""YAML and JSON as people type them, without the traps of YAML 1.1.

Only `true` and `false` are booleans, so `no` is Norwegian. No number is octal, and dates stay text.
"""

import itertools
import json
import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from crossneedle.core.errors import UserError
from crossneedle.inputs.numbers import GROUPED, whole_number
from crossneedle.inputs.text import MEGABYTE, read_text, without_code_fence
from crossneedle.inputs.wrapping import gaps

MAX_BYTES = MEGABYTE
_MAX_VALUES = 200_000
_MAX_DEPTH = 30
# Only under this key is a comma inside brackets read as a thousands mark: `[1,106]` may be two token ids.
_SIZES = "sizes"
# No haystack has fewer words, so `[2,500]` cannot be two sizes.
_SMALLEST_SIZE = 20
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_FLOAT = re.compile(r"[+-]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][+-]?[0-9]{1,2})?")
_SPACE_IN_SYNTAX = re.compile(r"(?:^(?:-\s)?|[{,]\s?)[A-Za-z0-9_.-]+:\s+|^-\s+|,\xa0|\s#")
_CURLY_QUOTED = re.compile("[“”„‘’][^“”„‘’]*[“”‘’]")


def read_mapping(path: Path, language: str | None = None) -> dict[str, Any]:
    text = without_code_fence(read_text(path, language, limit=MAX_BYTES))
    text = "\n".join(map(_with_plain_spaces, text.split("\n")))
    try:
        if _is_json(text):
            text = text.replace("\t", " ")
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise _syntax_error(path, text, error) from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply. Check its brackets.") from None
    value = None if root is None else _Builder(path, text).build(root)
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise UserError(f"{path} must hold lines such as `key: value`, with a space after the colon.")
    return value


def _with_plain_spaces(line: str) -> str:
    """YAML knows no other space between words. A tab that indents stays an error: its width is unknown."""
    content = line.strip()
    indent = line[: line.index(content)].replace("\xa0", " ")
    return indent + _SPACE_IN_SYNTAX.sub(
        lambda found: found[0].replace("\xa0", " "), content.replace("\t", " ")
    )


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _syntax_error(path: Path, text: str, error: yaml.YAMLError) -> UserError:
    lines = text.split("\n")
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        number = text.count("\n", 0, getattr(error, "position", 0))
        return UserError(
            f"{path}, line {number + 1}: YAML does not allow one of its characters. Retype the line."
        )
    number = min(error.problem_mark.line, len(lines) - 1)
    unclosed = re.search("flow|quoted|simple key", error.context or "")
    if unclosed and error.context_mark:
        number = error.context_mark.line
    line = lines[number]
    if "\t" in line:
        fix = "Replace the tab with spaces."
    elif re.search("[“”„‘’]", line):
        fix = 'Put the value in straight quotes ("), not curly ones.'
    elif "escape" in f"{error.problem}":
        fix = "Write / in a path, or put a value with backslashes in single quotes."
    elif "single document" in f"{error.context}":
        fix = "Remove this `---`: the file must be one document."
    elif unclosed:
        fix = "Check that each bracket and quote is closed, and that each key is followed by `: `."
    else:
        fix = "Check the indentation, and put quotes around a value that holds `: ` or starts with `{`."
    return UserError(
        f"{path}, line {number + 1}: this is not valid YAML ({error.problem}).\n"
        f"    {line.strip()[:100]}\n{fix}"
    )


class _Builder:
    """Turns YAML's nodes, which still know their place in the file, into plain values."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._text = text
        self._values = 0

    def build(self, node: yaml.Node, depth: int = 0) -> Any:
        self._values += 1
        if self._values > _MAX_VALUES or depth > _MAX_DEPTH:
            raise self._error(
                node, "the file is nested too deeply, or its aliases repeat too much. Simplify it."
            )
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._error(
                    key_node, "a key must be a word. Put quotes around text that starts with `{`."
                )
            key = self._string(key_node)
            if key in lines:
                raise self._error(
                    key_node, f"'{key}' is already set on line {lines[key]}. Keep one of the two."
                )
            lines[key] = key_node.start_mark.line + 1
            value = self._sizes(value_node, depth) if key == _SIZES else self.build(value_node, depth)
            if key != "<<":
                own[key] = value
                continue
            for parent in value if isinstance(value, list) else [value]:
                if not isinstance(parent, dict):
                    raise self._error(key_node, "`<<` takes a mapping, such as `*defaults`.")
                inherited = parent | inherited
        return inherited | own

    def _scalar(self, node: yaml.ScalarNode) -> Any:
        text = self._string(node)
        if node.style or self._text.startswith("!!str", node.start_mark.index):
            return text
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if len(text) < 30 and (re.fullmatch("[+-]?[0-9]+", text) or GROUPED.fullmatch(text)):
            return int(re.sub("[^0-9+-]", "", text))
        if _FLOAT.fullmatch(text):
            return float(text)
        if _CURLY_QUOTED.fullmatch(text):
            raise self._error(
                node, f'{text} is in curly quotes, which YAML keeps as text. Use straight ones (").'
            )
        return text

    def _string(self, node: yaml.ScalarNode) -> str:
        text: str = node.value
        source = self._text[node.start_mark.index : node.end_mark.index].strip("\"'")
        # YAML folds each line break into a space, which is wrong for Chinese or Japanese.
        lines = [line for line in map(str.strip, source.split("\n")) if line]
        for (above, below), gap in zip(itertools.pairwise(lines), gaps(lines), strict=True):
            if not gap:
                text = text.replace(f"{above} {below}", above + below, 1)
        try:
            # JSON spells a character beyond U+FFFF as two escapes.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self._error(
                node, "a \\u escape is half of a character. Type the character itself."
            ) from None
        return unicodedata.normalize("NFC", text)

    def _sizes(self, node: yaml.Node, depth: int) -> Any:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        for item in items:
            if isinstance(item, yaml.ScalarNode) and _FLOAT.fullmatch(item.value):
                try:
                    whole_number(item.value)
                except ValueError as error:
                    raise self._error(item, f"{error}.") from None
        if not isinstance(node, yaml.SequenceNode):
            return self.build(node, depth)
        runs: list[list[yaml.Node]] = []
        for item in items:
            if runs and self._touch(runs[-1][-1], item):
                runs[-1].append(item)
            else:
                runs.append([item])
        marks_thousands = any(item.value.startswith("0") for run in runs for item in run[1:])
        return [size for run in runs for size in self._sizes_in(run, marks_thousands, depth)]

    def _touch(self, left: yaml.Node, right: yaml.Node) -> bool:
        """Whether two items are digits with nothing but a comma between them."""
        return bool(re.fullmatch("[0-9]+,[0-9]+", self._text[left.start_mark.index : right.end_mark.index]))

    def _sizes_in(self, run: list[yaml.Node], marks_thousands: bool, depth: int) -> list[Any]:
        if len(run) == 1:
            return [self.build(run[0], depth + 1)]
        groups = [item.value for item in run]
        written = ",".join(groups)
        if GROUPED.fullmatch(written):
            certain = len(groups) == 2 and (marks_thousands or int(groups[0]) < _SMALLEST_SIZE)
            if certain or set(groups[1:]) == {"000"}:
                return [int("".join(groups))]
        elif not any(group.startswith("0") or len(group) == 1 for group in groups):
            return [self.build(item, depth + 1) for item in run]
        raise self._error(
            run[0],
            f"'{written}' is ambiguous, since a comma may mark thousands or separate sizes. "
            "Write each size with digits alone and a space after its comma, as in [1000, 2500].",
        )

    def _error(self, node: yaml.Node, message: str) -> UserError:
        return UserError(f"{self._path}, line {node.start_mark.line + 1}: {message}")
