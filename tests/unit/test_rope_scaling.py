"""YaRN's ramp, and which answers of an earlier release keep their keys. The models are tiny and random."""

from contextlib import closing
from dataclasses import replace

import pytest
import torch
import transformers
from transformers.models.llama.modeling_llama import LlamaRotaryEmbedding

from crossneedle.config.entries import parse_entry
from crossneedle.domain.calls import Limits, Reply
from crossneedle.inference.backends.transformers.network import LoadedNetwork
from crossneedle.inference.backends.vllm import _engine_arguments
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.answers import Answers
from support.tiny_models import CONFIGS, save_tiny_model

YARN = {"rope_type": "yarn", "factor": 4.0}
TRAINED = "original_max_position_embeddings"


def frequencies(trained):
    config = CONFIGS["llama"]()
    config.rope_parameters |= YARN | {TRAINED: trained}
    return LlamaRotaryEmbedding(config).inv_freq


def test_the_ramp_is_that_of_the_trained_length(tmp_path):
    folder = save_tiny_model(tmp_path)
    entry = parse_entry({"name": str(folder), "device": "cpu", "rope_scaling": YARN})
    loaded = LoadedNetwork(
        Model("tiny", entry, identify("tiny", entry, folder / "store"), folder / "store", "test")
    )
    assert loaded.window == 16384
    assert torch.equal(loaded.network.model.rotary_emb.inv_freq, frequencies(4096))
    assert not torch.equal(frequencies(16384), frequencies(4096))

    entry = parse_entry({"backend": "vllm", "name": str(folder), "rope_scaling": YARN})
    overrides = _engine_arguments(entry, folder, on_cpu=True)["hf_overrides"]
    assert (overrides["rope_parameters"][TRAINED], overrides["max_position_embeddings"]) == (4096, 16384)


@pytest.mark.parametrize(
    ("scaling", "in_the_model", "kept"),
    [
        (YARN, {}, False),
        (YARN | {TRAINED: 4096}, {}, True),
        (YARN, {"rope_type": "yarn", "factor": 2.0, TRAINED: 2048}, True),
        ({"rope_type": "linear", "factor": 4.0}, {}, True),
    ],
)
def test_only_answers_with_a_wrong_ramp_are_asked_again(tmp_path, scaling, in_the_model, kept):
    folder, store = save_tiny_model(tmp_path / "model"), tmp_path / "store"
    config = transformers.AutoConfig.from_pretrained(folder)
    config.rope_parameters |= in_the_model
    config.save_pretrained(folder)
    entry, limits = parse_entry({"name": str(folder), "rope_scaling": scaling}), Limits(8, None)
    released = replace(identify("tiny", entry, store), settings={"rope_scaling": scaling})
    with closing(Answers(store, released)) as answers:
        answers.add(released.key("prompt"), limits, Reply("ok", "Delcroft"))
    identity = identify("tiny", entry, store)
    assert bool(Answers(store, identity).refresh().settled(identity.key("prompt"), limits)) == kept
