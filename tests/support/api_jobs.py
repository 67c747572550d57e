"""Run the `openai` back end as its job does, without Snakemake."""

import io
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from crossneedle.config.entries import parse_entry
from crossneedle.domain.calls import Call, Limits, prompt_digest
from crossneedle.domain.hashing import text_digest
from crossneedle.inference.job import answer_shard
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import Model
from crossneedle.inference.shards import Shard
from crossneedle.inference.stages.listing import ANSWERS
from crossneedle.inference.stages.work import StageInputs
from crossneedle.inference.store.answers import Answers
from crossneedle.inference.store.keys import Identity
from crossneedle.inference.store.spending import Spending
from crossneedle.io.files import read_json
from support.studies import ROOT

KEY = "sk-fake-0123456789abcdefghij"


def prompts(haystacks=2, questions=3, words=20):
    """(context, question) pairs."""
    return [
        (
            (f"Article {number} names Delcroft and Quellman." + " More news here." * (words // 3) + "\n\n",),
            f"Who{'?' * (asked + 1)}",
        )
        for number in range(haystacks)
        for asked in range(questions)
    ]


@dataclass
class Job:
    """Keyword arguments of `shard` and `run` change the entry for good."""

    store: Path
    entry: dict
    prompts: list = field(default_factory=prompts)
    budget_usd: float = 10
    study: str = "study"
    stop: str | None = None
    terminal: io.StringIO = field(default_factory=io.StringIO)
    lead: tuple = ()

    def shard(self, **changes):
        self.entry = self.entry | changes
        entry = parse_entry({"backend": "openai", **self.entry})
        identity = Identity("answer", "openai", entry.name, None, entry.keyed_settings("model"))
        limits = Limits(entry.budget_for("name_only", short=True), entry.max_model_len)
        requests = [
            Call(
                identity.key(prompt_digest(self.lead, text_digest("".join(context) + question))),
                context,
                question,
                limits,
                self.stop,
                lead=self.lead,
            )
            for context, question in self.prompts
        ]
        return Shard(
            Model("model", entry, identity, self.store, self.study, self.budget_usd), requests, "model"
        )

    def run(self, **changes):
        answer_shard(self.shard(**changes), self.terminal)
        return self.replies()

    def start(self, **changes):
        """As a process of its own, whose log is `store`/log."""
        shard = self.store / f"shard{time.monotonic_ns()}.json"
        self.shard(**changes).save(shard)
        script = ROOT / "workflow" / "scripts" / "answer_shard.py"
        command = [sys.executable, "-I", script, shard, self.store / "done", self.store / "log"]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def statuses(self, **changes):
        return [reply.status for reply in self.run(**changes)]

    def replies(self):
        """For each prompt its stored reply, or None."""
        shard = self.shard()
        answers = Answers(self.store, shard.model.identity).refresh()
        return [answers.settled(request.key, request.limits) for request in shard.calls]

    def told(self, capsys):
        return self.terminal.getvalue() + capsys.readouterr().err

    def spent(self):
        return Spending(self.store, self.study).total()


def described(job):
    """Collect the job's replies into `store`/responses.parquet, and return the description."""
    shard, inputs = job.shard(), StageInputs(job.store)
    Plan(ANSWERS.plan_folder(job.store, "model")).write(shard.model, [], "model")
    digests = [text_digest(call.text) for call in shard.calls]
    inputs.queries = pl.DataFrame({"chat_digest": digests}).with_columns(
        query="chat_digest",
        prompt=pl.lit("name_only"),
        short=True,
        expects_few_tokens=True,
        strategy=pl.lit("direct"),
        names1=["John Delcroft"],
        names2=["John Quellman"],
    )
    outputs = {name: job.store / Path(path).name for name, path in ANSWERS.makes.items()}
    inputs.work(ANSWERS, "model").collect(outputs)
    return read_json(outputs["description"])


def wait_until(condition, seconds=60, pause=0.005):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)
