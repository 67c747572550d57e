"""Before the first translation is paid for: refuse a study that cannot finish, and fetch the translator."""

from collections.abc import Mapping
from pathlib import Path

from crossneedle.config.local import LocalEntry, needs_gpu_environment
from crossneedle.config.schema import Study
from crossneedle.core.errors import UserError
from crossneedle.core.files import read_json, write_json
from crossneedle.corpus.model import Corpus
from crossneedle.design.build import checked_design
from crossneedle.design.study import DesignSettings
from crossneedle.inference.engines import gpu_interpreter
from crossneedle.inference.fetching import fetch_model
from crossneedle.inference.hub import model_folder
from crossneedle.inference.shards import Shard


def prepare_translator(
    study: Study,
    plan: Path,
    corpus: Path | None,
    needle_files: Mapping[str, str],
    runs_here: bool,
    engine_out: Path,
    fetched_out: Path,
) -> None:
    """With no `corpus`, it is needle files that are translated, and no reader follows."""
    shard = Shard.load(plan / "shard.json")
    model = shard.model
    if corpus:
        checked_design(DesignSettings.model_validate(study.model_dump()), Corpus.load(corpus), needle_files)
    # A new translation makes new prompts, so every reader will have to run.
    entries = {name: study.model_catalog[name] for name in (model.id, *(study.models if corpus else ()))}
    on_gpu = {name: entry for name, entry in entries.items() if needs_gpu_environment(entry)}
    vllm_python = str(study.vllm_python) if study.vllm_python else None
    python = gpu_interpreter(on_gpu, vllm_python, runs_here) if on_gpu else None
    if isinstance(model.entry, LocalEntry) and any(one.facts["attempt"] == 0 for one in shard.requests):
        _check_targets(shard, model_folder(model.entry, model.identity.revision, weights=False))
    fetch_model(plan, fetched_out)
    write_json(engine_out, {"gpu_python": python if model.id in on_gpu else None})


def _check_targets(shard: Shard, folder: Path) -> None:
    """Before the weights are downloaded, and before a job queues for a GPU."""
    config = folder / "config.json"
    if not (config.is_file() and read_json(config).get("is_encoder_decoder")):
        return
    if shard.model.entry.backend != "transformers":
        raise UserError(
            f"{shard.model.id} is a sequence-to-sequence model. Set `backend: transformers` in its entry."
        )
    from crossneedle.inference.backends.seq2seq import Preparer

    Preparer(shard.model, folder).namings(shard.requests)
