"""Lay out scan.html, with the disagreements first."""

from collections import Counter
from pathlib import Path

from crossneedle.corpus.documents.scan import Scan
from crossneedle.io.files import write_text
from crossneedle.io.languages import bcp47, is_right_to_left
from crossneedle.report.files import DISAGREEMENTS, FACT_TABLE, SKIPPED
from crossneedle.report.scan.tables import by_reason, disputed_values, facts_by_language
from crossneedle.report.templating import template
from crossneedle.report.words import counted, inert, language_name

_MOST_SKIPPED_SHOWN = 200


def write_scan_page(scan: Scan, name: str, path: Path) -> None:
    """Write the page of a study's scan, with its styles inside it and no script."""
    page = template("scan.html").render(
        name=name,
        scan=scan,
        disputed=disputed_values(scan),
        facts=facts_by_language(scan),
        differing=Counter(one.other.language for one in scan.disagreements),
        skipped={
            "Files": by_reason(scan.skipped_files),
            "Passages and values": by_reason(scan.skipped_texts),
        },
        most_shown=_MOST_SKIPPED_SHOWN,
        files={"facts": FACT_TABLE, "disagreements": DISAGREEMENTS, "skipped": SKIPPED},
        bcp47=bcp47,
        counted=counted,
        inert=inert,
        is_right_to_left=is_right_to_left,
        language_name=language_name,
    )
    write_text(path, page)
