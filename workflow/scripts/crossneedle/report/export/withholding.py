"""Keep facts and articles that may not be passed on out of an export."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
import regex

from crossneedle.analysis.schemas import COLUMNS
from crossneedle.analysis.tsv import read_result, write_result
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.io.files import read_json, write_json
from crossneedle.io.wrapping import is_unspaced

_CONFLICT_COLUMNS = ("category", "rests_on_category")
_VALUE_COLUMNS = ("x1", "x2", "true_value")
_TELLING = {*_CONFLICT_COLUMNS, *_VALUE_COLUMNS, "cluster", "page"}


def without_facts(rows: pl.DataFrame, given: ConflictSet) -> pl.DataFrame:
    """Return `rows` with facts, groups and pages numbered, and their two values called a and b.

    Even an id can give a fact away.
    """
    conflicts = _numbered("conflict", {conflict.id for conflict in given.conflicts})
    groups = _numbered("group", {conflict.cluster for conflict in given.conflicts})
    pages = _numbered("page", {conflict.page for conflict in given.conflicts})
    names = dict.fromkeys(_CONFLICT_COLUMNS, conflicts) | {"cluster": groups, "page": pages}
    first_value = pl.col("category").replace({conflict.id: conflict.plain[0] for conflict in given.conflicts})
    columns = {
        # A name that we do not know becomes empty.
        **{key: pl.col(key).replace_strict(new, default=None) for key, new in names.items()},
        **{
            key: (pl.col(key) == first_value).replace_strict({True: "a", False: "b"}, return_dtype=pl.String)
            for key in _VALUE_COLUMNS
        },
    }
    return rows.with_columns(**{key: column for key, column in columns.items() if key in rows.columns})


def remove_facts(given: ConflictSet, export: Path) -> None:
    """Rewrite an export's tables and provenance so that they name no fact or value."""
    for table, columns in COLUMNS.items():
        if not _TELLING.isdisjoint(columns) and (export / table).is_file():
            write_result(export, table, without_facts(read_result(export, table), given))
    if (export / "provenance.json").is_file():
        record = read_json(export / "provenance.json")
        record["config"]["spellings"], record["conflicts"]["left_out"] = {}, []
        described = (model.get("settings", {}) for model in record["models"].values())
        for entry in (*record["config"]["model_catalog"].values(), *described):
            entry.get("reader", {}).pop("surnames", None)
        write_json(export / "provenance.json", record, indent=2)


def _numbered(word: str, ids: set[str]) -> dict[str, str]:
    """Map each id, in sorted order, to `word` and a number, as in "fact-1"."""
    return {name: f"{word}-{number}" for number, name in enumerate(sorted(ids), start=1)}


_WORDS_OF_A_NAME = 2
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def may_quote(responses: Iterable[str]) -> set[str]:
    """Return the responses that say more than a name does.

    Any of them may retell or translate an article, which no search would find.
    """
    return {response for response in responses if _word_count(response) > _WORDS_OF_A_NAME}


def _word_count(text: str) -> int:
    """Count a text's words. In a script without spaces, each letter counts as one."""
    return sum(max(1, sum(map(is_unspaced, word))) for word in _WORD.findall(text))
