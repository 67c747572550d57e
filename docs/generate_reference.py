"""Write reference/keys.md and reference/results.md from the code that defines keys and columns."""

import ast
import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from crossneedle.analysis.columns import MEANINGS, ROWS
from crossneedle.analysis.power import PowerRow
from crossneedle.analysis.schemas import COLUMNS, DRAW_COLUMNS, DRAWS
from crossneedle.config import api, base, local, simulated, systems
from crossneedle.config.conflicts import DEFAULTS, ConflictSettings
from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.entries import ENTRY_TYPES
from crossneedle.config.schema import Study
from crossneedle.config.targets import GateSettings, PowerSettings
from crossneedle.config.training import TrainSettings
from crossneedle.domain import observations
from crossneedle.domain.factors import CONDITION
from crossneedle.inference.forecast import rows as plan
from crossneedle.report.gate_power import GateRow

FOLDER = Path(__file__).with_name("reference")
_MADE = "<!-- Made by docs/generate_reference.py. Edit the code that it reads, and run it again. -->"
_NESTED: dict[str, type[BaseModel]] = {
    "conflicts": ConflictSettings,
    "corpus": CorpusSettings,
    "gate": GateSettings,
    "power": PowerSettings,
}
_ENTRIES: dict[str, type[BaseModel]] = {
    "Every model": base.Entry,
    "transformers, vllm and openai": base.DecodingEntry,
    "transformers and vllm": local.LocalEntry,
    "train": TrainSettings,
    "transformers": local.TransformersEntry,
    "vllm": local.VllmEntry,
    "openai": api.ApiEntry,
    "price, in US dollars per million tokens": api.Price,
    "python": systems.PythonEntry,
    "simulated": simulated.SimulatedEntry,
    "reader, with pulls in log-odds of a win": simulated.SimulatedReader,
}
# Any other back end with keys of its own gets a section under its name.
_ENTRIES |= {
    name: entry
    for name, entry in ENTRY_TYPES.items()
    if entry not in _ENTRIES.values() and entry.model_fields.keys() - base.Entry.model_fields.keys()
}
_POWER_COLUMNS = (
    *(one.name for one in fields(PowerRow)),
    "simulated",
    *(one.name for one in fields(GateRow)),
)
FILES = {
    "answers.parquet": (*observations.COLUMNS, "side", "true_value"),
    "plan.tsv": tuple(field.name for field in fields(plan.ForecastRow)),
    "power.tsv": tuple(name.replace("units", "replicates") for name in dict.fromkeys(_POWER_COLUMNS)),
    **COLUMNS,
    DRAWS: DRAW_COLUMNS,
}
_KEYS = """\
A study is one YAML file, which names only what differs from these defaults. Relative paths start at the
working folder. A study may have 2 million queries for each model, and 20 million in all."""
_RESULTS = """\
```python
import crossneedle

crossneedle.load_results("results/demo").table("claims")
```

Files lie under `results/<study>/`, in UTF-8 with tabs. An empty field has no value, and a positive number
favours `l1`. Text that starts with `=`, `+`, `-`, `@` or `'` gets a leading `'`, so that a spreadsheet does
not run it. A folder's `index.tsv` says why a table is empty or absent. `provenance.json` holds the config,
the versions, each model's revision and digests of the inputs."""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = ([cell.replace("|", r"\|") for cell in row] for row in [header, ["---"] * len(header), *rows])
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _as_typed(value: object) -> str:
    return _code([json.dumps(to_jsonable_python(value)).replace('"', "")])


def _default(field: FieldInfo) -> str:
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel):
        value = getattr(value, "source", None)
    return "" if value in (None, (), {}) else _as_typed(value)


def _asks_again(model: type[BaseModel]) -> set[str]:
    """The keys that are part of a stored answer's key, in any back end that has these fields."""
    entries = [entry for entry in ENTRY_TYPES.values() if issubclass(entry, model)]
    made = (entry.model_construct(backend="", name="") for entry in entries)
    by_content = ("revision", "adapter", "train")
    return {"backend", "name", *by_content, *(key for one in made for key in one.keyed_settings(""))}


def _texts_under_keys(model: type[BaseModel]) -> dict[str, str]:
    """Return the string that stands under each key in a class, or else in the nearest of its bases."""
    texts = {}
    for owner in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        (definition,) = ast.parse(inspect.getsource(owner)).body
        assert isinstance(definition, ast.ClassDef)
        for statements in pairwise([*definition.body, None]):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(text))):
                    texts[key] = " ".join(text.split())
                case ast.AnnAssign(target=ast.Name(id=key)), _:
                    texts[key] = ""
    return texts


def _keys_of(model: type[BaseModel]) -> str:
    """A field that a subclass only narrows has no text of its own."""
    marked = _asks_again(model) if issubclass(model, base.Entry) else set()
    own = model.model_fields if model in (Study, TrainSettings) else model.__annotations__
    texts = _texts_under_keys(model)
    texts |= {name: field.description for name, field in model.model_fields.items() if field.description}
    rows = [
        [_code([name]) + ("†" if name in marked else ""), _default(field), texts[name]]
        for name, field in model.model_fields.items()
        if name in own and texts[name]
    ]
    return _table(["Key", "Default", "Meaning"], sorted(rows) if model is Study else rows)


def _keys_page() -> Iterator[str]:
    yield from ("# Config keys", _MADE, _KEYS, _keys_of(Study))
    others = "; ".join(f"`{key}` is {_as_typed(value)}" for key, value in DEFAULTS.items())
    yield f"With `conflicts` other than `paper`, `languages` is all that they have; {others}."
    for key, model in _NESTED.items():
        yield from (f"## {key}", _keys_of(model))
    yield "## model_catalog"
    yield "A change to a key with † asks the model again. The headings name back ends."
    for title, model in _ENTRIES.items():
        yield from (f"### {title}", _keys_of(model))


def _results_page() -> Iterator[str]:
    yield from ("# Result files", _MADE, _RESULTS, "## Files")
    yield f"A file with † has its rows for each condition, in the columns {_code(CONDITION)}."
    rows = []
    for file, columns in FILES.items():
        by_condition = set(CONDITION) <= set(columns)
        shown = [name for name in columns if not (by_condition and name in CONDITION)]
        rows.append([_code([file]) + "†" * by_condition, ROWS[file], _code(shown)])
    yield from (_table(["File", "One row for each", "Columns"], rows), "## Columns")
    yield _table(["Column", "Meaning"], sorted([_code(names), text] for names, text in MEANINGS.items()))


def pages() -> dict[Path, str]:
    made = {"keys.md": _keys_page(), "results.md": _results_page()}
    return {FOLDER / name: "\n\n".join(parts) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
