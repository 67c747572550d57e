"""Plan a round of translation: the first attempts, or the retries of those that failed.

A plan is a folder. It holds `plan.json` and `shard.json` if there is anything to ask.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.core.files import write_json
from crossneedle.corpus.model import Corpus
from crossneedle.inference.sharding import tree_tokens
from crossneedle.inference.shards import Shard, dump_model
from crossneedle.translation.drafts import wanted_passages
from crossneedle.translation.pending import lacking_versions, passages_of
from crossneedle.translation.translator import Translator

# For the time that a job asks of a cluster: unlike an answer, a translation is mostly decoding.
_WORK_PER_PROMPT_TOKEN = 4


def plan_translation(study: Study, corpus: Path | None, plan: Path, *, retrying: bool) -> None:
    """With no `corpus`, it is needle files that are translated."""
    # What an older plan left would pass for this one's work.
    shutil.rmtree(plan.parent if retrying else plan.parents[1], ignore_errors=True)
    plan.mkdir(parents=True)
    passages = passages_of(lacking_versions(study, Corpus.load(corpus))) if corpus else wanted_passages(study)
    if not passages:
        return
    translator = Translator(study)
    if requests := translator.next_requests(passages):
        label = f"{translator.model.id}, {'retrying translations' if retrying else 'translating'}"
        Shard(translator.model, requests, label).save(plan / "shard.json")
        work = {"shard": {"tokens": _WORK_PER_PROMPT_TOKEN * tree_tokens(requests)}}
        write_json(plan / "plan.json", {"model": dump_model(translator.model), "shards": work})


@contextmanager
def forgetting_on_failure(first_plan: Path) -> Iterator[None]:
    """After a failure, the next run must look at the store afresh."""
    try:
        yield
    except Exception:
        shutil.rmtree(first_plan, ignore_errors=True)
        raise
