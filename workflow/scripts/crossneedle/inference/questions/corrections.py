"""Match the rows that a user has corrected to today's blanks, and keep those that match none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from crossneedle.corpus.blanks import Blank, sentence_with_blank
from crossneedle.corpus.conflicts.rows import GARBLED, RETYPE
from crossneedle.corpus.question_file import QuestionRow, read_questions, write_questions
from crossneedle.domain.conflicts import BLANK, VALUE
from crossneedle.domain.errors import UserError, refuse
from crossneedle.inference.questions.checks import leak_in
from crossneedle.io.notices import notice
from crossneedle.io.text import CONTROL

_UNUSED = "unused: its sentence has changed, or the study does not ask it"


class Corrections:
    """The table of a study's questions as it is on disk, with the user's row for each blank that has one."""

    def __init__(self, path: Path, blanks: Sequence[Blank]) -> None:
        """Read the table, and raise a `UserError` for the corrections that cannot be asked."""
        self.path = path
        self._on_disk = read_questions(path)
        by_fact, by_passage = defaultdict(list), defaultdict(list)
        for row in filter(lambda row: row.is_users, self._on_disk):
            by_fact[row.conflict, row.language].append(row)
            by_passage[row.passage, row.language].append(row)
        self.of: dict[Blank, QuestionRow] = {}
        faults: list[str] = []
        for blank in blanks:
            # A page's edit may change the rest of the passage, or the fact's id.
            rows = [
                row
                for row in by_fact[blank.conflict, blank.language]
                if not row.passage or sentence_with_blank(row.passage, blank.language) == blank.sentence
            ] or by_passage[blank.passage, blank.language]
            if rows:
                self.of[blank] = rows[0]
                faults += (f"{path}, line {rows[0].line}: {fault}" for fault in _faults_of(rows, blank))
        refuse(faults)

    def write(self, drafts: Sequence[QuestionRow]) -> None:
        """Write the writer's rows together with all of the user's, and mention those that are not used."""
        in_use = {row.line for row in self.of.values()}
        own = [_noted(row, row.line in in_use) for row in self._on_disk if row.is_users]
        remarked = {_name(row): row for row in self._on_disk if row.remarks and not row.is_users}
        kept = [replace(row, remarks=remarked.pop(_name(row), row).remarks) for row in drafts]
        rows = sorted([*own, *kept, *(_noted(row, False) for row in remarked.values())], key=_name)
        if rows != self._on_disk:
            if read_questions(self.path) != self._on_disk:
                raise UserError(f"{self.path} was edited just now, so it was left as it is. Run again.")
            write_questions(self.path, rows)
        if unused := len(own) - len(in_use):
            notice(
                f"{self.path}: of your corrections, {unused:,} are not used, since the sentence has changed "
                "or the study does not ask it. They are kept, marked `unused`, and count again if it returns."
            )


def _faults_of(rows: Sequence[QuestionRow], blank: Blank) -> Iterator[str]:
    """Yield a message if the user's rows for one blank differ, or their question cannot be asked."""
    first, question = rows[0], rows[0].question
    for other in rows[1:]:
        if (other.question, other.state == "dropped") != (question, first.state == "dropped"):
            yield f"line {other.line} corrects the same question in another way. Delete one of the two."
    if first.state == "dropped":
        return
    if BLANK in question or VALUE in question:
        yield f"the question holds {BLANK} or {VALUE}. Ask for the value in words."
    elif GARBLED.search(question) or CONTROL.search(question) or "???" in question:
        yield f"letters of the question were lost through a wrong encoding. {RETYPE}"
    elif leak := leak_in(question, blank):
        yield leak.replace(", or choose another value", "")


def _name(row: QuestionRow) -> tuple[str, str]:
    return row.conflict, row.language


def _noted(row: QuestionRow, is_used: bool) -> QuestionRow:
    """Return a row that is kept for the user's sake, with a note that says whether it is used."""
    return replace(row, note="" if is_used else _UNUSED)
