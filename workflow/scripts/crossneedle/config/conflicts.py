"""The key `conflicts`, and the defaults that follow from it."""

from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from crossneedle.config.base import Count, InputPath, Settings
from crossneedle.domain.errors import UserError
from crossneedle.domain.evidence import FACTS, LAYOUTS, UnitOfEvidence
from crossneedle.io.files import RESOURCES

Shipped = Literal["paper", "starter", "xquad"]
STARTER = RESOURCES / "conflicts" / "starter.tsv"
# With the code in the name of each one's file.
XQUAD_LANGUAGES = {
    "arb": "ar", "cmn": "zh", "deu": "de", "ell": "el", "eng": "en", "hin": "hi",
    "ron": "ro", "rus": "ru", "spa": "es", "tha": "th", "tur": "tr", "vie": "vi",
}  # fmt: skip
DEFAULTS: dict[str, Any] = {
    "prompt_languages": "pair",
    "sizes": [0],
    "prompts": ["brief"],
    "haystacks": ["bilingual_conflict", "monolingual_agree"],
}
_STARTER_LANGUAGES = ("cmn", "deu", "eng", "rus", "tur")


def unit_of(source: str) -> UnitOfEvidence:
    """Return the unit of evidence of the source that the key `conflicts` names."""
    return LAYOUTS if source == "paper" else FACTS


class ConflictSettings(Settings):
    source: Literal[Shipped, "file"] = "paper"
    """`paper`, `starter` or `xquad`. With a `path` alone, `file`."""
    path: InputPath | None = None
    """Your table, or your copy of XQuAD."""
    limit: Count | None = None
    """Takes so many, in an order that `seed` fixes, so raising it keeps your answers."""
    licence: str | None = Field(None, min_length=1)
    """Of your table. It tells `export` whether the texts may be passed on."""

    @property
    def table(self) -> Path | None:
        return {"starter": STARTER, "file": self.path}.get(self.source)

    def xquad_file(self, language: str, folder: Path | None = None) -> Path:
        return (folder or self.path or Path()) / f"xquad.{XQUAD_LANGUAGES[language]}.json"

    def files(self, languages: tuple[str, ...]) -> list[Path]:
        """Those of the user's that the conflicts are read from, whether or not they exist."""
        if self.source == "xquad" and self.path:
            return [self.xquad_file(tag) for tag in XQUAD_LANGUAGES if tag in ("eng", *languages)]
        return [self.table] if self.table else []

    def languages(self) -> list[str]:
        """All that the conflicts have."""
        if self.source == "starter":
            return list(_STARTER_LANGUAGES)
        if self.table:
            from crossneedle.config.conflict_table import languages_in

            return languages_in(self.table)
        found = [tag for tag in XQUAD_LANGUAGES if not self.path or self.xquad_file(tag).is_file()]
        if len(found) < 2:
            raise UserError(
                f"{self.path} lacks XQuAD's files, such as xquad.en.json and xquad.de.json. "
                "Name the folder that holds them, or leave out `path` to download them."
            )
        return found

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: object) -> object:
        if isinstance(given, str | Path):
            name = str(given).strip().lower()
            return {"source": name} if name in get_args(Shipped) else {"source": "file", "path": given}
        if isinstance(given, dict) and given.get("path"):
            return {"source": "file"} | given
        return given

    @model_validator(mode="after")
    def _keys_fit_the_source(self) -> Self:
        if self.source == "file" and self.path is None:
            raise ValueError("`source: file` needs a `path`, as in {path: facts.csv, limit: 10}.")
        takes = {"paper": (), "starter": ("limit",), "xquad": ("path", "limit")}.get(self.source)
        for key in ("path", "limit", "licence"):
            if takes is not None and key not in takes and getattr(self, key) is not None:
                raise ValueError(
                    f"`source: {self.source}` takes no `{key}`. Remove it, or name another source: "
                    "starter, xquad, or your own table as in {path: facts.csv}."
                )
        return self
