"""The transformers back end's prefill, as a share of this processor's matrix-multiply peak.

The work counted is the least that the prompts need: each token of their tree once, with causal attention.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch
from harness import GRANITE, options, requests_of, xquad_study
from transformers import AutoModelForCausalLM

from crossneedle.domain.calls import Call, Limits, Reply
from crossneedle.inference.backends.transformers.backend import open_backend
from crossneedle.inference.protocol import in_prefix_order


def peak(dtype: torch.dtype) -> float:
    """Operations a second, in the best of several square products."""
    best = 0.0
    for side in (1024, 2048) * 5:
        left, right = torch.randn(side, side, dtype=dtype), torch.randn(side, side, dtype=dtype)
        started = time.perf_counter()
        torch.mm(left, right)
        best = max(best, 2 * side**3 / (time.perf_counter() - started))
    return best


def main() -> None:
    parser = options(__doc__, vllm=False, model=GRANITE)
    parser.add_argument("--sizes", type=int, nargs="+", default=[0, 2500])
    parser.add_argument("--queries", type=int, nargs="+", default=[24, 4], help="for each size")
    chosen = parser.parse_args()
    network = AutoModelForCausalLM.from_pretrained(chosen.model)
    embedding = network.get_input_embeddings().weight.numel()
    weights = sum(one.numel() for one in network.base_model.parameters() if one.dim() > 1) - embedding
    attention = 4 * network.config.num_hidden_layers * network.config.hidden_size
    del network
    for size, count in zip(chosen.sizes, chosen.queries, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            settings = xquad_study(chosen, size, None) | {"model_catalog": {"model": {"name": chosen.model}}}
            model, _, requests = requests_of(settings, Path(scratch))
            asked = [replace(one, limits=Limits(1, None)) for one in in_prefix_order(requests)[:count]]
            backend = open_backend(model)
        replies: list[Reply] = []

        def save(_: Call, reply: Reply, replies: list[Reply] = replies) -> None:
            replies.append(reply)

        started = time.perf_counter()
        backend.answer(asked, save)
        seconds = time.perf_counter() - started
        spans = [range(reply.cached_tokens or 0, reply.prompt_tokens or 0) for reply in replies]
        tokens = sum(map(len, spans))
        work = 2 * weights * tokens + attention * sum(map(sum, spans)) + 2 * embedding * len(spans)
        most = peak(getattr(torch, replies[0].details["dtype"]))
        print(
            f"Size {size}: {tokens:,} tokens at {tokens / seconds:.0f} a second, {work / seconds / 1e9:.0f} "
            f"of {most / 1e9:.0f} GFLOP/s on {torch.get_num_threads()} threads: {work / seconds / most:.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
