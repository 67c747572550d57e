"""The method, in words that a paper can take over, and what the study was made of."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from crossneedle.figures.results import Condition
from crossneedle.figures.words import counted, language_name, listed, one_line
from crossneedle.report.blocks import Block, Paragraph, Row, Section, Table
from crossneedle.report.evidence import Evidence, Run
from crossneedle.report.reading import Reading

_ALL = 1000
_PRIORS = {"weak": "weakly informative priors (scale 2.5)", "paper": "the paper's priors (scale 100)"}
_AUTHORSHIP = {
    "draft": "unreviewed drafts by a translation model",
    "reviewed": "marked as reviewed",
    "user-supplied": "supplied by the user",
}


def blocks(reading: Reading, _: Condition) -> Iterator[Block]:
    evidence = reading.evidence
    provenance = evidence.provenance
    opening = (
        f"This study used Crossneedle {provenance['versions']['crossneedle']}, which implements the method "
        "of Östling and Kurfalı, “Language Bias under Conflicting Information in Multilingual LLMs” "
        "(arXiv 2604.07123)."
    )
    yield Paragraph(" ".join([opening, *(_design(evidence, evidence.run) if evidence.run else ())]))
    yield Paragraph(" ".join(_analysis(evidence)))
    if provenance["corpus"] and provenance["corpus"]["credit"]:
        yield Paragraph(f"Articles: {one_line(provenance['corpus']['credit'])}")
    yield _models(evidence)
    yield _inputs(provenance)
    yield Table("Software", ["Program", "Version`"], _pairs(provenance["versions"]))
    settings = {key: value for key, value in provenance["config"].items() if key != "model_catalog"}
    yield Table("Settings", ["Key`", "Value`"], _pairs(settings), file="provenance.json")
    lacking = [
        Row([table, reason])
        for folder in ("tables", "posteriors")
        for table in evidence.results.table(f"{folder}/index.tsv")["table"]
        if (reason := evidence.reason(table))
    ]
    if lacking:
        yield Table("Tables that are left out, or lack a model", ["Table`", "Why"], lacking)


def _design(evidence: Evidence, run: Run) -> Iterator[str]:
    results, settings = evidence.results, run.design.settings
    models = [model for model in results.models if model not in results.imported]
    sizes = listed((f"{size:,}" for size in settings.sizes), _ALL)
    yield (
        f"Haystacks of up to {sizes} English words were built from the corpus "
        f"“{one_line(run.design.corpus.name)}”, in {_names(settings.languages)}."
    )
    if translator := evidence.provenance["config"].get("translator"):
        yield f"Any translation that the corpus lacked was made by {one_line(translator)}."
    yield "In each, two articles carried a needle: a sentence that gives an invented person an invented job."
    yield f"The needles and questions were {_authorship(evidence.provenance['needles'])}."
    layouts = counted(run.answers.select("category", "x1", "x2", "replicate").n_unique(), "layout")
    queries = counted(len(run.answers) // len(models), "query", "queries")
    whom = f"each of {results.group(models)}" if len(models) > 1 else results.group(models)
    same = settings.prompt_languages == settings.languages
    asked_in = "the same languages" if same else _names(settings.asked_in(*settings.languages))
    if settings.prompt_languages == "pair":
        asked_in = "each haystack's own languages"
    if len(pairs := settings.language_pairs()) < (possible := math.comb(len(settings.languages), 2)):
        yield f"Of the {possible:,} language pairs, {len(pairs):,} were compared."
    if "native" in settings.name_scripts:
        beside = ", and separately in Latin letters" * ("latin" in settings.name_scripts)
        yield f"Each needle spelt its person in its own language's script{beside}."
    prompts = f"prompt{'s' * (len(settings.prompts) > 1)} {listed(map(one_line, settings.prompts), _ALL)}"
    yield f"With {layouts} and seed {settings.seed}, that made {queries} for {whom}."
    yield f"Questions were asked in {asked_in}, with the {prompts}."
    yield "Answers were scored by the surnames in their visible text, in any script."
    yield "Queries that overflowed, were cut off or were refused were left out."
    if len(results.table("tables/margins.tsv")):
        yield "The margin was the log-odds of one name against the other, as the start of the answer."


def _names(languages: Iterable[str]) -> str:
    return listed(sorted(map(language_name, languages)), _ALL)


def _authorship(needle_files: Mapping[str, Any]) -> str:
    authors: dict[str, list[str]] = {}
    for language, needles in needle_files.items():
        author = _AUTHORSHIP.get(needles["provenance"]) or one_line(needles["provenance"])
        authors.setdefault(author, []).append(language)
    if len(authors) == 1:
        return next(iter(authors))
    return "; ".join(f"{author} in {_names(languages)}" for author, languages in sorted(authors.items()))


def _analysis(evidence: Evidence) -> Iterator[str]:
    results = evidence.results
    yield "A language won a contrastive pair when the answer followed it in both haystacks."
    methods = set(results.table("tables/claims.tsv")["method"])
    if "sign_flip" in methods:
        yield (
            "Claims rest on a max-statistic sign-flip test over clusters, each a layout with its mirror. It "
            "holds the chance of any false claim at 5%, over all models, sizes, prompts and language pairs."
        )
    if results.imported:
        yield f"Counts for {results.group(results.imported)} were imported."
    if "conservative_binomial" in methods:
        yield (
            "Their wins were divided by the number of prompt languages, and tested model by model with exact "
            "binomial tests and Holm's correction, which is conservative."
        )
    if len(results.table("tables/contrasts.tsv")):
        yield "Prompts and name scripts were compared by a paired test of that kind, with its own 5%."
    fits = set(results.table("posteriors/diagnostics.tsv")["fit"])
    if "overall" in fits:
        priors = _PRIORS[evidence.provenance["config"]["prior"]]
        yield (
            "Sizes of bias are posterior medians with central 95% intervals, from the paper's binomial model "
            f"with {priors}, fitted in Stan for each size and prompt. That model takes trials as "
            "independent, so its intervals can be too narrow."
        )
    if "ranking" in fits:
        clustered = results.table("posteriors/ranking_by_model.tsv")["clustered"].any()
        yield (
            "The ranking is a hierarchical Bradley-Terry model with deviations by model and by pair, and "
            "a term for the language of the question where the data identify it."
            + " For models that were run it has deviations by cluster, and allows for repeated answers."
            * clustered
        )
    if "margin" in fits:
        yield "Preferences by the margin take each cluster's mean as one normal observation."


def _models(evidence: Evidence) -> Table:
    results, rows = evidence.results, []
    for model in results.models:
        known = evidence.provenance["models"].get(model, {})
        facts = {key: known[key] for key in ("backend", "name", "revision", "template") if known.get(key)}
        facts |= known.get("settings", {}) | known.get("answered_with", {})
        source = "; ".join(f"{key}: {_text(value)}" for key, value in facts.items()) or "imported counts"
        rows.append(Row([results.label(model), one_line(results.origins[model] or ""), one_line(source)]))
    return Table("Models", ["Model", "Origin", "Source`"], rows, most_rows=_ALL)


def _inputs(provenance: Mapping[str, Any]) -> Table:
    digests = {f"Counts in {path}": digest for path, digest in provenance["counts"].items()}
    if corpus := provenance["corpus"]:
        digests[f"Corpus {corpus['name']}, {counted(corpus['articles'], 'article')}"] = corpus["digest"]
    for language, needles in provenance["needles"].items():
        digests[f"Needles in {language_name(language)}, {needles['provenance']}"] = needles["digest"]
    return Table("Inputs", ["Input", "Digest`"], _pairs(digests), most_rows=_ALL)


def _pairs(values: Mapping[str, Any]) -> list[Row]:
    return [
        Row([one_line(key), one_line(_text(value))]) for key, value in values.items() if value is not None
    ]


def _text(value: object) -> str:
    if isinstance(value, list) and value:
        return ", ".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


SECTION = Section("methods", "Method and provenance", "Method", blocks, by_condition=False)
