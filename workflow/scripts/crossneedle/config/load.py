"""Load users' config files into a checked study, or explain in a few lines what is wrong with them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from crossneedle.config.base import Settings
from crossneedle.config.catalog import merged
from crossneedle.config.conflicts import ConflictSettings
from crossneedle.config.corpus import CorpusSettings
from crossneedle.config.entries import ENTRY_TYPES
from crossneedle.config.schema import Study
from crossneedle.domain.errors import UserError, suggestion
from crossneedle.io.files import ROOT, own_or_shipped
from crossneedle.io.validation import cause_of
from crossneedle.io.yaml_files import parse_mapping, read_mapping

OWN_STUDY = Path("crossneedle.yaml")
_DEMONSTRATION = ROOT / "config" / "config.yaml"
_MOST_PROBLEMS_SHOWN = 6
NOTHING_TO_MEASURE = (
    "names no model and no counts, so there is nothing to measure.\n"
    "Add a line such as `models: [smollm2-135m]`; config/models.yaml lists the ids."
)


def read_overrides(entries: Iterable[str] | None) -> dict[str, Any]:
    """Return the settings of `--config KEY=VALUE`, with each value read as in a config file."""
    given: dict[str, Any] = {}
    for entry in entries or ():
        key, equals, value = entry.partition("=")
        if not equals or not re.fullmatch(r"[\w-]+", key):
            raise UserError(f"--config takes KEY=VALUE, as in `--config seed=2`, and not '{entry}'.")
        if key == "sizes" and value.startswith("[") and not re.search(r",0|\b[0-9],", value):
            # A space would end the argument, so here `[100,250]` has one reading.
            value = value.replace(",", ", ")
        given = merged(given, parse_mapping(f"{key}: {value}", f"--config {key}"))
    return given


def read_settings(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Return the keys that the user set, unchecked.

    As in Snakemake, later files win, mappings merge and lists are replaced.
    """
    files = _files_to_read(files)
    given: dict[str, Any] = {"study": files[-1].stem}
    for layer in [*map(read_mapping, files), overrides or {}]:
        given = merged(given, layer)
    return given


def load_study(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Study:
    """Return the checked study that the config files and `overrides` describe."""
    source = " and ".join(map(str, _files_to_read(files)))
    return check_study(read_settings(files, overrides), source)


def check_study(given: Mapping[str, Any], source: str) -> Study:
    """Return the study for these settings, or raise a `UserError` that lists their faults.

    `source` names the config in that message.
    """
    try:
        study = Study.model_validate(dict(given))
    except ValidationError as error:
        raise UserError(_explain(error, given, source)) from None
    if not (study.models or study.counts or study.conflict_source.is_scanned):
        raise UserError(f"{source} {NOTHING_TO_MEASURE}")
    return study


def _files_to_read(files: Sequence[Path]) -> list[Path]:
    """Return `files`, or if there are none, the user's crossneedle.yaml or else the demonstration."""
    return [own_or_shipped(path) for path in files] or [OWN_STUDY if OWN_STUDY.exists() else _DEMONSTRATION]


def _explain(error: ValidationError, given: Mapping[str, Any], source: str) -> str:
    """Return the message for a config that pydantic refused, with a line for each fault."""
    # prompt_languages follows languages, and must not repeat its faults.
    problems = [
        problem
        for problem in error.errors()
        if problem["loc"][:1] != ("prompt_languages",) or "prompt_languages" in given
    ]
    lines = list(dict.fromkeys(f"  {_describe(problem)}" for problem in problems or error.errors()))
    if len(lines) > _MOST_PROBLEMS_SHOWN:
        lines[_MOST_PROBLEMS_SHOWN:] = [f"  and {len(lines) - _MOST_PROBLEMS_SHOWN} more."]
    return "\n".join([f"{source} needs mending (docs/reference/keys.md describes the keys):", *lines])


def _describe(problem: ErrorDetails) -> str:
    """Return one fault as its key, its cause and its fix."""
    # Numbers are places in a list, and brackets are pydantic's names for the branches of a union.
    keys = [part for part in problem["loc"] if isinstance(part, str) and "[" not in part]
    place = f"{'.'.join(keys)}: " if keys else ""
    if problem["type"] == "extra_forbidden":
        return f"{place}{_unknown_key(keys)}"
    if problem["type"] == "missing":
        return f"{place}this key is needed. Add it."
    if problem["type"] == "too_short":
        return f"{place}the list is empty. Give at least one item, or remove the key."
    return place + cause_of(problem)


def _unknown_key(keys: Sequence[str]) -> str:
    """Return the message for a key that does not exist, with the nearest one that does."""
    key = keys[-1]
    siblings: list[type[BaseModel]]
    if len(keys) == 1:
        siblings = [Study]
    elif keys[0] == "corpus":
        siblings = [CorpusSettings]
    elif keys[0] == "conflicts":
        siblings = [ConflictSettings]
    elif len(keys) == 3:
        owners = [backend for backend, entry in ENTRY_TYPES.items() if key in entry.model_fields]
        if owners:
            return f"this key needs `backend: {'` or `backend: '.join(owners)}`. Set that, or remove the key."
        siblings = list(ENTRY_TYPES.values())
    else:
        siblings = list(_subclasses(Settings))
    nearest = suggestion(key, {name for model in siblings for name in model.model_fields})
    return f"there is no such key.{nearest or ' Remove it.'}"


def _subclasses(model: type[BaseModel]) -> Iterator[type[BaseModel]]:
    for subclass in model.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
