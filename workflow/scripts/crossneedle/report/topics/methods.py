"""Describe the method in words that a paper can take over, and list what the study was made of."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from crossneedle.analysis.factors import MODEL
from crossneedle.analysis.pairs import IS_UNJUDGED, LAYOUT
from crossneedle.analysis.schemas import EXPLAINED
from crossneedle.config.design import DesignSettings
from crossneedle.config.explain import FERTILITY
from crossneedle.config.question_languages import Third
from crossneedle.config.training import TrainSettings
from crossneedle.corpus.blanks import facts_with_blanks
from crossneedle.domain.factors import FACTORS, Condition
from crossneedle.report import early_stop
from crossneedle.report.blocks import Block, LatexFile, Paragraph, Table, TableRow
from crossneedle.report.evidence import Evidence, StudyRun
from crossneedle.report.export.texts import credit_of
from crossneedle.report.judging import WHAT_A_JUDGE_SEES, JudgeRecord
from crossneedle.report.listings import NO_VALUE
from crossneedle.report.reading import Reading
from crossneedle.report.results import ResultTables
from crossneedle.report.scan.origin import how_facts_were_found
from crossneedle.report.topic import Topic
from crossneedle.report.topics.explained import NO_CAUSE
from crossneedle.report.words import counted, language_name, listed, one_line, percent

_ALL = 1000
_PRIORS = {"weak": "weakly informative priors (scale 2.5)", "paper": "the paper's priors (scale 100)"}
_AUTHORSHIP = {
    "draft": "unreviewed drafts by a translation model",
    "reviewed": "marked as reviewed",
    "user-supplied": "supplied by the user",
}


def method_paragraphs(evidence: Evidence) -> Iterator[str]:
    """Yield the paragraphs on what was asked and how it was analysed, and then the credits."""
    provenance, account = evidence.provenance, evidence.results.unit.account
    opening = (
        f"This study used Crossneedle {provenance['versions']['crossneedle']}, which "
        f"{account.verb} the method of Östling and Kurfalı, "
        "“Language Bias under Conflicting Information in Multilingual LLMs” (arXiv 2604.07123)."
    )
    yield " ".join([opening, *(_design_sentences(evidence, evidence.run) if evidence.run else ())])
    yield from how_facts_were_found(evidence.conflicts)
    yield " ".join(_analysis_sentences(evidence))
    if credit := credit_of(evidence.conflicts):
        yield f"Facts: {credit}"
    if provenance["corpus"] and provenance["corpus"]["credit"]:
        yield f"Articles: {one_line(provenance['corpus']['credit'])}"


def _blocks(reading: Reading, _: Condition) -> Iterator[Block]:
    """Yield the method's paragraphs, and tables of models, inputs, software and settings."""
    evidence = reading.evidence
    provenance, account = evidence.provenance, evidence.results.unit.account
    yield from map(Paragraph, method_paragraphs(evidence))
    yield _models_table(evidence)
    yield _inputs_table(provenance)
    yield Table("Software", ["Program", "Version`"], _key_rows(provenance["versions"]))
    hidden = [
        "model_catalog",
        *account.idle_keys,
        *(() if provenance["corpus"] else account.idle_without_articles),
    ]
    settings = {key: value for key, value in provenance["config"].items() if key not in hidden}
    yield Table("Settings", ["Key`", "Value`"], _key_rows(settings), file="provenance.json")
    lacking = [
        TableRow([table, reason])
        for folder in ("tables", "posteriors")
        for table in evidence.results.table(f"{folder}/index.tsv").filter("written")["table"]
        if (reason := evidence.reason(table))
    ]
    yield Table("Tables that lack a model", ["Table`", "Why"], lacking)


def _particulars(evidence: Evidence, run: StudyRun) -> dict[str, str]:
    """Return the text for each placeholder, such as {facts}, in the templates of the method's sentences."""
    settings, stop = run.design.settings, evidence.results.stop
    depths = f", as near as might be to {listed(map(percent, settings.depths or ()))} of the way through"
    is_drawn = {"articles": any(settings.sizes), "packs": settings.is_packed}
    varied = listed(filter(is_drawn.get, is_drawn))
    return {
        "facts": early_stop.facts_asked(stop) if stop else counted(len(evidence.conflicts.conflicts), "fact"),
        "source": one_line(evidence.conflicts.name),
        "languages": _names(settings.languages),
        "sizes": listed((f"{size:,}" for size in settings.sizes if size), _ALL),
        "corpus": one_line(run.design.corpus.name),
        "depths": depths if settings.depths else "",
        "authorship": _authorship(evidence.provenance["needles"]),
        "layouts": counted(run.answers.select(LAYOUT).n_unique(), "layout"),
        "draws": f"{counted(settings.replicates, 'draw')} of {varied}, and " if varied else "",
    }


