"""Models that need more than the usual way of loading. They are tiny and random, and the engine is a FAKE."""

import pytest
import torch
import transformers

from crossneedle.config.entries import parse_entry
from crossneedle.domain.calls import Call, Limits
from crossneedle.inference.backends.transformers.network import choose_dtype
from crossneedle.inference.backends.vllm import _start_engine
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model, open_backend
from support.tiny_models import CONFIGS, save_tokenizer

QUESTIONS = ("Who?", "Who, then?")
CONTEXT = "An opening that is longer than a window.\n\n"


def mistral3():
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    return transformers.Mistral3Config(
        text_config=CONFIGS["all_sliding"](),
        vision_config={"model_type": "pixtral", **vision},
        image_token_index=259,
        tie_word_embeddings=False,
    )


def test_mistral3_answers_as_its_own_generate_does(tmp_path):
    torch.manual_seed(0)
    network = transformers.Mistral3ForConditionalGeneration(mistral3()).eval()
    network.save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(save_tokenizer(tmp_path))
    entry, store = parse_entry({"name": str(tmp_path), "device": "cpu"}), tmp_path / "store"
    given = {}
    calls = [Call(question, (CONTEXT,), question, Limits(8, None)) for question in QUESTIONS]
    open_backend(Model("tiny", entry, identify("tiny", entry, store), store, "test"), calls).answer(
        calls, lambda request, reply: given.update({request.key: reply.text})
    )
    for question in QUESTIONS:
        ids = tokenizer(f"<user>{CONTEXT}{question}<end>", return_tensors="pt").input_ids
        output = network.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=8, do_sample=False)
        assert given[question] == tokenizer.decode(output[0, ids.shape[1] :])


def test_a_number_type_is_found_under_text_config():
    config = mistral3()
    config.dtype, config.text_config.dtype = None, torch.bfloat16
    assert choose_dtype(parse_entry({"name": "tiny"}), "cuda", config) == torch.bfloat16


@pytest.mark.parametrize(("blocks", "tried"), [(969, [256]), (161, [256, 161])])
def test_a_hybrid_model_gets_no_more_sequences_than_it_has_cache_blocks(tmp_path, blocks, tried):
    asked = []

    def engine(folder, max_num_seqs=1024, **arguments):
        asked.append(max_num_seqs)
        if max_num_seqs > blocks:
            raise ValueError(f"Too few Mamba cache blocks. Please lower max_num_seqs to at most {blocks}.")

    _start_engine(engine, parse_entry({"backend": "vllm", "name": "hybrid"}), tmp_path, on_cpu=False)
    assert asked == tried
    own = parse_entry({"backend": "vllm", "name": "hybrid", "engine_args": {"max_num_seqs": 2000}})
    with pytest.raises(ValueError, match="at most"):
        _start_engine(engine, own, tmp_path, on_cpu=False)
