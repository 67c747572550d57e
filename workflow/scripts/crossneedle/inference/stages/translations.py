"""The stages that translate: articles and conflicts, needle files, and a strategy's documents."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from crossneedle.corpus.model import Corpus
from crossneedle.corpus.translation.missing import with_stand_ins
from crossneedle.domain.calls import Call
from crossneedle.domain.errors import UserError
from crossneedle.domain.trials import Trial
from crossneedle.inference.forecast.counting import estimating
from crossneedle.inference.forecast.rows import Forecaster, ForecastRow
from crossneedle.inference.plans import Plan
from crossneedle.inference.queries import QueryRow, document_translation_call, documents_to_translate
from crossneedle.inference.stages.listing import ANSWERS
from crossneedle.inference.stages.work import StageWork
from crossneedle.inference.translation.attempts import Passage
from crossneedle.inference.translation.collecting import collect_translations
from crossneedle.inference.translation.drafts import draft_needles, wanted_passages
from crossneedle.inference.translation.pending import lacking_versions, passages_of, with_translations
from crossneedle.inference.translation.translator import Translator
from crossneedle.scoring.leaks import faults_in

# Unlike an answer, a translation is mostly decoding.
_WORK_PER_TRANSLATED_TOKEN = 4


class DocumentTranslations(StageWork):
    """The translations of documents that `translate_first` needs before it asks its question."""

    work_per_token = _WORK_PER_TRANSLATED_TOKEN

    @property
    def label(self) -> str:
        """Return what its progress bars are called."""
        return f"{self.model_id}, translating documents"

    def calls(self) -> list[Call]:
        """Return a call for each document and question language that some trial needs."""
        design = self.inputs.design
        wanted = dict.fromkeys(
            (document, trial.prompt_language)
            for trial in self._trials()
            for document in documents_to_translate(design, trial)
        )
        return [document_translation_call(self.model, document, language) for document, language in wanted]

    def _trials(self) -> Iterator[Trial]:
        """Return the trials of the models that this one translates for."""
        inputs = self.inputs
        if inputs.asked is None:
            return inputs.design.trials()
        served = [one for one in inputs.study.models if inputs.study.step_translator(one) == self.model_id]
        return map(Trial.of_row, inputs.queries_of(*served).iter_rows(named=True))

    def calls_behind(self, answer: QueryRow) -> list[Call]:
        """Return the calls that translated an answer's documents, if this model did so."""
        translator, trial = self.inputs.work(ANSWERS, answer["model"]).model.translator, Trial.of_row(answer)
        if translator is None or translator.id != self.model_id:
            return []
        documents = documents_to_translate(self.inputs.design, trial)
        return [document_translation_call(self.model, one, trial.prompt_language) for one in documents]


class CheckedTranslations(StageWork):
    """Translations that are checked. A first round attempts each, and a second retries those that failed."""

    work_per_token = _WORK_PER_TRANSLATED_TOKEN
    # A passage with no good translation stops the run, so the next one plans again in any case.
    has_failed_calls = False

    def passages(self) -> list[Passage]:
        """Return the texts that are wanted in another language."""
        raise NotImplementedError

    @cached_property
    def translator(self) -> Translator:
        """Return what the store holds of the translator's attempts."""
        return Translator(self.inputs.study, self.model)

    def calls(self) -> list[Call]:
        """Return only the attempts that are due, since each retry depends on the attempt before it."""
        passages = self.passages()
        return self.translator.due_calls(passages) if passages else []

    def plan(self, plan: Plan, last_round: Plan | None) -> None:
        """Write one shard of the attempts that are due. With nothing to translate, no model is looked up."""
        tried = {call.key for shard in last_round.shards() for call in shard.calls} if last_round else ()
        passages = self.passages()
        if not passages or not (calls := self.translator.due_calls(passages, tried)):
            plan.write_empty()
            return
        if self.model.entry.frozen and any(self.translator.result(one).waiting for one in passages):
            raise UserError(
                f"`translator` is {self.model_id}, which is frozen, and the store lacks some of its "
                "translations.\nRemove `frozen` from its entry, or name another `translator`."
            )
        label = f"{self.model_id}, {'retrying translations' if last_round else 'translating'}"
        plan.write(self.model, [calls], label, self.work_per_token)


class CorpusTranslations(CheckedTranslations):
    """The translations of the articles and conflicts into the study's languages that they lack."""

    def passages(self) -> list[Passage]:
        """Return the paragraphs that lack a language and that the user has not written."""
        return passages_of(lacking_versions(self.inputs.study, self.inputs.corpus))

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write the corpus in all of the study's languages, and the files that users may correct."""
        whole = collect_translations(
            self.inputs.study, self.inputs.corpus, lambda: self.translator, faults_in
        )
        whole.save(outputs["corpus"])

    def forecast(self) -> Iterator[ForecastRow]:
        """Yield a row for the attempts that are due. It is an estimate, and needs no tokenizer."""
        if calls := self.calls():
            yield Forecaster(self.model, estimating(self.model.entry.max_model_len)).row(calls)

    def foreseen_corpus(self, corpus: Corpus) -> Corpus:
        """Return the corpus with each translation that is already whole. Originals stand in for the rest."""
        return with_stand_ins(self._with_whole_translations(corpus), self.inputs.study)

    @property
    def leaves_stand_ins(self) -> bool:
        """Tell whether some article or conflict still lacks its translation."""
        so_far = self._with_whole_translations(self.inputs.corpus)
        return with_stand_ins(so_far, self.inputs.study) != so_far

    def _with_whole_translations(self, corpus: Corpus) -> Corpus:
        versions = lacking_versions(self.inputs.study, corpus)
        return with_translations(corpus, versions, self.translator) if versions else corpus


class NeedleTranslations(CheckedTranslations):
    """The translations that draft a needle file for each of the study's languages that has none."""

    def passages(self) -> list[Passage]:
        """Return the English sentences of a needle file, for each language that has none."""
        return wanted_passages(self.inputs.study)

    def collect(self, outputs: Mapping[str, Path]) -> None:
        """Write the drafted needle files, or say that no language needs one."""
        if self.passages():
            draft_needles(self.inputs.study, self.translator, self.inputs.results / "drafts")
        else:
            print("Every language of the study has its needles already, so nothing was drafted.")
