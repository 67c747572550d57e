"""The `corpus` key of a config."""

import operator
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from crossneedle.config.base import Settings, UserPath


class CorpusSettings(Settings):
    """The key `corpus`: where the articles that surround a prompt's sources come from."""

    source: Literal["starter", "ntrex", "folder"] = "ntrex"
    """`ntrex` (real news), `starter` (fictional) or `folder`."""
    path: UserPath | None = None
    """The folder. NTREX without one is downloaded."""
    # Left out of saved settings unless given, so that those of earlier studies still match.
    licence: str | None = Field(None, min_length=1, exclude_if=operator.not_)
    """Of line-aligned files. Without it, private."""
    credit: str | None = Field(None, min_length=1, exclude_if=operator.not_)
    """The authors of line-aligned files."""

    @field_validator("path", mode="before")
    @classmethod
    def _not_blank(cls, path: object) -> object:
        """Refuse an empty path, which would mean the working directory."""
        if isinstance(path, str) and not (path := path.strip()):
            raise ValueError("name a folder, or leave `path` out")
        return path

    @model_validator(mode="after")
    def _path_fits_source(self) -> Self:
        if self.source == "folder" and self.path is None:
            raise ValueError("`source: folder` needs a `path`, as in {source: folder, path: my-articles}")
        if self.source == "starter" and self.path is not None:
            raise ValueError(
                "the starter corpus takes no `path`; for your own articles write `source: folder`"
            )
        if self.source != "folder" and (self.licence or self.credit):
            raise ValueError(
                "`licence` and `credit` are for your own files; write `source: folder`, or remove them"
            )
        return self
