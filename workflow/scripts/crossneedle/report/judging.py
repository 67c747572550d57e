"""Put what provenance.json records of a study's judge into words, for the page and for LaTeX."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from crossneedle.report.words import counted, one_line

WHAT_A_JUDGE_SEES = (
    "It saw the question, the answer and the two values, and was not given the sources or their languages."
)


@dataclass(frozen=True)
class JudgeRecord:
    """A study's judge as provenance.json describes it, with the study's models that are the same model."""

    fields: Mapping[str, Any]
    same_models: tuple[str, ...]

    @classmethod
    def of(cls, provenance: Mapping[str, Any]) -> Self | None:
        """Return the record in a study's provenance, or None if it has no judge."""
        if not (judge := provenance.get("judge")):
            return None
        # Another entry may name the same weights, under another back end or with other settings.
        same = (
            model
            for model, known in provenance["models"].items()
            if model == judge["id"] or known.get("name") == judge["name"]
        )
        return cls(judge, tuple(same))

    @property
    def name(self) -> str:
        """Return the judge's id, for a sentence."""
        return one_line(self.fields["id"])

    @property
    def problem_with_exam(self) -> str:
        """Return why the judge's choices are not used and how to mend that, or "" if they are used."""
        return " ".join(one_line(line) for line in (self.fields["problem_with_exam"] or "").splitlines())

    @property
    def particulars(self) -> dict[str, str]:
        """Return what a paper should state about the judge, under a label each."""
        exam = self.fields["exam"]
        return {
            "Judge": self.name,
            "Model": one_line(self.fields["name"]),
            "Revision": one_line(self._revision or "not recorded"),
            "Exam": self._exam if exam else "not taken, with nothing to judge",
            "Answers read": f"{0 if self.problem_with_exam else self.fields['answers']:,}",
            "Replies that could not be read": f"{self.fields['unreadable']:,}",
            "Judged its own answers": "yes" if self.same_models and not self.problem_with_exam else "no",
        }

    def sentences(self) -> Iterator[str]:
        """Yield the method's sentences on the judge."""
        known = self.particulars
        who = f"{self.name} ({known['Model']}, revision {known['Revision']})"
        if not self.fields["exam"]:
            yield f"The judge, {who}, had no answer to read."
        elif self.problem_with_exam:
            yield f"The judge, {who}, failed its exam with {self._exam}, so none of its choices was used."
        else:
            answers = counted(self.fields["answers"], "answer")
            yield f"A judge, {who}, read {answers}."
            yield "It gave a choice to those that rules could not decide, or that matched no value."
            yield WHAT_A_JUDGE_SEES
            yield f"In an exam of answers whose choice is known, it had {self._exam}."
            if unreadable := self.fields["unreadable"]:
                yield f"Its reply could not be read for {counted(unreadable, 'answer')}."

    @property
    def _revision(self) -> str:
        """Return the commit of its weights, the user's `revision`, or else the snapshot that replied."""
        served = self.fields.get("answered_with", {}).get("served_model", [])
        snapshots = ", ".join(one for one in served if one != self.fields["name"])
        return self.fields.get("revision") or self.fields.get("settings", {}).get("revision") or snapshots

    @property
    def _exam(self) -> str:
        """Return the result of its exam, as in "23 of 24 right (20 needed)"."""
        return "{right} of {cases} right ({needed} needed)".format_map(self.fields["exam"])
