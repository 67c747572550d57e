"""How many tokens the margin at the fork adds to what each engine computes, on XQuAD."""

import tempfile
from collections import Counter
from pathlib import Path

from harness import GRANITE, options, records_in, run_study, xquad_study


def show_cost(store: Path) -> None:
    """From the engines' own counts of cached tokens."""
    computed: Counter[tuple[str, str]] = Counter()
    for record in records_in(store):
        tokens = record["prompt_tokens"] - record["cached_tokens"] + record.get("answer_tokens", 0)
        computed[record["backend"], record["kind"]] += tokens
    for backend in sorted({backend for backend, _ in computed}):
        answers, margins = computed[backend, "answer"], computed[backend, "margin"]
        print(f"{backend}: answers {answers:,}, margins {margins:,}, which adds {margins / answers:.1%}")


def main() -> None:
    parser = options(__doc__, model=GRANITE)
    parser.add_argument("--size", type=int, default=0)
    parser.add_argument("--conflicts", type=int, default=4)
    parser.add_argument("--store", type=Path, help="count this store's records, and run nothing")
    chosen = parser.parse_args()
    if chosen.store:
        show_cost(chosen.store)
        return
    catalog = {one: {"backend": one, "name": chosen.model} for one in ("vllm", "transformers")}
    settings = xquad_study(chosen, chosen.size, chosen.conflicts) | {
        "margin": "fork",
        "models": list(catalog),
        "model_catalog": catalog,
        "vllm_python": chosen.vllm_python.absolute(),
    }
    with tempfile.TemporaryDirectory() as scratch:
        run_study(Path(scratch), settings, "answers")
        show_cost(Path(scratch, "store"))


if __name__ == "__main__":
    main()
