"""Download a model once, before its shards start: a compute node may have no network."""

from crossneedle.config.local import LocalEntry
from crossneedle.inference.hub import model_folder
from crossneedle.inference.protocol import Model


def fetch_model(model: Model) -> None:
    assert isinstance(model.entry, LocalEntry)
    model_folder(model.entry, model.identity.revision)
