"""Tokens for each contrastive pair of XQuAD, packed and unpacked, with vLLM's cache simulated."""

import tempfile
from pathlib import Path

from cache_replay import computed_tokens, tokenising
from harness import GRANITE, options, requests_of, xquad_study

from crossneedle.inference.protocol import in_prefix_order


def main() -> None:
    parser = options(__doc__, vllm=False, model=GRANITE)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1100, 2500, 5000, 10000, 25000])
    parser.add_argument("--block-size", type=int, default=32)
    parser.add_argument("--cache-tokens", type=int, default=131072)
    chosen = parser.parse_args()
    ids_of = tokenising(chosen.model)
    print("size\tconflicts a haystack\tafresh\tunpacked\tpacked\ttimes fewer than unpacked\tthan afresh")
    for size in chosen.sizes:
        held, computed = {}, {}
        for most in (1, 24):
            with tempfile.TemporaryDirectory() as scratch:
                settings = xquad_study(chosen, size, None, most) | {"models": ["simulated"]}
                _, _, requests = requests_of(settings, Path(scratch))
            prompts, pairs = [*map(ids_of, in_prefix_order(requests))], len(requests) / 2
            held[most] = sum(map(len, prompts)) / pairs
            computed[most] = computed_tokens(prompts, chosen.block_size, chosen.cache_tokens) / pairs
        in_a_pack = pairs / len({request.context for request in requests})
        print(
            f"{size}\t{in_a_pack:.1f}\t{held[1]:.0f}\t{computed[1]:.0f}",
            f"{computed[24]:.0f}\t{computed[1] / computed[24]:.1f}\t{held[1] / computed[24]:.1f}",
            sep="\t",
            flush=True,
        )


if __name__ == "__main__":
    main()
