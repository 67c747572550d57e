"""Simulated: replay our order of the 4,500 queries at 25,000 words through a model of vLLM's block cache.

Articles and questions are tokenised one by one, and requests run one after another. No model is loaded.
"""

import tempfile
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from harness import ntrex_corpus, options, requests_of, tree_size
from numpy.typing import NDArray
from transformers import AutoTokenizer

from crossneedle.domain.calls import Call
from crossneedle.inference.protocol import in_prefix_order
from crossneedle.inference.shards import split


def computed_tokens(prompts: Iterable[NDArray[np.uint32]], block: int, capacity: int) -> int:
    """Only whole blocks are reused, never the last token. The least recently freed block goes first."""
    cached: OrderedDict[int, None] = OrderedDict()
    computed = 0
    for ids in prompts:
        packed, step, chain = ids.tobytes(), block * ids.itemsize, [0]
        for start in range(0, len(packed) - step + 1, step):
            chain.append(hash((chain[-1], packed[start : start + step])))
        reusable = chain[1 : 1 + (len(ids) - 1) // block]
        hits = next((index for index, link in enumerate(reusable) if link not in cached), len(reusable))
        computed += len(ids) - hits * block
        # vLLM frees a request's blocks from its end.
        for link in reversed(chain[1:]):
            cached[link] = None
            cached.move_to_end(link)
        while len(cached) > capacity // block:
            cached.popitem(last=False)
    return computed


def tokenising(model: str) -> Callable[[Call], NDArray[np.uint32]]:
    tokenizer = AutoTokenizer.from_pretrained(model)

    @cache
    def piece(text: str) -> NDArray[np.uint32]:
        return np.array(tokenizer.encode(text, add_special_tokens=False, verbose=False), np.uint32)

    def ids_of(request: Call) -> NDArray[np.uint32]:
        return np.concatenate([*map(piece, request.context), piece(request.question)])

    return ids_of


def main() -> None:
    parser = options(__doc__, vllm=False, model="FacebookAI/xlm-roberta-base")
    parser.add_argument("--block-size", type=int, default=64)
    parser.add_argument("--cache-tokens", type=int, default=65536)
    parser.add_argument("--shard-tokens", type=int, default=20_000_000)
    chosen = parser.parse_args()
    ids_of = tokenising(chosen.model)
    settings = {"corpus": ntrex_corpus(chosen.ntrex), "sizes": [25000], "models": ["simulated"]}
    with tempfile.TemporaryDirectory() as scratch:
        _, queries, requests = requests_of(settings, Path(scratch))
    by_layout = queries.with_row_index().group_by("category", "x1", "x2", maintain_order=True).agg("index")
    shards = split([[requests[index] for index in rows] for rows in by_layout["index"]], chosen.shard_tokens)
    computed = sum(
        computed_tokens(map(ids_of, in_prefix_order(shard)), chosen.block_size, chosen.cache_tokens)
        for shard in shards
    )
    tree, held = tree_size(map(ids_of, requests)), sum(len(ids_of(request)) for request in requests)
    print(f"Simulated. {len(requests)} queries hold {held:,} tokens, and their prefix tree {tree:,}.")
    print(f"{len(shards)} shards compute {computed:,}: {computed / tree:.3f} times the tree.")


if __name__ == "__main__":
    main()