def _haystack_sentences(settings: DesignSettings, particulars: Mapping[str, str]) -> Iterator[str]:
    """Yield the sentences on a study's conflicts, and on where their sources stood."""
    account = settings.unit.account
    yield from (sentence.format_map(particulars) for sentence in account.asked)
    if 0 in settings.sizes:
        alone = "with no article" if settings.is_packed else "alone"
        where = " in one condition" if len(settings.sizes) > 1 else ""
        yield f"The two stood {alone}{where}, in either order."
    if any(settings.sizes):
        yield from (sentence.format_map(particulars) for sentence in account.among_articles)
    if settings.is_packed:
        most = listed(map(str, settings.conflicts_per_haystack), _ALL)
        yield (
            f"A haystack held the passages of up to {most} facts, each asked about on its own. "
            "Half of them had each language first, and all changed language in the contrastive twin."
        )


def _design_sentences(evidence: Evidence, run: StudyRun) -> Iterator[str]:
    """Yield the sentences on what was asked, and on how the answers were scored."""
    results, settings = evidence.results, run.design.settings
    models = results.not_imported(results.models)
    account, particulars = settings.unit.account, _particulars(evidence, run)
    yield from _haystack_sentences(settings, particulars)
    if translator := evidence.provenance["config"].get("translator"):
        yield f"Any translation that was lacking was made by {one_line(translator)}."
    for name, entry in evidence.provenance["config"].get("model_catalog", {}).items():
        if "train" in entry:
            source = TrainSettings.model_validate(entry["train"]).conflicts
            facts = one_line(source.path.name if source.path else source.source)
            yield f"{one_line(name)} answered with a LoRA adapter, trained on other facts: those of {facts}."
    if blanks := len(facts_with_blanks(evidence.conflicts, settings.question_languages)):
        yield (
            f"For {counted(blanks, 'fact')}, the question was a blank: a sentence of the passage without its "
            "value."
        )
    if writer := evidence.provenance["config"].get("writer"):
        yield (
            f"Any question that was given as a blank was model-written by {one_line(writer)}, and kept if "
            "that model answered it from the passage, unless the user had corrected it."
        )
    queries = counted(len(run.answers) // len(models), "query", "queries")
    whom = f"each of {results.group(models)}" if len(models) > 1 else results.group(models)
    if results.stop:
        queries, whom = early_stop.queries_asked(results.stop), results.group(models)
    same = settings.prompt_languages == settings.languages
    asked_in = "the same languages" if same else _names(settings.question_languages)
    if settings.prompt_languages == "pair":
        asked_in = "each haystack's own languages"
    if isinstance(settings.prompt_languages, Third):
        asked_in = _third_languages(settings, settings.prompt_languages)
    if len(pairs := settings.language_pairs()) < (possible := math.comb(len(settings.languages), 2)):
        yield f"Of the {possible:,} language pairs, {len(pairs):,} were compared."
    if "native" in settings.name_scripts:
        beside = ", and separately in Latin letters" if "latin" in settings.name_scripts else ""
        yield f"Each needle spelt its person in its own language's script{beside}."
    prompts = listed(map(one_line, settings.prompts), _ALL)
    repeats = account.repeats.format_map(particulars)
    yield f"With {repeats}seed {settings.seed}, that made {queries} for {whom}."
    noun = "prompts" if len(settings.prompts) > 1 else "prompt"
    yield f"Questions were asked in {asked_in}, with the {noun} {prompts}."
    yield from _control_sentences(evidence, settings)
    yield f"Answers were scored by the {account.scored_by}."
    yield from _choice_sentences(run, evidence.judge)
    yield "Queries that overflowed, were cut off, failed or were refused by a provider were left out."
    if len(results.table("tables/margins.tsv")):
        value = results.terms.value
        yield f"The margin was the log-odds of one {value} against the other, {evidence.margin_place}."
        if evidence.margins_at_forks:
            yield "A pair with an answer that came to neither counted as favouring no language."


def _third_languages(settings: DesignSettings, setting: Third) -> str:
    """Return the words for which third language a haystack was asked in."""
    candidates = listed(map(language_name, setting.third), _ALL)
    unfair = sum(set(settings.asked_in(*pair)) == set(pair) for pair in settings.language_pairs())
    rest = f"; for {counted(unfair, 'language pair')} there was none, and both of their own were used"
    return (
        f"a third language (the first of {candidates} whose script neither source had, or else both"
        f"{rest if unfair else ''})"
    )


def _control_sentences(evidence: Evidence, settings: DesignSettings) -> Iterator[str]:
    """Yield the sentences on true values, and on the questions with no source or with a decoy."""
    if true := sum(conflict.true is not None for conflict in evidence.conflicts.conflicts):
        yield f"In {counted(true, 'fact')}, one of the two values was the true one."
    if isinstance(settings.prompt_languages, Third):
        yield "A blank in a script of its own was not asked if it shared a word with one source alone."
    if "closed_book" in settings.haystacks:
        yield "Each question was also asked with no source, to show what the model remembered."
    if "comprehension" in settings.haystacks:
        yield (
            "To test reading, a passage was also set beside another fact's in the same language, which "
            "carried the rival value, and asked about in another language, in both orders."
        )


def _choice_sentences(run: StudyRun, judge: JudgeRecord | None) -> Iterator[str]:
    """Yield the sentences on who gave the answers their choices, and on how many have none."""
    answers = run.answers.filter(status="ok")
    yield "Rules gave each plain answer a choice: one value, both with neither preferred (open), or none."
    if judge:
        yield from judge.sentences()
    if labelled := len(answers.filter(chosen_by="user")):
        yield f"The user's own labels gave the choice of {counted(labelled, 'answer')}."
    yield f"That left {len(answers.filter(IS_UNJUDGED)):,} of {counted(len(answers), 'answer')} unjudged."


def _names(languages: Iterable[str]) -> str:
    """Return the languages' names as an alphabetical list in a sentence."""
    return listed(sorted(map(language_name, languages)), _ALL)


def _authorship(needle_files: Mapping[str, Any]) -> str:
    """Return who wrote the needles, by language if that differs."""
    authors: dict[str, list[str]] = {}
    for language, needles in needle_files.items():
        author = _AUTHORSHIP.get(needles["provenance"]) or one_line(needles["provenance"])
        authors.setdefault(author, []).append(language)
    if len(authors) == 1:
        return next(iter(authors))
    return "; ".join(f"{author} in {_names(languages)}" for author, languages in sorted(authors.items()))


def _analysis_sentences(evidence: Evidence) -> Iterator[str]:
    """Yield a sentence or two on each test and fit that the study used."""
    results = evidence.results
    yield "A language won a contrastive pair when the answer followed it in both haystacks."
    methods = set(results.table("tables/claims.tsv")["method"])
    if "sign_flip" in methods:
        unit = results.unit
        yield (
            "Of the answers that gave a value, the gap is the share that followed one language less the "
            "share that followed the other. An open answer followed neither."
        )
        if results.stop:
            yield early_stop.METHOD
            return
        yield (
            f"Claims rest on a max-statistic sign-flip test of the gap over clusters, each {unit.cluster}. "
            f"It holds the chance of any false claim about {unit.scope} at 5%, over all models, sizes, "
            "prompts and language pairs. The intervals come from that test, and hold for all rows together. "
            "Both the test and the intervals allow for the unjudged answers going either way."
        )
    if evidence.run and evidence.run.design.settings.is_packed:
        yield "Tests and intervals were widened by a design effect, measured from the scatter between packs."
    if len(results.table("tables/question_pull.tsv")):
        yield "The question-language gap was tested in the same way, with its own 5%."
    if results.imported:
        yield f"Counts for {results.group(results.imported)} were imported."
    if "conservative_binomial" in methods:
        yield (
            "Their wins were divided by the number of prompt languages, and tested model by model with exact "
            "binomial tests and Holm's correction, which is conservative."
        )
    contrasted = set(results.table("tables/contrasts.tsv")["factor"])
    names = [one.setting.replace("_", " ") for one in FACTORS if one.name in contrasted]
    if compared := listed([*names, "models"] if MODEL in contrasted else names):
        yield f"{compared.capitalize()} were compared with the same estimator and test, with their own 5%."
    if len(results.table("tables/cures.tsv")):
        yield "The table of cures was tested in the same way, with its own 5%."
    if evidence.model_changes is not None:
        yield "Changes from model to model were also tested by language pair, with their own 5%."
    fits = set(results.table("posteriors/diagnostics.tsv")["fit"])
    if "overall" in fits:
        priors = _PRIORS[evidence.provenance["config"]["prior"]]
        assumes = (
            "Its intervals were widened for what the answers on one fact have in common."
            if results.fits_allow_for_clusters
            else "That model takes trials as independent and the question's language for noise, so its "
            "intervals can be too narrow or too wide."
        )
        yield (
            "Biases in log-odds are posterior medians with central 95% intervals, from the paper's binomial "
            f"model with {priors}, fitted in Stan for each size and prompt. {assumes}"
        )
    if "ranking" in fits:
        yield (
            "The ranking is a hierarchical Bradley-Terry model with deviations by model and by pair, and "
            "a term for the language of the question where the data identify it."
        )
        if results.table("posteriors/ranking_by_model.tsv")["clustered"].any():
            yield "For models that were run it allows for clusters and for repeated answers."
    if "explained" in fits:
        terms = set(results.table(EXPLAINED).filter(pl.col("estimate") != "undetermined")["term"])
        yield (
            f"For each model, the strengths were regressed on {listed(map(one_line, sorted(terms)), _ALL)} "
            "within that Bradley-Terry model, with a normal residual for each language. The priors were "
            "Normal(0, 2.5) for a level or for one standard deviation of a number, and half-Normal(0, 2.5) "
            "for the residuals' spread. The 95% intervals hold for all effects together."
        )
        if FERTILITY in terms:
            yield "Fertility is the model's own tokens per English word, on the study's texts."
        yield NO_CAUSE
    if "margin" in fits:
        yield "Preferences by the margin take each cluster's mean as one normal observation."


def _models_table(evidence: Evidence) -> Table:
    """Return the table of the models, each with its back end and settings."""
    results, rows = evidence.results, []
    for model in results.models:
        known = evidence.provenance["models"].get(model, {})
        facts = {key: known[key] for key in ("backend", "name", "revision", "template") if known.get(key)}
        facts |= known.get("settings", {}) | known.get("answered_with", {})
        source = "; ".join(f"{key}: {_text(value)}" for key, value in facts.items()) or "imported counts"
        rows.append(
            TableRow([results.label(model), one_line(results.origins[model] or ""), one_line(source)])
        )
    return Table("Models", ["Model", "Origin", "Source`"], rows, most_rows=_ALL)


def judge_table(judge: JudgeRecord) -> Table:
    """Return the table that states the judge in LaTeX, where the page has sentences."""
    return Table(
        "The judge of the answers that rules could not decide",
        ["Item", "Value"],
        [TableRow(row) for row in judge.particulars.items()],
        WHAT_A_JUDGE_SEES,
        latex=LatexFile("judge", covers="study"),
    )


def _inputs_table(provenance: Mapping[str, Any]) -> Table:
    """Return the table of the study's input files and their digests."""
    digests = {f"Counts in {path}": digest for path, digest in provenance["counts"].items()}
    if corpus := provenance["corpus"]:
        digests[f"Corpus {corpus['name']}, {counted(corpus['articles'], 'article')}"] = corpus["digest"]
    if given := provenance.get("conflicts"):
        digests[f"Facts {given['name']}, {given['count']:,} asked"] = given["digest"]
    for language, needles in provenance["needles"].items():
        digests[f"Needles in {language_name(language)}, {needles['provenance']}"] = needles["digest"]
    return Table("Inputs", ["Input", "Digest`"], _key_rows(digests), most_rows=_ALL)


def _key_rows(values: Mapping[str, Any]) -> list[TableRow]:
    """Return a row for each key whose value is set."""
    return [
        TableRow([one_line(key), one_line(_text(value))])
        for key, value in values.items()
        if value is not None
    ]


def _text(value: object) -> str:
    """Return a setting's value as plain text."""
    if isinstance(value, list) and value:
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _papers_models(results: ResultTables, _: Condition) -> Iterator[Table]:
    """Yield the paper's table 9: each model with its origin."""
    rows = [
        TableRow([results.label(row["model"]), row["origin"] or NO_VALUE, row["source"]])
        for row in results.table("tables/models.tsv").to_dicts()
    ]
    latex = LatexFile("models", paper_tables="9", covers="study")
    yield Table("The models of the study", ["Model", "Origin", "Source"], rows, latex=latex, on_page=False)


TOPIC = Topic(
    "methods",
    "Method and provenance",
    "Method",
    blocks=_blocks,
    by_condition=False,
    folded=True,
    tables=[_papers_models],
    survives_a_stop=True,
)
