"""What the rules need to know about the study's models."""

import re
from typing import Any

from crossneedle.config.entries import dump_entry
from crossneedle.config.schema import Study
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.releases import rivals_of


def folder_name(model_id: str) -> str:
    """Safe in a path and a wildcard, and distinct even where the file system ignores case."""
    safe = re.sub(r"[^a-z0-9._-]|^[.-]", "_", model_id.lower())[:60]
    return safe if safe == model_id else f"{safe}-{text_digest(model_id)[:8]}"


def model_settings(study: Study, model_id: str) -> dict[str, Any]:
    """One model's slice of the settings, so that a change to another reruns nothing of its own."""
    entry = study.model_catalog[model_id]
    settings: dict[str, Any] = {
        "id": model_id,
        "entry": dump_entry(entry),
        "store": str(study.store),
        "study": study.study,
        "margin": study.records_margin(model_id),
    }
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
