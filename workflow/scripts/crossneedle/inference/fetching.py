"""Download a model once, before its shards start: a compute node may have no network."""

from pathlib import Path

from crossneedle.config.local import LocalEntry
from crossneedle.domain.calls import TranslationPayload
from crossneedle.domain.errors import UserError
from crossneedle.inference.hub import model_folder
from crossneedle.inference.plans import Plan
from crossneedle.io.files import read_json, write_json

# A folder may hold the same weights in several formats.
_FORMATS = ("consolidated*.safetensors", "model*.safetensors", "pytorch_model*.bin")


def fetch_model(plan: Plan) -> None:
    """Notes the size of the weights, which sets the memory and time that a shard asks for."""
    model = plan.model
    assert isinstance(model.entry, LocalEntry)
    try:
        if model.identity.kind == "translation":
            _check_targets(plan, model_folder(model.entry, model.identity.revision, weights=False))
        folder = model_folder(model.entry, model.identity.revision)
    except UserError as error:
        write_json(plan.fetched, {"problem": str(error)})
        return
    sizes = [sum(path.stat().st_size for path in folder.glob(pattern)) for pattern in _FORMATS]
    write_json(plan.fetched, {"weight_bytes": max(sizes)})


def _check_targets(plan: Plan, folder: Path) -> None:
    """Before the weights are downloaded, and before a job queues for a GPU."""
    config, model = folder / "config.json", plan.model
    if not (config.is_file() and read_json(config).get("is_encoder_decoder")):
        return
    if model.entry.backend != "transformers":
        raise UserError(
            f"{model.id} is a sequence-to-sequence model. Set `backend: transformers` in its entry."
        )
    calls = [call for shard in plan.shards() for call in shard.requests]
    if first := [call for call in calls if call.payload_as(TranslationPayload).attempt == 0]:
        from crossneedle.inference.backends.seq2seq import Preparer

        Preparer(model, folder).namings(first)
