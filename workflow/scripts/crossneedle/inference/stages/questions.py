"""The stage that has a writer put natural questions in the place of blanks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from crossneedle.corpus.blanks import Blank, blanks_in
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.question_file import QuestionRow, questions_path
from crossneedle.domain.calls import Call
from crossneedle.domain.conflicts import ConflictSet, Wording
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.inference.forecast.counting import estimating
from crossneedle.inference.forecast.rows import Forecaster, ForecastRow
from crossneedle.inference.plans import Plan
from crossneedle.inference.protocol import in_prefix_order
from crossneedle.inference.questions.checks import QuestionFault
from crossneedle.inference.questions.corrections import Corrections
from crossneedle.inference.questions.writer import QuestionDraft, Writer
from crossneedle.inference.shards import distinct
from crossneedle.inference.stages.work import StageWork
from crossneedle.io.notices import notice
from crossneedle.io.text import CONTROL

_RETRIES = "It counts a draft and a check for each question. A rejected draft takes up to two calls more."


class WrittenQuestions(StageWork):
    """The questions for all of a study's blanks. Drafting and checking take a round each, for each try."""

    # Its prompts are short, so its replies take much of the time.
    work_per_token = 4
    # A call with no reply stops the run, so the next one plans again in any case.
    has_failed_calls = False

    def calls(self) -> list[Call]:
        """Return the calls that are known so far. Each depends on the reply before it."""
        return distinct(call for draft in self._drafts.values() for call in draft.calls)

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write one shard of the calls that are due. One that has just failed waits for the next run."""
        calls = distinct(draft.waiting for draft in self._drafts.values() if draft.waiting)
        if last_round:
            calls = [call for call in calls if not self.stored.failure(call.key)]
        if not calls or self.model.entry.frozen:
            plan.write_empty()
        else:
            plan.write(self.model, [in_prefix_order(calls)], self.label, self.work_per_token)

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write the corpus with its questions, and the table in which users correct them."""
        self._corrections.write([_row_of(blank, draft) for blank, draft in self._drafts.items()])
        self._refuse_unfinished()
        corpus = self.foreseen_corpus(self._corpus)
        if self._blanks:
            self._refuse_lost_languages(corpus.conflicts)
            self._mention_outcome(corpus.conflicts)
            corpus = replace(corpus, conflicts=self._credited(corpus.conflicts))
        else:
            notice(f"No question of the study is a blank, so {self.model_id} has nothing to write.")
        corpus.save(outputs["corpus"])

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield a row with the known calls, and a check of each draft to come. It needs no tokenizer."""
        to_come = [blank for blank, draft in self._drafts.items() if draft.waiting and not draft.text]
        checks = [self._writer.answering_call(blank, blank.sentence) for blank in to_come]
        if calls := distinct([*self.calls(), *checks]):
            row = Forecaster(self.model, estimating(self.model.entry.max_model_len)).row(calls)
            yield replace(row, note=f"{_RETRIES} {row.note}".strip()) if self.leaves_stand_ins else row

    @property
    def leaves_stand_ins(self) -> bool:
        """Tell whether some blank still waits for its question."""
        return any(draft.waiting for draft in self._drafts.values())

    def foreseen_corpus(self, corpus: Corpus) -> Corpus:
        """Return the corpus with the questions so far. A fact loses each language that has got none."""
        facts, study = corpus.conflicts, self.inputs.study
        wordings = {conflict.id: dict(conflict.wordings) for conflict in facts.conflicts}
        for blank in self._blanks:
            if wording := self._wording_of(blank):
                wordings[blank.conflict][blank.language] = wording
            else:
                del wordings[blank.conflict][blank.language]
        left_out = {
            blank.conflict
            for blank in self._blanks
            if len(wordings[blank.conflict].keys() & study.languages) < 2
            or wordings[blank.conflict].keys().isdisjoint(study.question_languages)
        }
        kept = [replace(one, wordings=wordings[one.id]) for one in facts.conflicts if one.id not in left_out]
        facts = replace(
            facts,
            conflicts=tuple(kept),
            values={one.id: facts.values[one.id] for one in kept},
            left_out=tuple(sorted({*facts.left_out, *left_out})),
        )
        return replace(corpus, conflicts=facts)

    @cached_property
    def _corpus(self) -> Corpus:
        return self.inputs.corpus_before(self.stage)

    @cached_property
    def _blanks(self) -> list[Blank]:
        inputs = self.inputs
        return blanks_in(self._corpus.conflicts, inputs.corpus.conflicts, inputs.study.question_languages)

    @cached_property
    def _corrections(self) -> Corrections:
        return Corrections(questions_path(self.inputs.study), self._blanks)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.model, self.stored, {SOURCE_LANGUAGE, *self.inputs.study.languages})

    @cached_property
    def _drafts(self) -> dict[Blank, QuestionDraft]:
        """Return the draft of each blank that is left to the writer. With none, no model is sought."""
        return {one: self._writer.draft(one) for one in self._blanks if one not in self._corrections.of}

    def _wording_of(self, blank: Blank) -> Wording | None:
        """Return a blank's texts with its question, as they are if it waits, or None if it gets none."""
        if row := self._corrections.of.get(blank):
            return None if row.state == "dropped" else replace(blank.wording, question=row.question)
        if (draft := self._drafts[blank]).waiting:
            return blank.wording
        return None if draft.fault else replace(blank.wording, question=draft.text)

    def _refuse_unfinished(self) -> None:
        """Raise if a call has no reply, since an outage must not decide which facts are asked."""
        if not (calls := [draft.waiting for draft in self._drafts.values() if draft.waiting]):
            return
        if self.model.entry.frozen:
            why, fix = "It is frozen.", "Remove `frozen` from its entry"
        elif failure := next(filter(None, (self.stored.failure(call.key) for call in calls)), None):
            why, fix = f"A call failed: {failure.details.get('error', 'no reason was given')}", "Run again"
        else:
            why, fix = f"The store at {self.model.store} lacks its replies.", "Put it back, or run again"
        raise UserError(
            f"The writer {self.model_id} has not finished {len(calls):,} of its questions. {why}\n"
            f"{fix}, or write those questions yourself in {self._corrections.path}."
        )

    def _refuse_lost_languages(self, facts: ConflictSet) -> None:
        """Raise if no fact is left in some language that had blanks."""
        left = {language for conflict in facts.conflicts for language in conflict.wordings}
        if lost := sorted({blank.language for blank in self._blanks} - left):
            raise UserError(
                f"No fact is left in {', '.join(lost)}, since too few questions were kept. "
                f"{self._rejections()}\nCorrect them in {self._corrections.path}, name another `writer`, or "
                "choose other `languages`."
            )

    def _mention_outcome(self, facts: ConflictSet) -> None:
        """Tell the user how many questions there are, what was left out and why, and where to mend that."""
        wanted = Counter(blank.language for blank in self._blanks)
        kept = Counter(blank.language for blank in self._blanks if self._wording_of(blank))
        counts = ", ".join(f"{kept[tag]:,} of {wanted[tag]:,} in {tag}" for tag in sorted(wanted))
        parts = [f"Questions kept: {counts}.", self._rejections()]
        if kept != wanted:
            parts.append("A fact is not asked in a language that has no question.")
        if lost := len(self._corpus.conflicts.conflicts) - len(facts.conflicts):
            parts.append(f"Facts left out, for having too few languages left: {lost:,}.")
        parts.append(
            f"A bad question passes for a bias, so read them in {self._corrections.path}. Correct one there, "
            "or write `accepted` or `dropped` as its state, and run again."
        )
        notice(" ".join(filter(None, parts)))

    def _rejections(self) -> str:
        """Return a sentence that counts the rejected drafts by their fault, or "" if there are none."""
        faults = Counter(draft.fault for draft in self._drafts.values() if draft.fault)
        listed = "; ".join(f"the draft {fault} ({count:,})" for fault, count in faults.most_common())
        advice = (
            " Raise `answer_budget: {question: N}` in its entry." if faults[QuestionFault.CUT_OFF] else ""
        )
        return f"Rejected twice: {listed}.{advice}" if faults else ""

    def _credited(self, facts: ConflictSet) -> ConflictSet:
        """Return the facts with a credit that says who wrote their questions."""
        written = sum(not draft.fault for draft in self._drafts.values())
        own = sum(row.state != "dropped" for row in self._corrections.of.values())
        by = self.model.identity.description if self._drafts else self.model_id
        credit = f"Questions: {written:,} model-written by {by}, and {own:,} the user's own or accepted."
        return replace(facts, credit=f"{(facts.credit or facts.name).rstrip('.')}. {credit}")


def _row_of(blank: Blank, draft: QuestionDraft) -> QuestionRow:
    """Return the row that shows a draft to the user."""
    note = "the writer has not finished it" if draft.waiting else draft.fault and f"the draft {draft.fault}"
    question = " ".join(CONTROL.sub(" ", draft.text).split())
    state = "rejected" if note else "machine"
    return QuestionRow(blank.conflict, blank.language, question, state, blank.passage, note or "")
