"""Download a model once, before its shards start: a compute node may have no network."""

from pathlib import Path

from crossneedle.config.local import LocalEntry
from crossneedle.core.files import read_json, write_json
from crossneedle.inference.hub import model_folder
from crossneedle.inference.shards import parse_model


def fetch_model(plan: Path, fetched_out: Path) -> None:
    """Notes the size of the weights, which sets the memory and time that a shard asks for."""
    model = parse_model(read_json(plan / "plan.json")["model"])
    sizes = [0]
    if isinstance(model.entry, LocalEntry):
        folder = model_folder(model.entry, model.identity.revision)
        # A folder may hold the same weights in several formats.
        formats = ("consolidated*.safetensors", "model*.safetensors", "pytorch_model*.bin")
        sizes = [sum(path.stat().st_size for path in folder.glob(pattern)) for pattern in formats]
    write_json(fetched_out, {"weight_bytes": max(sizes)})
