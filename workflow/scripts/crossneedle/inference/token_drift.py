"""Notice stored answers whose prompt a model would now be sent as other tokens.

A key holds a prompt's text. The chat template and the tokenizer come after it, and change with their library.
"""

import math
from pathlib import Path

import polars as pl

from crossneedle.design.study import Design
from crossneedle.inference.backends.inspection import inspector_of
from crossneedle.inference.protocol import Model
from crossneedle.inference.requests import keys_and_limits, requests_for
from crossneedle.inference.store.answers import Answers, journal_of
from crossneedle.io.notices import notice

_SAMPLE_SIZE = 12


def notice_token_drift(model: Model, answers: Answers, design: Path, queries: pl.DataFrame) -> None:
    """Checks a sample, with the files that are on disk. It downloads nothing and asks nothing again."""
    if not model.entry.has_weights:
        return
    stored = [
        (row, reply.details["token_digest"])
        for row, asked in enumerate(keys_and_limits(model, queries))
        if (reply := answers.settled(*asked)) and "token_digest" in reply.details
    ]
    if not stored:
        return
    sample = dict(stored[:: math.ceil(len(stored) / _SAMPLE_SIZE)])
    requests = [request for _, request in requests_for(model, Design.load(design), queries[list(sample)])]
    if (now := inspector_of(model.entry).token_digests(model, requests)) is None:
        return
    if changed := sum(then != digest for then, digest in zip(sample.values(), now, strict=True)):
        notice(
            f"{model.id}: the token digest of {changed} of {len(sample)} stored answers that were checked no "
            "longer matches. The model was sent other tokens then than it would be now: its chat template "
            "held that day's date, or its tokenizer has changed. The answers are used as they are. To ask "
            f"them again, move {journal_of(model.store, model.identity).folder} out of the store."
        )
