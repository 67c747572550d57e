"""Make a study's design from its corpus and needle files."""

from collections.abc import Mapping
from pathlib import Path

from crossneedle.core.errors import UserError
from crossneedle.corpus.model import Corpus
from crossneedle.corpus.needles import read_needles
from crossneedle.design.queries import query_table
from crossneedle.design.study import Design, DesignSettings


def checked_design(
    settings: DesignSettings, corpus: Corpus, needle_files: Mapping[str, str | Path]
) -> Design:
    """Raises for every fault of the design that can be seen without a translation or a model."""
    needles = {language: read_needles(Path(path), language) for language, path in needle_files.items()}
    design = Design(settings, corpus, needles)
    if next(design.recipes(), None) is None:
        raise UserError(
            f"`layouts: {settings.layouts}` gives conflicting layouts alone, and `haystacks` asks for none "
            "of those, so the study is empty.\nAdd bilingual_conflict to `haystacks`, or set `layouts: all`."
        )
    design.check_sizes()
    return design


def write_design(
    settings: DesignSettings,
    corpus: Path,
    needle_files: Mapping[str, str | Path],
    design_out: Path,
    queries_out: Path,
) -> None:
    design = checked_design(settings, Corpus.load(corpus), needle_files)
    design.save(design_out, corpus)
    query_table(design).write_parquet(queries_out)
