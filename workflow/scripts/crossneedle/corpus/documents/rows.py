"""Put the facts that a scan found through the checks of a user's table, and leave out what they refuse.

So the table that is written of them is always a valid input, and gives the same prompts.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from crossneedle.corpus.conflicts.agreement import disagreements, values_of
from crossneedle.corpus.conflicts.quantities import value_of
from crossneedle.corpus.conflicts.rows import FactRow, as_read, checked_row
from crossneedle.corpus.conflicts.table import conflict_of, in_checking_order
from crossneedle.corpus.documents.model import FoundFact, Skipped
from crossneedle.corpus.documents.requests import blank_question
from crossneedle.domain.conflicts import BLANK, VALUE, Conflict, Value, Wording
from crossneedle.domain.errors import UserError

Values = tuple[Value, Value]
# It returns what is wrong with a fact's texts in a language, as scoring/leaks.py does.
FaultFinder = Callable[[Wording, Values, str], str | None]

_HAS_OUR_MARKS = "holds a placeholder or a blank of its own"
_UNFIT = "does not pass the checks of a table of facts"
_LEAKS = "has a value that scoring could mistake"
_ALONE = "has no translation left to compare with"


class FactChecker:
    """A maker of one fact's conflict, which notes in `skipped` each language that it leaves out."""

    def __init__(self, fact: FoundFact, leading: str, fault_of: FaultFinder) -> None:
        self._fact = fact
        self._languages = sorted(fact.statements, key=lambda tag: (tag != leading, tag))
        self._fault_of = fault_of
        self.skipped: list[Skipped] = []

    def checked(self) -> tuple[Conflict, Values] | None:
        """Return the conflict and its values, or None if fewer than two of its languages pass."""
        rows = in_checking_order(self._valid_rows())
        while len(rows) > 1:
            try:
                values = self._agreed_values(rows)
            except UserError:
                rows = self._agreeing(rows)
                continue
            if len(sound := [row for row in rows if self._is_sound(row, values)]) == len(rows):
                return conflict_of(rows, values), values
            rows = sound
        for row in rows:
            self._skip(row.language, _ALONE)
        return None

    def _valid_rows(self) -> Iterator[FactRow]:
        """Yield a row for each language whose cells a table would accept."""
        for line, language in enumerate(self._languages, start=1):
            statement = self._fact.statements[language]
            cells = self._cells(language)
            if VALUE in statement.text or cells["question"].count(BLANK) > 1:
                self._skip(language, _HAS_OUR_MARKS)
                continue
            try:
                yield checked_row(as_read(cells, line), statement.file)
            except UserError:
                self._skip(language, _UNFIT)

    def _cells(self, language: str) -> dict[str, str]:
        """Return the fact's row in one language."""
        fact, statement = self._fact, self._fact.statements[language]
        text, (start, end), (opening, closing) = statement.text, statement.span, statement.sentence
        sentence = (text[opening:start] + BLANK + text[end:closing]).strip()
        is_date = fact.kind == "date" and not fact.quantities[0].isdecimal()
        written = dict(zip(fact.quantities, fact.written[language], strict=True))
        value_a, value_b = (self._spellings(one, quantity, language) for quantity, one in written.items())
        return {
            "conflict": fact.id,
            "language": language,
            "kind": fact.kind,
            "group": fact.group,
            "question": blank_question(sentence, language, asks_for_date=is_date),
            "text": text[:start] + VALUE + text[end:],
            "value_a": value_a,
            "value_b": value_b,
            "page": fact.page,
            "on_page": written.get(fact.on_page[language], statement.value),
        }

    def _spellings(self, written: str, quantity: str, language: str) -> str:
        """Return a value's cell: as it is written, and in plain digits too if that leaves a doubt."""
        with suppress(UserError):
            if value_of(written, {language: [written]}, self._fact.kind).quantity == quantity:
                return written
        return f"{written}|{quantity}"

    def _agreed_values(self, rows: Sequence[FactRow]) -> Values:
        """Return the values on which the rows agree with each other and with the scan, or raise."""
        for fault in disagreements(rows):
            raise UserError(fault)
        values = values_of(rows)
        # A value that a table reads as no quantity is still found by its spellings.
        if any(
            one.quantity not in (None, own) for one, own in zip(values, self._fact.quantities, strict=True)
        ):
            raise UserError("A table would read another quantity.")
        return values

    def _agreeing(self, rows: Sequence[FactRow]) -> list[FactRow]:
        """Return each row that agrees with those kept before it."""
        kept: list[FactRow] = []
        for row in rows:
            try:
                self._agreed_values([*kept, row])
                kept.append(row)
            except UserError:
                self._skip(row.language, _UNFIT)
        return kept

    def _is_sound(self, row: FactRow, values: Values) -> bool:
        """Tell whether each passage of a row holds its own value only, and its question neither."""
        if fault := self._fault_of(row.wording, values, row.language):
            self._skip(row.language, _LEAKS)
        return not fault

    def _skip(self, language: str, reason: str) -> None:
        statement = self._fact.statements[language]
        self.skipped.append(Skipped(statement.file, reason, statement.text[slice(*statement.sentence)]))
