"""Cut a study's settings down to what one job reads, so that a change elsewhere does not run it again."""

import re
from typing import Any

from crossneedle.config.entries import dump_entry
from crossneedle.config.prompts import HELPERS
from crossneedle.config.schema import Study
from crossneedle.domain.hashing import digest, text_digest
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.releases import rivals_of
from crossneedle.io.files import file_digest

# Part of a study's settings, as JSON values.
Slice = dict[str, Any]


def folder_name(model_id: str) -> str:
    """Return a name for the model's folders that is safe in a path and in a wildcard.

    Two ids get different names even where the file system ignores case.
    """
    safe = re.sub(r"[^a-z0-9._-]|^[.-]", "_", model_id.lower())[:60]
    return safe if safe == model_id else f"{safe}-{text_digest(model_id)[:8]}"


def model_settings(study: Study, model_id: str, kind: str) -> Slice:
    """Return the settings that decide how one model is asked calls of one `kind`."""
    entry = study.model_catalog[model_id]
    settings: Slice = {
        "id": model_id,
        "entry": dump_entry(entry),
        "store": str(study.store),
        "study": study.study,
    }
    if kind == "answer":
        settings |= {"margin": study.records_margin(model_id), "translator": study.step_translator(model_id)}
        if settings["margin"] == "fork" or study.records_attention(model_id):
            # They decide where a value is found, and so where an answer forks.
            settings["spellings"] = study.spellings
    if entry.frozen:
        return settings
    if rivals := rivals_of(study, model_id):
        settings["rivals"] = list(rivals.items())
    if (files := inspector_of(entry).files_state(study.store)) is not None:
        settings["files"] = files
    if entry.spends_budget:
        settings["budget_usd"] = study.budget_usd
    if not entry.runs_as_one_job:
        settings["shard_tokens"] = study.shard_tokens
    return settings


def material_settings(study: Study) -> Slice:
    """Return a valid study of only the keys that reading the articles and conflicts needs."""
    keys = {"study", "corpus", "languages", *study.conflict_source.depends_on}
    adapted = tuple(name for name in study.models if name in study.trained or name in study.adapters)
    if adapted or study.fine_tuning:
        keys |= {"models", "model_catalog", "fine_tuning", "prompt_catalog"}
    return _only(study.model_copy(update={"models": adapted}), keys)


def scan_settings(study: Study) -> Slice:
    """Return a valid study of only the keys that scanning its documents needs."""
    keys = {"study": True, "languages": True, "prompt_languages": True, "seed": True}
    return study.model_dump(mode="json", include={**keys, "conflicts": {"source", "path"}})


def corpus_translation_settings(study: Study) -> Slice:
    """Return a valid study of only the keys that translating the articles and conflicts needs."""
    return _only(study, _helper_keys(study, "translator") | {"translations"})


def question_settings(study: Study) -> Slice:
    """Return a valid study of only the keys that writing questions needs."""
    return _only(study, _helper_keys(study, "writer") | {"translator", "translations"})


def needle_translation_settings(study: Study) -> Slice:
    """Return a valid study of only the keys that drafting needle files needs."""
    return _only(study, _helper_keys(study, "translator") | {"needles", "prompt_languages"})


def needle_files_digest(study: Study) -> str:
    """Return a digest of the files in the user's `needles` folder."""
    files = sorted(study.needles.glob("*")) if study.needles else []
    return digest([(path.name, file_digest(path)) for path in files if path.is_file()])[:16]


def _helper_keys(study: Study, helper: str) -> set[str]:
    """Return the keys that calling the model under the key `helper` needs."""
    keys = {"study", "store", "languages", helper, "model_catalog"}
    if (name := getattr(study, helper)) and study.model_catalog[name].spends_budget:
        keys.add("budget_usd")
    return keys


def _only(study: Study, keys: set[str]) -> Slice:
    """Return these keys and those that name the conflicts, with only their models in the catalogue."""
    keys = keys | (study.conflict_source.depends_on & {"conflicts", "prompt_languages"})
    named = {
        *(getattr(study, key) for key in keys & HELPERS.keys()),
        *(study.models if "models" in keys else ()),
    }
    catalog = {name: entry for name, entry in study.model_catalog.items() if name in named}
    return study.model_copy(update={"model_catalog": catalog}).model_dump(mode="json", include=keys)
