"""Assemble the export."""

import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossneedle.analysis.tsv import read_result, write_result
from crossneedle.corpus.model import Corpus
from crossneedle.io.files import write_text
from crossneedle.io.notices import notice
from crossneedle.io.text import read_text
from crossneedle.report.export import articles, conflicts
from crossneedle.report.export.quotations import may_quote, paragraphs_of
from crossneedle.report.words import one_line

_UNMATCHED = "tables/unmatched.tsv"
_RESULTS = """\
This folder holds a study made with Crossneedle, whose docs/reference/results.md describes the files.

tables/, posteriors/  The results.
provenance.json       The settings and versions behind them.
"""
_RUN = """\
mechanisms/           Attention heads and knock-outs, if the study has them.
answers.parquet       Every answer. Responses withheld, as they may quote a text left out: {withheld:,}.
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
    "The export withholds the questions and passages of {name}, and the answers that may quote them, since "
    "{why}. It does hold the conflicts' ids and values, and short answers in other words, which can give a "
    "fact away. To export all of it, name a licence that allows "
    "that, as in `conflicts: {{path: ..., licence: CC BY 4.0}}`, or `licence: own` for your own text."
)


@dataclass(frozen=True)
class RunFiles:
    """What a study has only if it asked a model, rather than importing counts."""

    corpus: Path
    corpus_as_given: Path
    answers: Path
    needles: Mapping[str, Path]


def export_study(results: Path, public_files: Iterable[Path], run: RunFiles | None, export: Path) -> None:
    """`public_files` lie under `results`, and hold no text but the answers in `_UNMATCHED`."""
    for path in public_files:
        target = export / path.relative_to(results)
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, target)
    write_text(export / "README.txt", _RESULTS + (_export_run(run, export) if run else ""))


def _export_run(run: RunFiles, export: Path) -> str:
    corpus, as_given = Corpus.load(run.corpus), Corpus.load(run.corpus_as_given)
    left_out = articles.restricted_articles(corpus)
    restricted, contents, credits = paragraphs_of(left_out), "", []
    if corpus.articles:
        articles.write_corpus(corpus, export / "corpus")
        articles.write_left_out(left_out, export / "left_out.tsv")
        credits.append(articles.credits_text(corpus, as_given))
        contents += _ARTICLES.format(shared=len(corpus.articles) - len(left_out), left_out=len(left_out))
    if given := corpus.conflicts:
        credits.append(conflicts.credits_text(given, as_given.conflicts or given))
        if given.shareable:
            conflicts.write_conflicts(given, export / "conflicts.tsv")
            contents += _CONFLICTS.format(count=len(given.conflicts))
        else:
            restricted += conflicts.texts_of(given)
            why = f"the licence “{given.licence}” is not one that is known to allow sharing"
            why = why if given.licence else "`conflicts` names no licence"
            notice(withholding := one_line(_WITHHELD.format(name=given.name, why=why)))
            contents += f"\n{withholding}\n"
    write_text(export / "CREDITS.txt", "\n".join(credits))
    for language, path in run.needles.items():
        write_text(export / "needles" / f"{language}.yaml", read_text(path, language))
    return _RUN.format(withheld=_write_answers(run.answers, restricted, export)) + contents


def _write_answers(source: Path, restricted: Collection[str], export: Path) -> int:
    answers = _withholding(pl.read_parquet(source, glob=False), restricted)
    answers.write_parquet(export / "answers.parquet")
    if (export / _UNMATCHED).is_file():
        write_result(export, _UNMATCHED, _withholding(read_result(export, _UNMATCHED), restricted))
    return int(answers["response_withheld"].sum())


def _withholding(rows: pl.DataFrame, restricted: Collection[str]) -> pl.DataFrame:
    quoting = may_quote(rows["response"].drop_nulls().unique(), restricted)
    withheld = pl.col("response").is_in(pl.Series(list(quoting), dtype=pl.String).implode()).fill_null(False)
    return rows.with_columns(response=pl.when(~withheld).then("response"), response_withheld=withheld)
