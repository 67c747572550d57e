"""How many prompt tokens vLLM computes, by its own count, on five languages and two layouts at size 1,000."""

import tempfile
from pathlib import Path

from harness import FIVE, answers_in, ntrex_corpus, options, requests_of, run_study, token_ids, tree_size


def one_layer_copy(name: str, folder: Path) -> str:
    """The model's tokenizer on a tiny network with random weights. Token counts do not depend on weights."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    shape = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 1, "num_key_value_heads": 1}
    config = AutoConfig.from_pretrained(name, num_hidden_layers=1, head_dim=64, **shape)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)  # type: ignore[no-untyped-call]
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return str(folder)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--random-weights", action="store_true", help="count with a tiny network, in seconds")
    parser.add_argument("--block-size", type=int)
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        name = one_layer_copy(chosen.model, folder / "tiny") if chosen.random_weights else chosen.model
        engine = {"block_size": chosen.block_size} if chosen.block_size else {}
        settings = {
            "corpus": ntrex_corpus(chosen.ntrex),
            "languages": FIVE,
            "layouts": 2,
            "models": ["model"],
            "model_catalog": {
                "model": {"backend": "vllm", "name": name, "answer_budget": 1, "engine_args": engine}
            },
            "vllm_python": chosen.vllm_python.absolute(),
        }
        run_study(folder, settings, "answers")
        answers = answers_in(folder)
        model, _, requests = requests_of(settings, folder)
        tree = tree_size(token_ids(model, requests))
    if answers["cached_tokens"].null_count():
        raise SystemExit("Some prompts overflow this model's window, so they were not computed.")
    held = int(answers["prompt_tokens"].sum())
    computed = held - int(answers["cached_tokens"].sum())
    print(f"{chosen.model}{', tokenizer only, on random weights' if chosen.random_weights else ''}")
    print(f"{len(answers)} queries hold {held:,} tokens, and their prefix tree {tree:,}.")
    print(f"vLLM computed {computed:,}, which is {held / computed:.2f} times fewer.")
    print(f"That is {computed / tree:.3f} times the tree.")


if __name__ == "__main__":
    main()
