"""Check a table's row against a pydantic model, and word pydantic's errors for users."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from crossneedle.domain.errors import UserError, suggestion

_Model = TypeVar("_Model", bound=BaseModel)

# For the types of error whose own message is meant for programmers.
_PLAINER = {
    "bool_parsing": "Input should be true or false",
    "float_parsing": "Input should be a number",
    "model_type": "Input should be a mapping",
}


def validate_row(model: type[_Model], cells: Mapping[str, str], context: object = None) -> _Model:
    """Return a row's cells as `model`, in which an empty cell takes its field's default.

    Raises a `UserError` that gives the row's faults in one line. The caller adds the file and the line.
    """
    try:
        return model.model_validate({name: cell for name, cell in cells.items() if cell}, context=context)
    except ValidationError as error:
        raise UserError(_describe_row(error.errors())) from None


def cause_of(problem: ErrorDetails) -> str:
    """Return a sentence that says what is wrong with a value, and what it should be."""
    if problem["type"] == "value_error":
        message = problem["msg"].removeprefix("Value error, ")
        return message if message.endswith((".", "?")) else f"{message}."
    expected = _PLAINER.get(problem["type"], problem["msg"]).replace("Input should", "this should")
    choices = re.findall("'(.*?)'", expected) if problem["type"] == "literal_error" else []
    return f"{expected}, not {problem['input']!r:.60}.{suggestion(str(problem['input']), choices)}"


def _describe_row(problems: Sequence[ErrorDetails]) -> str:
    """Return one line that names the empty columns, and then each other fault after its column."""
    empty, faults = [], []
    for problem in problems:
        if problem["type"] in ("missing", "too_short"):
            empty.append(str(problem["loc"][0]))
        elif problem["loc"]:
            faults.append(f"{problem['loc'][0]}: {cause_of(problem)}")
        else:
            faults.append(cause_of(problem))
    if empty:
        state = "are empty. Fill them in" if len(empty) > 1 else "is empty. Fill it in"
        faults.insert(0, f"{', '.join(empty)} {state}, or remove the row.")
    return " ".join(faults)
