"""Assemble the export."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from crossneedle.core.files import write_text
from crossneedle.corpus.model import Article, Corpus
from crossneedle.export.articles import restricted_articles, write_corpus, write_credits, write_left_out
from crossneedle.export.quotations import may_quote
from crossneedle.inputs.text import read_text

_RESULTS = """\
This folder holds a study made with Crossneedle, whose docs/results.md describes the files.

tables/, posteriors/  The results.
provenance.json       The settings and versions behind them.
"""
_RUN = """\
answers.parquet       Every answer. Responses withheld, as they may quote an article left out: {withheld:,}.
needles/              The needles and questions.
corpus/               The articles that may be passed on, with their translations: {shared:,}.
CREDITS.txt           Their sources and licences, which bind you too.
left_out.tsv          The articles that may not be adapted or passed on: {left_out:,}.
"""


@dataclass(frozen=True)
class RunFiles:
    """What a study has only if it asked a model, rather than importing counts."""

    corpus: Path
    corpus_as_given: Path
    answers: Path
    needles: Mapping[str, Path]


def export_study(results: Path, public_files: Iterable[Path], run: RunFiles | None, export: Path) -> None:
    """`public_files` lie under `results` and hold no article's text."""
    for path in public_files:
        target = export / path.relative_to(results)
        target.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, target)
    write_text(export / "README.txt", _RESULTS + (_export_run(run, export) if run else ""))


def _export_run(run: RunFiles, export: Path) -> str:
    corpus = Corpus.load(run.corpus)
    restricted = restricted_articles(corpus)
    write_corpus(corpus, export / "corpus")
    write_credits(corpus, Corpus.load(run.corpus_as_given), export / "CREDITS.txt")
    write_left_out(restricted, export / "left_out.tsv")
    for language, path in run.needles.items():
        write_text(export / "needles" / f"{language}.yaml", read_text(path, language))
    withheld = _write_answers(run.answers, restricted, export / "answers.parquet")
    return _RUN.format(
        withheld=withheld, shared=len(corpus.articles) - len(restricted), left_out=len(restricted)
    )


def _write_answers(source: Path, restricted: list[Article], target: Path) -> int:
    answers = pl.read_parquet(source, glob=False)
    quoting = may_quote(answers["response"].drop_nulls().unique(), restricted)
    withheld = pl.col("response").is_in(pl.Series(list(quoting), dtype=pl.String).implode()).fill_null(False)
    answers = answers.with_columns(
        response=pl.when(~withheld).then(pl.col("response")), response_withheld=withheld
    )
    answers.write_parquet(target)
    return int(answers["response_withheld"].sum())
