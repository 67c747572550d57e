"""A plan: the calls that one stage is to make of one model, how far they have come, and what their jobs need.

plan/plan.json         the model, and the size of each shard; or the problem that keeps it from running
plan/shards/<id>.json  all that one job needs
fetched.json           the size of a local model's weights, or the problem with downloading them
answered/<id>.<place>  empty once the job has finished, or else its exit status and the path of its log
unfinished             there if a call failed, so that the next run plans again
"""

import math
import shutil
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.inference.protocol import Model
from crossneedle.inference.runs import Basis
from crossneedle.inference.shards import Recheck, Shard, dump_model, parse_model, tree_tokens
from crossneedle.inference.store.checks import Check, Checks
from crossneedle.io.files import read_json, write_json
from crossneedle.io.jobs import user_error_in

# A token costs two operations per parameter, and a parameter is two bytes: one operation per byte of weights.
# These rates are far below a card's peak, to leave room for long contexts and for decoding.
_OPERATIONS_A_SECOND_ON_GPU = 5e13
_OPERATIONS_A_SECOND_ON_CPU = 5e10
_MINUTES_TO_START = 15
_WEIGHT_BYTES_READ_A_MINUTE = 6e9
_ENGINE_MB = 6000
# Each token is held as text, and the prompts in flight as Python integers too.
_TOKENS_PER_MB = 20_000
# A shell reports SIGKILL so, which is how the system ends a job when memory runs out.
_STATUS_OF_A_KILL = "137"
_KILLED = "Its job was killed, most likely for lack of memory. Free some, or use a larger machine."


class Plan:
    """The folder that holds one stage's missing calls to one model, as shards."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.fetched = self.folder.with_name("fetched.json")
        self._unfinished = self.folder.with_name("unfinished")

    def write(
        self,
        model: Model,
        groups: Sequence[Sequence[Call]],
        label: str,
        work: int = 1,
        *,
        basis: Basis = "key",
        recheck: Recheck | None = None,
        files: Mapping[str, str] | None = None,
    ) -> None:
        """Save the plan, with a shard for each group of calls. A frozen model is never called, and gets none.

        `work` multiplies each shard's tokens, for calls that take longer than reading their prompts.
        """
        # In each id, so that no job of an older plan passes for one of this plan.
        edition = uuid.uuid4().hex[:8]
        shards = {}
        groups = () if model.entry.frozen else groups
        for number, calls in enumerate(groups, start=1):
            part = f", shard {number} of {len(groups)}" if len(groups) > 1 else ""
            sample = recheck if recheck and recheck.keys else None
            shard = Shard(model, calls, label + part, sample, files or {})
            shard.save(self.folder / "shards" / f"{shard.name}{edition}.json")
            shards[shard.name + edition] = {"tokens": work * tree_tokens(calls)}
        content = {"model": dump_model(model), "basis": basis, "check": recheck and recheck.check}
        write_json(self.folder / "plan.json", content | {"shards": shards})

    def write_empty(self, problem: str | None = None) -> None:
        """Save a plan with no model and no calls, and the `problem` that kept it from having any."""
        write_json(self.folder / "plan.json", {"problem": problem, "shards": {}})

    def clear(self) -> None:
        """Delete the plan and its shards."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def mark_unfinished(self, is_unfinished: bool) -> None:
        """Record whether the next run must make the plan again, to ask what failed."""
        if is_unfinished:
            self._unfinished.touch()
        else:
            self._unfinished.unlink(missing_ok=True)

    @property
    def is_unfinished(self) -> bool:
        """Tell whether the last run marked the plan as unfinished."""
        return self._unfinished.exists()

    @property
    def stage_folder(self) -> str:
        """Return the name of the folder under work/ that it lies in, which tells its stage and round."""
        return self.folder.parents[1].name

    @property
    def model_id(self) -> str | None:
        """Return the id of its model, or None if the plan is empty or not yet written."""
        return self._content.get("model", {}).get("id") if (self.folder / "plan.json").exists() else None

    @property
    def model(self) -> Model:
        """Return the model as planned, or with a fresh set of answers if its `check` found a change."""
        try:
            model, check = parse_model(self._content["model"]), self.check
        except KeyError:
            raise UserError(
                f"{self.folder} was written by another version of Crossneedle.\n"
                "Run the study again, which takes its answers from the store."
            ) from None
        if check and check.changed:
            return replace(model, identity=Checks(model.store, model.identity).identity_of(check))
        return model

    @property
    def check(self) -> Check | None:
        """Return the plan's stored test of whether the model still gives its old answers, or None."""
        content = self._content
        if not content.get("check"):
            return None
        model = parse_model(content["model"])
        return Checks(model.store, model.identity).all().get(content["check"])

    @property
    def basis(self) -> Basis:
        """Return the name of the reason to trust the model's old answers, such as `revision` or `sample`."""
        basis: Basis = self._content["basis"]
        return basis

    @property
    def problem(self) -> str | None:
        """Return the error that kept the model from being planned, if any."""
        return self._content.get("problem")

    def tokens(self, shard: str) -> int:
        """Return the estimated work of one shard, in tokens."""
        return int(self._content["shards"][shard]["tokens"])

    def shards(self) -> list[Shard]:
        """Read and return all of its shards."""
        return [Shard.load(self.folder / "shards" / f"{name}.json") for name in self._content["shards"]]

    def marks(self) -> list[Path]:
        """Return the file that each shard's job writes when it ends."""
        names = self._content["shards"]
        place = "api" if names and self.model.entry.runs_as_one_job else "shard"
        return [self.folder.with_name("answered") / f"{name}.{place}" for name in names]

    @property
    def is_done(self) -> bool:
        """Tell whether the jobs of all its shards have ended."""
        return all(map(Path.exists, self.marks()))

    @property
    def needs_weights(self) -> bool:
        """Tell whether the model must be downloaded before a job starts."""
        return self.model.entry.has_weights

    def refuse_if_failed(self) -> None:
        """Raise the error that kept any of its calls from being made, if there was one."""
        if problem := self.problem or (not self.is_done and read_json(self.fetched)["problem"]):
            raise UserError(problem)
        for mark in self.marks():
            if failure := mark.read_text(encoding="utf-8").strip():
                status, _, log = failure.partition(" ")
                cause = _KILLED if status == _STATUS_OF_A_KILL else "Its job failed."
                raise UserError(user_error_in(Path(log)) or f"{cause} The log is {log}.")

    @property
    def _content(self) -> dict[str, Any]:
        content: dict[str, Any] = read_json(self.folder / "plan.json")
        return content


