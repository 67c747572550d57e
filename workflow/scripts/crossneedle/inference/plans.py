"""A plan: the calls that a model is to make, for answers and translations alike, and how far they have come.

plan/plan.json         the model, and the size of each shard; or the problem that keeps it from running
plan/shards/<id>.json  all that one job needs
fetched.json           the size of a local model's weights, or the problem with downloading them
answered/<id>.<place>  empty once the job has finished, or else the path of its log
"""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.inference.ages import Basis
from crossneedle.inference.protocol import Model
from crossneedle.inference.sharding import tree_tokens
from crossneedle.inference.shards import Recheck, Shard, dump_model, parse_model
from crossneedle.inference.store.checks import Check, Checks
from crossneedle.io.files import read_json, write_json
from crossneedle.io.jobs import user_error_in


class Plan:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.fetched = self.folder.with_name("fetched.json")

    def write(
        self,
        model: Model,
        groups: Sequence[Sequence[Call]],
        label: str,
        work: int = 1,
        *,
        basis: Basis = "key",
        recheck: Recheck | None = None,
    ) -> None:
        """`work` is what a prompt's token takes, against one that is only read."""
        # In each id, so that no job of an older plan passes for one of this plan.
        edition = uuid.uuid4().hex[:8]
        shards = {}
        groups = () if model.entry.frozen else groups
        for number, requests in enumerate(groups, start=1):
            part = f", shard {number} of {len(groups)}" if len(groups) > 1 else ""
            shard = Shard(model, requests, label + part, recheck if recheck and recheck.keys else None)
            shard.save(self.folder / "shards" / f"{shard.name}{edition}.json")
            shards[shard.name + edition] = {"tokens": work * tree_tokens(requests)}
        content = {"model": dump_model(model), "basis": basis, "check": recheck and recheck.check}
        write_json(self.folder / "plan.json", content | {"shards": shards})

    def write_empty(self, problem: str | None = None) -> None:
        write_json(self.folder / "plan.json", {"problem": problem, "shards": {}})

    @property
    def model(self) -> Model:
        """As planned, or in its new generation if the plan's check has found the system changed."""
        model, check = parse_model(self._content["model"]), self.check
        if check and check.changed:
            return replace(model, identity=Checks(model.store, model.identity).identity_of(check))
        return model

    @property
    def check(self) -> Check | None:
        content = self._content
        if not content.get("check"):
            return None
        model = parse_model(content["model"])
        return Checks(model.store, model.identity).all().get(content["check"])

    @property
    def basis(self) -> Basis:
        basis: Basis = self._content["basis"]
        return basis

    @property
    def problem(self) -> str | None:
        """What kept the model from being planned."""
        return self._content.get("problem")

    def tokens(self, shard: str) -> int:
        return int(self._content["shards"][shard]["tokens"])

    def shards(self) -> list[Shard]:
        return [Shard.load(self.folder / "shards" / f"{name}.json") for name in self._content["shards"]]

    def marks(self) -> list[Path]:
        """What its jobs leave."""
        names = self._content["shards"]
        place = "api" if names and self.model.entry.runs_as_one_job else "shard"
        return [self.folder.with_name("answered") / f"{name}.{place}" for name in names]

    @property
    def is_done(self) -> bool:
        return all(map(Path.exists, self.marks()))

    @property
    def needs_weights(self) -> bool:
        return self.model.entry.has_weights

    def refuse_if_failed(self) -> None:
        """Raises what kept any of its calls from being made."""
        if problem := self.problem or (not self.is_done and read_json(self.fetched)["problem"]):
            raise UserError(problem)
        for mark in self.marks():
            if log := mark.read_text(encoding="utf-8").strip():
                raise UserError(user_error_in(Path(log)) or f"Its job failed. The log is {log}.")

    @property
    def _content(self) -> dict[str, Any]:
        content: dict[str, Any] = read_json(self.folder / "plan.json")
        return content
