"""Read a user's tables of covariates: a row for each language, and a column for each of its properties."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from pathlib import Path
from unicodedata import normalize

from babel.numbers import parse_decimal

from crossneedle.config.explain import BUILT_IN
from crossneedle.domain.errors import UserError, refuse
from crossneedle.io.languages import language_named_by
from crossneedle.io.notices import notice
from crossneedle.io.tables import InputRow, read_table

# A property's value for each language: all numbers, or all labels.
Property = Mapping[str, float] | Mapping[str, str]

# One writes a decimal point and thousands with a comma, and the other the reverse.
_NUMBER_STYLES = ("en", "de")


def read_covariates(explain: Sequence[str], languages: Collection[str]) -> dict[str, Property]:
    """Return the properties in the tables that `explain` names, by heading. Each must cover `languages`."""
    found: dict[str, Property] = {}
    taken = {name: "a property that `explain` names" for name in explain if name in BUILT_IN}
    for path in (Path(name) for name in explain if name not in BUILT_IN):
        for name, values in _properties_in(path, languages):
            if other := taken.get(name.casefold()):
                raise UserError(f"{path} has a column '{name}', and that is also {other}. Rename it.")
            found[name], taken[name.casefold()] = values, f"a column of {path}"
    return found


def _properties_in(path: Path, languages: Collection[str]) -> Iterator[tuple[str, Property]]:
    """Yield each column of one table that could explain anything, with its heading."""
    table = read_table(path, [["language"]], reads_all=True)
    table.mention_unread()
    if not (names := [name for name in table.columns if name != "language"]):
        raise UserError(f"{path} has no column but `language`. Add one for each property, such as `family`.")
    rows = _rows_by_language(path, table.rows, languages)
    refuse(
        f"{path}, line {row.line}: '{name}' is empty for {tag}. Fill it in, or remove the column."
        for name in names
        for tag, row in rows.items()
        if not row.cells[name]
    )
    for name in names:
        if numbers := _numbers(path, name, list(rows.values())):
            yield name, dict(zip(rows, numbers, strict=True))
            continue
        spelt = {row.cells[name].casefold(): row.cells[name] for row in reversed(rows.values())}
        if len(spelt) == len(rows):
            notice(f"{path}: no two languages have the same '{name}', so that column is left out.")
        else:
            yield name, {tag: spelt[row.cells[name].casefold()] for tag, row in rows.items()}


def _rows_by_language(
    path: Path, rows: Sequence[InputRow], languages: Collection[str]
) -> dict[str, InputRow]:
    """Return the row of each of `languages`. A table may have any others."""
    found: dict[str, InputRow] = {}
    unknown = []
    for row in rows:
        if (tag := language_named_by(row.cells["language"])) is None:
            unknown.append(f" Line {row.line} has '{row.cells['language']}', which is not one language.")
        elif tag in languages:
            # Full-width letters and digits are the same as plain ones.
            row = replace(row, cells={name: normalize("NFKC", cell) for name, cell in row.cells.items()})
            first = found.setdefault(tag, row)
            if first.cells | {"language": tag} != row.cells | {"language": tag}:
                raise UserError(f"{path}, lines {first.line} and {row.line}: both are about {tag}. Keep one.")
    if lacking := sorted(set(languages) - set(found)):
        raise UserError(
            f"{path} has no row for {', '.join(lacking)}. Add one for each.{''.join(unknown[:3])}"
        )
    return dict(sorted(found.items()))


def _numbers(path: Path, name: str, rows: Sequence[InputRow]) -> list[float] | None:
    """Return a column as numbers, which are all written in one style, or None if it holds labels."""
    cells = [row.cells[name] for row in rows]
    readings = list(map(_readings, cells))
    if not any(readings):
        return None
    for row, cell, own in zip(rows, cells, readings, strict=True):
        if not own or cell.endswith("%") != cells[0].endswith("%"):
            raise UserError(
                f"{path}, line {row.line}: '{cell}' is not a number like the others under '{name}'. "
                "Write every cell as a plain number, or every one as a label."
            )
    styles = [style for style in _NUMBER_STYLES if all(style in own for own in readings)]
    columns = {tuple(own[style] for own in readings) for style in styles}
    # Programs write 1.250 for one and a quarter, but beside 950 it is more likely to have thousands.
    if "en" in styles and not any("," in cell for cell in cells):
        plain = tuple(own["en"] for own in readings)
        if "." in cells[plain.index(max(plain))]:
            columns = {plain}
    if len(columns) != 1:
        marked = next(row for row, cell in zip(rows, cells, strict=True) if not set(cell).isdisjoint(".,"))
        raise UserError(
            f"{path}, line {marked.line}: under '{name}' it is not clear whether a mark, as in "
            f"'{marked.cells[name]}', stands for thousands or decimals. Write 1250 or 1.25."
        )
    return list(columns.pop())


def _readings(cell: str) -> dict[str, float]:
    """Return the number that a cell spells in each style. A percentage is its number of points."""
    text, found = "".join(cell.removesuffix("%").split()).replace("\u2212", "-"), {}
    for style in _NUMBER_STYLES:
        with suppress(ValueError):
            found[style] = float(parse_decimal(text, style, strict=True))
    with suppress(ValueError):
        found["en"] = float(text)
    return {style: number for style, number in found.items() if isfinite(number)}