@dataclass(frozen=True)
class ShardNeeds:
    """What one shard's job asks of a cluster.

    The estimates are generous, since running out costs a place in the queue.
    """

    tokens: int
    weight_bytes: int
    gpus: int

    @classmethod
    def read(cls, plan: Plan, shard: str) -> "ShardNeeds":
        """Return the needs of one of the plan's shards."""
        weight_bytes = read_json(plan.fetched).get("weight_bytes", 0) if plan.fetched.exists() else 0
        return cls(plan.tokens(shard), weight_bytes, plan.model.entry.gpus_needed)

    def minutes(self, attempt: int) -> int:
        """Return the time limit, which grows with each attempt. Attempts count from 1."""
        rate = _OPERATIONS_A_SECOND_ON_GPU * self.gpus or _OPERATIONS_A_SECOND_ON_CPU
        loading = _MINUTES_TO_START + self.weight_bytes / _WEIGHT_BYTES_READ_A_MINUTE
        return math.ceil(loading + self.tokens * self.weight_bytes / rate / 60) * attempt

    def memory_mb(self, attempt: int) -> int:
        """Return the main memory to ask for, which grows with each attempt."""
        # Weights pass through main memory on their way to a card. On a CPU they may double, as float32.
        weights = self.weight_bytes / 1e6 * (1 if self.gpus else 2.5)
        first = _ENGINE_MB * max(1, self.gpus) + weights + self.tokens / _TOKENS_PER_MB
        return math.ceil(first * (1 + attempt) / 2)


def plans_among(paths: Iterable[str]) -> list[Plan]:
    """Return the plans among a job's input files, which also hold what the plans' jobs left."""
    return [Plan(path) for path in paths if Path(path).name == "plan"]


def left_out(descriptions: Iterable[str | Path]) -> dict[str, str]:
    """Return the id of each model that did not finish, with the reason that its description file gives."""
    return {one["id"]: one["problem"] for one in map(read_json, map(Path, descriptions)) if "problem" in one}


def explain_left_out(reasons: dict[str, str]) -> str:
    """Return a line for each model that did not finish."""
    return "\n".join(f"The model {model} did not finish. {reason}" for model, reason in reasons.items())


def finished_responses(responses: Iterable[str], descriptions: Iterable[str]) -> list[Path]:
    """Return the response files of the models that finished. Raise with the reasons if none did."""
    if finished := [path for path in map(Path, responses) if path.stat().st_size]:
        return finished
    raise UserError(explain_left_out(left_out(descriptions)))
