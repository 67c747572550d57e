"""The key `explain`: the properties of languages on which a ranking is fitted."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from crossneedle.domain.errors import suggestion
from crossneedle.io.files import expanded, own_or_shipped

BUILT_IN = SCRIPT, FERTILITY = "script", "fertility"


def _built_in_or_table(given: str) -> str:
    """Return a built-in property's name, or else the path of a table."""
    if given.lower() in BUILT_IN:
        return given.lower()
    path = own_or_shipped(expanded(given))
    if not Path(given).suffix and not path.is_file():
        raise ValueError(
            f"'{given}' is neither `script` nor `fertility`.{suggestion(given, BUILT_IN)} For any other "
            "property, name a table with the column `language` and a column for each, such as covariates.tsv."
        )
    return str(path)


PropertySource = Annotated[str, AfterValidator(_built_in_or_table)]
