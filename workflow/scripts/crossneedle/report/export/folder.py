"""Assemble the export folder from a study's results."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossneedle.analysis.tsv import read_result, write_result
from crossneedle.corpus.model import Corpus
from crossneedle.io.files import read_json, write_json, write_text
from crossneedle.io.notices import notice
from crossneedle.io.text import read_text
from crossneedle.report.export import texts
from crossneedle.report.export.withholding import may_quote, remove_facts, without_facts
from crossneedle.report.words import one_line

_UNMATCHED = "tables/unmatched.tsv"
_RESULTS = """\
This folder holds a study made with Crossneedle, whose docs/reference/results.md describes the files.

tables/, posteriors/  The results.
provenance.json       The settings and versions behind them.
"""
_RUN = """\
mechanisms/           Attention heads and knock-outs, if the study has them.
answers.parquet       Every answer. Responses withheld, as they may tell of a text left out: {withheld:,}.
                      tables/unmatched.tsv withholds them too.
needles/              Each language's instructions, and the needles and questions of the paper's design.
CREDITS.txt           The sources and licences of the texts here, which bind you too.
"""
_ARTICLES = """\
corpus/               The articles that may be passed on, with their translations: {shared:,}.
left_out.tsv          The articles that may not be adapted or passed on: {left_out:,}.
"""
_CONFLICTS = """\
conflicts.tsv         The conflicts that were asked, ready for the key `conflicts`: {count:,}.
"""
_WITHHELD = (
    "The export holds no question, passage, value or id of {name}, and no answer's text, since {why}. "
    "To export all of it, name a licence that allows that, as in "
    "`conflicts: {{path: ..., licence: CC BY 4.0}}`, or `licence: own` for your own text."
)
# A server's or a function's error can hold anything: a key, an address, a path or the prompt.
NO_REASON = "(reason withheld)"


@dataclass(frozen=True)
class RunFiles:
    """The files that a study has only if it asked a model, rather than importing counts."""

    corpus: Path
    corpus_as_given: Path
    answers: Path
    needles: Mapping[str, Path]


def export_study(results: Path, public_files: Iterable[Path], run: RunFiles | None, export: Path) -> None:
    """Copy `public_files` from `results` to `export`, withhold what is private, and add texts and answers."""
    for path in public_files:
        target = export / path.relative_to(results)
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, target)
    if (export / "provenance.json").is_file():
        _withhold_reasons(export / "provenance.json")
    write_text(export / "README.txt", _RESULTS + (_export_run(run, export) if run else ""))


def _export_run(run: RunFiles, export: Path) -> str:
    """Write a run's texts, credits and answers, and return the README's lines about them."""
    corpus, as_given = Corpus.load(run.corpus), Corpus.load(run.corpus_as_given)
    left_out = texts.restricted_articles(corpus)
    contents, credits = "", []
    if corpus.articles:
        texts.write_corpus(corpus, export / "corpus")
        texts.write_left_out(left_out, export / "left_out.tsv")
        credits.append(texts.article_credits(corpus, as_given))
        contents += _ARTICLES.format(shared=len(corpus.articles) - len(left_out), left_out=len(left_out))
    given = corpus.conflicts
    credits.append(texts.conflict_credits(given, as_given.conflicts))
    if not given.shareable:
        why = f"the licence “{given.licence}” is not one that is known to allow sharing"
        why = why if given.licence else "`conflicts` names no licence"
        notice(withholding := one_line(_WITHHELD.format(name=given.name, why=why)))
        contents += f"\n{withholding}\n"
    elif texts.write_conflicts(given, export / "conflicts.tsv"):
        contents += _CONFLICTS.format(count=len(given.conflicts))
    write_text(export / "CREDITS.txt", "\n".join(filter(None, credits)))
    for language, path in run.needles.items():
        write_text(export / "needles" / f"{language}.yaml", read_text(path))
    return _RUN.format(withheld=_write_answers(run.answers, corpus, export)) + contents


def _write_answers(source: Path, corpus: Corpus, export: Path) -> int:
    """Write answers.parquet without what must be withheld, and return how many responses that is."""
    answers = pl.read_parquet(source, glob=False).with_columns(
        response=pl.when(status="failed").then(pl.lit(NO_REASON)).otherwise("response")
    )
    answers = _withholding(answers, corpus)
    if not corpus.conflicts.shareable:
        answers = without_facts(answers, corpus.conflicts)
        remove_facts(corpus.conflicts, export)
    answers.write_parquet(export / "answers.parquet")
    if (export / _UNMATCHED).is_file():
        write_result(export, _UNMATCHED, _withholding(read_result(export, _UNMATCHED), corpus))
    return int(answers["response_withheld"].sum())


def _withholding(rows: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Return `rows` with each response blanked that may give away a restricted text."""
    withheld = pl.lit(False)
    if not corpus.conflicts.shareable:
        withheld = pl.col("response").is_not_null()
    elif texts.restricted_articles(corpus):
        quoting = pl.Series(list(may_quote(rows["response"].drop_nulls().unique())), dtype=pl.String)
        withheld = pl.col("response").is_in(quoting.implode()).fill_null(False)
    return rows.with_columns(response=pl.when(~withheld).then("response"), response_withheld=withheld)


def _withhold_reasons(provenance: Path) -> None:
    """Blank the errors of the models that were left out, in an export's provenance.json."""
    record = read_json(provenance)
    write_json(provenance, record | {"left_out": dict.fromkeys(record["left_out"], NO_REASON)}, indent=2)
