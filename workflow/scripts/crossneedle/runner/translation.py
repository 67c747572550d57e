"""What the rules of translation need to know. A `task` is `corpus` or `needles`."""

from crossneedle.config.schema import Study
from crossneedle.corpus.translation.plain_files import contents
from crossneedle.domain.hashing import canonical_json, digest
from crossneedle.io.files import file_digest

_KEYS = {"corpus": {"translations"}, "needles": {"needles", "prompt_languages"}}


def settings_json(study: Study, task: str) -> str:
    """A study in itself, of only the keys that the task reads."""
    keys = {"study", "store", "languages", "translator", "model_catalog", *_KEYS[task]}
    if study.translator and study.model_catalog[study.translator].spends_budget:
        keys.add("budget_usd")
    return _slice(study, keys)


def material_json(study: Study) -> str:
    """Likewise, for reading the texts that may then be translated."""
    return _slice(study, {"study", "corpus", "languages", *study.conflict_source.depends_on})


def _slice(study: Study, keys: set[str]) -> str:
    keys = keys | (study.conflict_source.depends_on & {"conflicts", "prompt_languages"})
    catalog = {name: entry for name, entry in study.model_catalog.items() if name == study.translator}
    return canonical_json(
        study.model_copy(update={"model_catalog": catalog}).model_dump(mode="json", include=keys)
    )


def files_digest(study: Study, task: str) -> str:
    """Of the user's files, which the task itself also writes, and which therefore cannot be its inputs."""
    if task == "corpus":
        return contents(study)
    files = sorted(study.needles.glob("*")) if study.needles else []
    return digest([(path.name, file_digest(path)) for path in files if path.is_file()])[:16]
