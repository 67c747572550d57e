"""Read and write the table in which users correct written questions. Its format is a promise to users.

It has a row for each fact and language. As in a translation file, a machine's row has a checksum, so the file
alone tells what a user has changed. The checksum begins with the number of the format.
"""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.corpus.translation.plain_files import checksum_of, study_folder, write_users_file
from crossneedle.domain.errors import UserError, not_one_of
from crossneedle.domain.hashing import digest
from crossneedle.io.tables import InputRow, read_table
from crossneedle.io.tsv import guard, unguard

FORMAT = 1
_COLUMNS = ("conflict", "language", "question", "state", "note", "passage", "checksum")
_USERS_STATES = ("corrected", "accepted", "dropped")
_STATES = ("machine", "rejected", *_USERS_STATES)
_STATED_FORMAT = re.compile(r"v(\d+)-")
# What stands for the checksum in a row of the user's.
_OWN = f"v{FORMAT}-user"
# Without it, Excel takes UTF-8 for the system's own encoding.
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class QuestionRow:
    """The question of one fact in one language, with the passage that it was written for."""

    conflict: str
    language: str
    question: str
    state: str
    # With a blank in the value's place.
    passage: str
    # Why it was rejected, or is not used.
    note: str = ""
    # The cells of the columns that the user has added, by heading.
    remarks: Mapping[str, str] = field(default_factory=dict)
    line: int = field(default=0, compare=False)

    @property
    def is_users(self) -> bool:
        """Return whether the user has decided on it, so that no machine may replace it."""
        return self.state in _USERS_STATES


def questions_path(study: Study) -> Path:
    """Return the path of the study's table of written questions."""
    return study_folder(study) / "questions.tsv"


def read_questions(path: Path) -> list[QuestionRow]:
    """Return the rows of a table of questions, which has none if the file does not exist."""
    for copy in filter(Path.exists, map(path.with_suffix, (".xlsx", ".csv", ".ods", ".txt"))):
        raise UserError(
            f"{copy} is not read. If it has your corrections, rename it to {path.name}: a workbook in .xlsx "
            "or a CSV file is read under that name too. Otherwise move it away."
        )
    if not path.exists() or not path.stat().st_size:
        return []
    table = read_table(path, [_COLUMNS])
    if added := table.unread:
        table = read_table(path, [_COLUMNS], added)
    for column in table.unread:
        raise UserError(f"{path}: give {column} a short heading of its own, so that its cells can be kept.")
    return [_read_row(row, f"{path}, line {row.line}") for row in table.rows]


def write_questions(path: Path, rows: Sequence[QuestionRow]) -> None:
    """Write a table of questions, with a checksum on each row that is the machine's."""
    added = list(dict.fromkeys(heading for row in rows for heading in row.remarks))
    lines = [[*_COLUMNS, *added]]
    for row in rows:
        cells = [row.conflict, row.language, row.question, row.state, row.note, row.passage]
        checksum = _OWN if row.is_users else _checksum(row.question)
        lines.append([*cells, checksum, *(row.remarks.get(heading, "") for heading in added)])
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(guard, line) for line in lines)
    write_users_file(path, _BYTE_ORDER_MARK + text.getvalue())


def corrected_questions_digest(study: Study) -> str:
    """Return a digest of the user's rows alone, which changes when they edit and not when we write."""
    try:
        rows = read_questions(questions_path(study))
    except UserError as error:
        # It is for the job to report.
        return digest(str(error))[:16]
    own = [
        (row.conflict, row.language, row.passage, row.question, row.state == "dropped")
        for row in rows
        if row.is_users
    ]
    return digest(sorted(own))[:16]


def _read_row(row: InputRow, place: str) -> QuestionRow:
    """Return one row. If its checksum does not match, it counts as corrected, unless it was emptied."""
    cells = {column: unguard(cell) for column, cell in row.cells.items()}
    conflict, language, question, state, note, passage, checksum = (cells.pop(one, "") for one in _COLUMNS)
    if (stated := _STATED_FORMAT.match(checksum)) and stated[1] != str(FORMAT):
        raise UserError(
            f"{place} has format {stated[1]}, and this Crossneedle reads format {FORMAT}. Update it."
        )
    if (state := state.lower() or "corrected") not in _STATES:
        raise UserError(f"{place}: {not_one_of(state, 'a state', _STATES)}")
    if state != "dropped" and not question:
        state = "rejected"
    elif state == "rejected" and (checksum == _OWN or (checksum == _checksum(question) and not note)):
        # Our own rejections have a note, so this one is the user's.
        state = "dropped"
    elif state not in _USERS_STATES and checksum != _checksum(question):
        state = "corrected"
    remarks = {heading: cell for heading, cell in cells.items() if cell}
    return QuestionRow(conflict, language, question, state, passage, note, remarks, row.line)


def _checksum(question: str) -> str:
    """Return a cell by which an edit of the question shows, and which no spreadsheet takes for a number."""
    return f"v{FORMAT}-{checksum_of('', question)}"
