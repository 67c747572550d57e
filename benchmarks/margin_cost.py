"""How many tokens the margin adds to what each engine computes, at size 1,000 in five prompt languages."""

import json
import tempfile
from collections import Counter
from pathlib import Path

from harness import FIVE, ntrex_corpus, options, run_study
from prefix_cache import one_layer_copy


def computed_tokens(store: Path) -> Counter[tuple[str, str]]:
    """By back end and kind of record, from the engines' own counts of cached tokens."""
    computed: Counter[tuple[str, str]] = Counter()
    for folder in store.glob("answers/*"):
        identity = json.loads((folder / "model.json").read_text())
        lines = (line for path in folder.glob("*.jsonl") for line in path.read_bytes().splitlines()[1:])
        computed[identity["backend"], identity["kind"]] = sum(
            record["prompt_tokens"] - record["cached_tokens"] for record in map(json.loads, lines)
        )
    return computed


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--random-weights", action="store_true", help="count with a tiny network, in seconds")
    parser.add_argument("--languages", nargs="+", default=FIVE)
    parser.add_argument("--name-script", default="latin")
    parser.add_argument("--backends", nargs="+", default=["vllm", "transformers"])
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        name = one_layer_copy(chosen.model, folder / "tiny") if chosen.random_weights else chosen.model
        # The hardest case: every query has a margin, and no answer's own tokens count on the other side.
        settings = {
            "corpus": ntrex_corpus(chosen.ntrex),
            "languages": chosen.languages,
            "prompt_languages": FIVE,
            "name_scripts": [chosen.name_script],
            "layouts": 2,
            "margin": True,
            "models": chosen.backends,
            "model_catalog": {
                one: {"backend": one, "name": name, "answer_budget": 1} for one in chosen.backends
            },
            "vllm_python": chosen.vllm_python.absolute(),
        }
        run_study(folder, settings, "answers")
        computed = computed_tokens(folder / "store")
    print(f"{chosen.model}{', tokenizer only, on random weights' if chosen.random_weights else ''}")
    for backend in chosen.backends:
        answers, margins = computed[backend, "answer"], computed[backend, "margin"]
        print(f"{backend}: answers {answers:,}, margins {margins:,}, which adds {margins / answers:.1%}")


if __name__ == "__main__":
    main()
