"""Reduce a study's settings to what others may see: what it used, with no secret, address or local path."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from crossneedle.config.api import NO_ADDRESS
from crossneedle.config.design import DesignSettings
from crossneedle.config.prompts import HELPERS
from crossneedle.config.schema import Study
from crossneedle.inference.stages.listing import called_models
from crossneedle.io.files import ROOT

# These go to a model as they are, however much they look like paths.
_TEXTS = ("prompt_catalog", "labels", "spellings")
_CREDENTIALS = ("api_key_env", "headers_env")
# Mappings that we pass on unread. A reader needs their switches, such as `quantization: fp8`.
_OPTIONS = ("chat_template_kwargs", "engine_args")
_SWITCH = re.compile(r"[a-z][a-z0-9_]{0,11}")
_ADDRESS = re.compile(r"\bhttps?://(?!huggingface\.co/)\S*[\w/]")
_LONG_PATH = re.compile(r"(?<![\w./:~-])~?(?:/[^\s/'\"]+){2,}")


def public_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a dumped `Study` without the models, prompts and labels that it does not use."""
    # The baseline may be a model that did not finish, and is no longer among `models`.
    study = Study.model_validate({**config, "baseline_model": None})
    taught = [one.prompt for one in (*study.trained.values(), study.fine_tuning) if one]
    prompts = {*study.prompts, *map(study.worded_as, study.prompts), *taught}
    public = {key: value if key in _TEXTS else short_paths(value) for key, value in config.items()}
    public["prompt_catalog"] = _only(config["prompt_catalog"], prompts)
    if "label" not in study.cues:
        public["labels"] = DesignSettings().model_dump(mode="json")["labels"]
    used = _only(config["model_catalog"], set(called_models(study)))
    public["model_catalog"] = {name: public_entry(name, entry) for name, entry in used.items()}
    for entry in public["model_catalog"].values():
        if isinstance(entry.get("answer_budget"), dict):
            entry["answer_budget"] = _only(entry["answer_budget"], {*prompts, *HELPERS.values()})
    return public


def public_entry(model_id: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return a model's entry, keyed settings or description, without its address, secrets and paths."""
    # With the id in it, two models that differ only in what is withheld stay distinct.
    withheld = f"(withheld for {model_id})"
    public: dict[str, Any] = {}
    for key, value in fields.items():
        if key == "base_url":
            public[key] = NO_ADDRESS
        elif key == "extra_body":
            public[key] = dict.fromkeys(value, withheld)
        elif key in _OPTIONS:
            public[key] = {name: one if _is_a_switch(one) else withheld for name, one in value.items()}
        elif key == "settings":
            public[key] = public_entry(model_id, value)
        elif key not in _CREDENTIALS:
            public[key] = short_paths(value)
    return public


def public_message(message: str, entry: Mapping[str, Any]) -> str:
    """Return a model's error message without paths, addresses, or any withheld text of its entry."""
    hidden = [*_texts_in([entry.get(key) for key in ("extra_body", *_CREDENTIALS)])]
    hidden += [text for text in _texts_in([entry.get(key) for key in _OPTIONS]) if not _is_a_switch(text)]
    message = _ADDRESS.sub("(address withheld)", message)
    for text in sorted(filter(None, [*hidden, urlsplit(entry.get("base_url", "")).netloc]), key=len)[::-1]:
        message = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", "(withheld)", message)
    return _LONG_PATH.sub(lambda found: short_paths(found[0]), message)


def short_paths(value: Any) -> Any:
    """Return `value` with each path made relative to the project, or else cut down to its last name."""
    if isinstance(value, Mapping):
        return {key: short_paths(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [short_paths(inner) for inner in value]
    if not isinstance(value, str) or not value.startswith(("/", "~/", "../")):
        return value
    path = Path(os.path.normpath(value))
    # From the top of a file system, a relative path tells as much as the whole.
    bases = (base for base in (Path.cwd(), ROOT) if base.name and base != Path.home().parent)
    return next((str(path.relative_to(base)) for base in bases if path.is_relative_to(base)), path.name)


def _is_a_switch(value: object) -> bool:
    """Tell whether an option's value is too plain to be a secret: a number, a flag or a short word."""
    return not isinstance(value, str | list | dict) or bool(_SWITCH.fullmatch(str(value)))


def _only(catalog: Mapping[str, Any], used: set[str]) -> dict[str, Any]:
    """Return the entries of `catalog` whose names are in `used`."""
    return {name: value for name, value in catalog.items() if name in used}


def _texts_in(value: object) -> Iterator[str]:
    """Yield every string in nested lists and mappings."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(inner)
