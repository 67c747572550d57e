"""Tell in a few lines what a scan found, and what to do next."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.corpus.documents.scan import Scan
from crossneedle.io.files import INSTALLED, PROGRAM
from crossneedle.report.files import DISAGREEMENTS, FACT_TABLE, SCAN_PAGE
from crossneedle.report.scan.tables import by_reason, disputed_values, facts_by_language
from crossneedle.report.words import counted, inert, language_name, listed, one_line

_MOST_SHOWN = 5
_RUN = f"{PROGRAM} run" if INSTALLED else PROGRAM


def scan_summary(scan: Scan, study: Study, asked: int) -> str:
    """Return the summary of a study's scan. `asked` is the number of facts in its facts.tsv."""
    parts = (
        _found(scan, study, asked),
        _disagreements(scan),
        _skipped(scan),
        _files(study, asked),
        _next_step(study, asked),
    )
    return inert("\n\n".join(filter(None, map("\n".join, parts))))


def _found(scan: Scan, study: Study, asked: int) -> Iterator[str]:
    """Yield the lines on pages and facts."""
    pages, facts = counted(sum(scan.pages.values()), "page"), facts_by_language(scan)
    yield f"Read {pages} in {counted(len(scan.pages), 'language')} from {study.conflicts.path}/"
    if not (count := len(scan.facts.conflicts)):
        return
    by_language = ", ".join(f"{language_name(tag)} {facts[tag]:,}" for tag in scan.pages if facts[tag])
    yield f"{counted(count, 'fact')}: {by_language}."
    if asked != count:
        yield f"The study asks {asked:,} of them."
    if lacking := [language_name(tag) for tag in scan.pages if not facts[tag]]:
        yield f"The pages in {listed(lacking, len(lacking))} gave no fact, so a study cannot test those."


def _disagreements(scan: Scan) -> Iterator[str]:
    """Yield their number, and a line for each of the first few."""
    disputed = disputed_values(scan)
    yield f"{counted(len(disputed), 'disagreement')} between the pages{':' if disputed else '.'}"
    for page, one, others in disputed[:_MOST_SHOWN]:
        values = (f"{each.value} in {language_name(each.language)}" for each in (one, *others))
        yield one_line(f"  {page}: {listed(values)}")
    if more := disputed[_MOST_SHOWN:]:
        yield f"  and {len(more):,} more"


def _skipped(scan: Scan) -> Iterator[str]:
    """Yield a line for each reason, which names the files if they were skipped whole."""
    if scan.skipped_files:
        yield "Files skipped:"
    for reason, files in by_reason(scan.skipped_files).items():
        yield one_line(f"  {reason}: {listed((one.file for one in files), _MOST_SHOWN)}")
    if scan.skipped_texts:
        yield "Passages and values skipped:"
    for reason, texts in by_reason(scan.skipped_texts).items():
        yield f"  {reason}: {len(texts):,}"


def _files(study: Study, asked: int) -> Iterator[str]:
    """Yield a line for each file to open."""
    files = {
        SCAN_PAGE: "the passages side by side, and what was skipped",
        DISAGREEMENTS: "the same as a table",
    }
    if asked:
        files[FACT_TABLE] = "the facts and their questions; a copy is a valid input"
    yield "Open:"
    for name, holds in files.items():
        yield f"  {Path('results', study.study)}/{name:<{len(DISAGREEMENTS)}}  {holds}"


def _next_step(study: Study, asked: int) -> Iterator[str]:
    """Yield what to do next, with a config to paste if the study has no model yet."""
    if not asked:
        yield "There is no fact to ask. One needs a number or a date in a page and in its translation."
    elif study.models:
        yield "Next, the target `plan` tells what asking them costs, and a run with no target asks them."
    else:
        file, path = shlex.quote(f"{study.study}-audit.yaml"), str(study.conflicts.path)
        yield f"Next, to see which language a model believes, save these lines as {file}:\n"
        yield f"conflicts: {{source: documents, path: {_as_yaml(path)}}}"
        if list(study.languages) != study.conflict_source.languages():
            yield f"languages: [{', '.join(study.languages)}]"
        if study.seed != Study.model_fields["seed"].default:
            yield f"seed: {study.seed}"
        yield "models: [granite-4.0-350m]  # or your own system: docs/guides/audit-your-system.md"
        yield "gate: {max_gap: 0.2}"
        yield f"\nThen: {_RUN} --configfile {file} plan"


def _as_yaml(path: str) -> str:
    """Return a folder's path as YAML, in quotes unless it is plain."""
    return f"{path}/" if re.fullmatch(r"[\w./-]+", path) else json.dumps(path, ensure_ascii=False)
