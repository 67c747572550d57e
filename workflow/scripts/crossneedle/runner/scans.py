"""Scan a study's documents once, and keep the scan for as long as its pages, seed and code stay the same.

A scan is kept apart from the output of its rule, which Snakemake deletes before each try. So the targets
`plan` and `power` can use it without touching a finished study, and so can the other studies of the folder.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from crossneedle.corpus.conflicts.documents import DocumentsSource
from crossneedle.corpus.documents.requests import REQUESTS
from crossneedle.corpus.documents.scan import Scan, scan_folder
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import UserError
from crossneedle.domain.hashing import digest
from crossneedle.io.files import file_digest, locked
from crossneedle.runner.staleness import code_digest

if TYPE_CHECKING:
    from crossneedle.config.schema import Study

_SCANS = "work/scans"
_MOST_KEPT = 4


def scan_key(study: "Study") -> str:
    """Return a digest of all that a study's scan depends on."""
    source, tags = _to_scan(study)
    code = code_digest(Path(__file__).resolve()), file_digest(REQUESTS)
    return digest([source.pages_digest(tags), study.seed, code])[:24]


def scan_of(study: "Study") -> Scan:
    """Return the scan of a study's documents, which is made now if no study has kept it."""
    from crossneedle.scoring.leaks import fault_of  # Slow to import, and the Snakefile needs only the key.

    name, own = f"{scan_key(study)}.json", Path("results", study.study, _SCANS)
    with locked(own / "lock"):
        for kept in Path("results").glob(f"*/{_SCANS}/{name}"):
            return Scan.load(kept)
        source, tags = _to_scan(study)
        scan = scan_folder(source.folder, tags, study.seed, fault_of)
        for old in sorted(own.glob("*.json"), key=lambda path: -path.stat().st_mtime)[_MOST_KEPT - 1 :]:
            old.unlink()
        scan.save(own / name)
    return scan


def scanned_facts(study: "Study") -> ConflictSet:
    """Return the facts of a study's documents, or raise a `UserError` if they gave none."""
    source, scan = _to_scan(study)[0], scan_of(study)
    if not scan.facts.values:
        raise UserError(
            f"{source.folder} gave no fact. A fact needs a number or a date that a page and its translation "
            "both give.\nThe target `scan` tells what was skipped, and why."
        )
    held = {language for conflict in scan.facts.conflicts for language in conflict.wordings}
    lacking = sorted(set(study.languages) - held)
    # Only a language that was chosen must have a fact. Of all that a folder has, some may have none.
    if lacking and not study.translator and list(study.languages) != source.languages():
        raise UserError(
            f"{source.folder} gave no fact in {', '.join(lacking)}, which the study could then not test.\n"
            f"Remove it from `languages`. Those with facts are {', '.join(sorted(held))}, and the target "
            "`scan` tells in scan.html what was skipped."
        )
    return source.facts_of(scan)


def _to_scan(study: "Study") -> tuple[DocumentsSource, dict[str, str]]:
    """Return a study's folder of documents, and the languages to scan there."""
    source = DocumentsSource(study.conflicts)
    return source, source.tags_to_scan({*study.languages, *study.question_languages})
