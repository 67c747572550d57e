"""Turn texts into vectors that lie close together where the texts mean the same, in whatever language."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crossneedle.domain.errors import UserError
from crossneedle.io.notices import progress

# Reimers and Gurevych (2020), Apache 2.0. Which facts are found depends on it, so the commit is fixed.
MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMIT = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# The length that it was trained on.
_MOST_TOKENS = 128
_TOKENS_IN_A_BATCH = 512
# A cluster's login node is shared.
_MOST_CORES = 8

Vectors = NDArray[np.float32]
VectorsByText = Mapping[str, Vectors]
# Gives a row of length 1 for each text.
Embed = Callable[[Sequence[str]], Vectors]


def embed(texts: Sequence[str]) -> Vectors:
    """Return a vector of length 1 for each text, computed on the CPU."""
    import torch
    from tokenizers import Tokenizer
    from transformers import BertModel
    from transformers.utils import logging

    folder = _model_folder()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = BertModel.from_pretrained(folder, dtype=torch.float32)
    tokens = [one.ids for one in tokenizer.encode_batch(list(texts))]
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)

    def compute(batch: list[int]) -> int:
        with torch.inference_mode():
            states = model(torch.tensor([tokens[index] for index in batch])).last_hidden_state
        vectors[batch] = torch.nn.functional.normalize(states.mean(dim=1)).numpy()
        return len(batch)

    # A job has one thread for linear algebra. Batches side by side use the other cores, and never stall.
    cores = min(os.cpu_count() or 1, _MOST_CORES)
    with (
        ThreadPoolExecutor(max(1, cores // torch.get_num_threads())) as pool,
        progress("Comparing the pages", len(texts), "sentences") as step,
    ):
        for count in pool.map(compute, _batches([len(one) for one in tokens])):
            step.update(count)
    return vectors


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield batches of the indexes of texts that have one length, and so need no padding."""
    for length, alike in groupby(sorted(range(len(lengths)), key=lengths.__getitem__), lengths.__getitem__):
        waiting, size = list(alike), _TOKENS_IN_A_BATCH // length
        yield from (waiting[first : first + size] for first in range(0, len(waiting), size))


def _model_folder() -> Path:
    """Return the folder with the model's files, after downloading those that the cache lacks."""
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(MODEL, name, revision=COMMIT) for name in _FILES]
    except (HTTPError, OSError) as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(
            f"The scan needs the embedding model {MODEL} (480 MB), and cannot download it: {cause}\n"
            "Check the network and the free disk space, or copy ~/.cache/huggingface from a machine that has "
            "scanned before."
        ) from None
    return Path(paths[0]).parent
