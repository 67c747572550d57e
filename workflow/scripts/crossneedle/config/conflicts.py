"""The key `conflicts`, and what a source of conflicts declares.

A conflict is a question that two sources answer differently. A layout fixes which value each source gives.

To add a source, subclass `ConflictSource` in a module under corpus/conflicts/, and list it in `SOURCES`. The
Snakefile imports that module, so it must import any large library inside the function that uses it.
"""

import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from crossneedle.config.base import Count, InputPath, Settings
from crossneedle.config.pairs import Sparse
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import not_one_of
from crossneedle.domain.evidence import FACTS, UnitOfEvidence
from crossneedle.io.files import expanded

if TYPE_CHECKING:
    from crossneedle.config.design import DesignSettings

# Each source's class, by the name that a config gives it. The first is the default.
SOURCES = {
    "paper": "crossneedle.config.paper:PaperSource",
    "starter": "crossneedle.corpus.conflicts.table:StarterSource",
    "practice": "crossneedle.corpus.conflicts.table:PracticeSource",
    "xquad": "crossneedle.corpus.conflicts.xquad:XquadSource",
    "ntrex": "crossneedle.corpus.conflicts.ntrex:NtrexSource",
    "file": "crossneedle.corpus.conflicts.table:TableSource",
    "documents": "crossneedle.corpus.conflicts.documents:DocumentsSource",
}
DEFAULT_SOURCE = next(iter(SOURCES))
# What a study of facts takes in the place of the schema's defaults.
DEFAULTS: dict[str, Any] = {
    "prompt_languages": "pair",
    "sizes": [0],
    "prompts": ["brief"],
    "haystacks": ["bilingual_conflict", "monolingual_agree"],
}

UsualPairs = Literal["all"] | Sparse | list[tuple[str, str]]


class ConflictSettings(Settings):
    """The key `conflicts`: a source's name, a table's or folder's path, or a mapping of these keys."""

    source: str = DEFAULT_SOURCE
    """`paper`, `starter`, `practice`, `xquad` or `ntrex`. With a `path` alone, `file` or `documents`."""
    path: InputPath | None = None
    """Your table, your documents, or your copy of XQuAD or NTREX."""
    limit: Count | None = None
    """Takes so many, in an order that `seed` fixes, so raising it keeps your answers."""
    licence: str | None = Field(None, min_length=1)
    """Of your texts. It tells `export` whether they may be passed on."""
    values: Literal["both_false", "true_and_false"] | None = Field(None, exclude_if=operator.not_)
    """For XQuAD and NTREX: `both_false`, or `true_and_false` to keep the text's own number as one."""

    def open(self) -> "ConflictSource":
        """Return the source that these settings name. Nothing is read yet."""
        return source_type(self.source)(self)

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, given: object) -> object:
        """Turn a bare name or path into a mapping. With a path, `source` is by what it names."""
        if isinstance(given, str | Path):
            name = str(given).strip().lower()
            is_a_name = name in SOURCES and not source_type(name).needs_path
            return {"source": name} if is_a_name else {"source": _source_at(given), "path": given}
        if isinstance(given, dict) and given.get("path"):
            return {"source": _source_at(given["path"])} | given
        return given

    @field_validator("source")
    @classmethod
    def _is_a_known_source(cls, name: str) -> str:
        if name not in SOURCES:
            raise ValueError(not_one_of(name, "a source", SOURCES))
        return name

    @model_validator(mode="after")
    def _keys_fit_the_source(self) -> Self:
        source = source_type(self.source)
        if source.needs_path and self.path is None:
            example = "help/" if source.is_scanned else "facts.csv"
            raise ValueError(f"`source: {self.source}` needs a `path`, as in {{path: {example}, limit: 10}}.")
        for key, value in self:
            if value is not None and key not in ("source", *source.keys):
                fix = (
                    "In a table, the column `true` says which value is true: `a` or `b`."
                    if key == "values"
                    else "Or name another source: starter, xquad, or your own table as in {path: facts.csv}."
                )
                raise ValueError(f"`source: {self.source}` takes no `{key}`. Remove it. {fix}")
        return self


def _source_at(path: object) -> str:
    """Return the source that a bare path means: documents if it is a folder, or is written as one."""
    return "documents" if str(path).endswith("/") or os.path.isdir(expanded(str(path))) else "file"  # noqa: PTH112


class LayoutCounts(NamedTuple):
    """How many layouts of one replicate have sources that conflict, and how many have sources that agree."""

    conflicting: int
    agreeing: int

    @classmethod
    def of_facts(cls, count: int) -> Self:
        """Return the layouts of so many facts. Each has its two values in either order, and each twice."""
        return cls(2 * count, 2 * count)


class ConflictSource(ABC):
    """Where a study's conflicts come from, and all that depends on that. The defaults are for facts.

    Other code reads these declarations, and never tests a source's name or class.
    """

    # The keys under `conflicts` that it takes besides `source`, and whether `path` must be given.
    keys: ClassVar[tuple[str, ...]] = ("path", "limit")
    needs_path: ClassVar[bool] = False
    # What replaces the schema's defaults.
    defaults: ClassVar[Mapping[str, Any]] = DEFAULTS
    # The prompt whose words the shipped strategies use.
    usual_prompt: ClassVar[str] = "brief"
    unit: ClassVar[UnitOfEvidence] = FACTS
    # How its conflicts stand in a haystack: as passages of their own, or as needles in host articles.
    # design/study.py chooses the experiment by it, and no other code reads it.
    placement: ClassVar[Literal["passages", "needles"]] = "passages"
    # Whether its texts stand in the language files, so that each language needs a file of its own.
    needs_language_files: ClassVar[bool] = False
    # Whether several of its conflicts can share a haystack.
    can_be_packed: ClassVar[bool] = True
    # The keys of the study that decide which conflicts are read and asked.
    depends_on: ClassVar[frozenset[str]] = frozenset(
        {"conflicts", "prompt_languages", "sizes", "seed", "translator", "model_catalog"}
    )
    # Whether its texts are written by hand. Then a faulty fact is an error, and otherwise it is left out.
    is_handwritten: ClassVar[bool] = False
    # Whether the user can edit its texts and spellings.
    is_users_table: ClassVar[bool] = False
    # Whether its facts come of a scan of documents. That is slow, so runner/scans.py keeps what it finds.
    is_scanned: ClassVar[bool] = False
    # What the report advises when a fact has no text in one of the study's languages.
    advice_on_missing_texts: ClassVar[str] = "To ask them, add the missing rows or name a `translator`."

    def __init__(self, settings: ConflictSettings) -> None:
        self.settings = settings

    @abstractmethod
    def languages(self) -> list[str]:
        """Return the languages of a study that lists none: all that the source has."""

    @abstractmethod
    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Return its facts, in at least those of `languages` that it has."""

    def usual_pairs(self, languages: Collection[str]) -> UsualPairs:
        """Return the pairs of a study of `languages` that lists none."""
        return "all"

    def has_pages(self) -> bool:
        """Tell whether its facts come with the pages on which a scan found them."""
        return self.is_scanned

    def has_truth(self) -> bool:
        """Tell whether it says of any fact which of its values is true."""
        return self.settings.values == "true_and_false"

    def files(self, languages: Collection[str]) -> list[Path]:
        """Return the local files that `read` depends on, whether or not they exist."""
        return []

    def require_languages(self, languages: Collection[str]) -> None:
        """Raise a `UserError` if it is plain, before reading, that the source lacks one of `languages`."""
        return

    def languages_never_drafted(self) -> Collection[str]:
        """Return the languages in which a translator must not fill in the texts that the source lacks."""
        return ()

    def languages_by_fact(self) -> Mapping[str, set[str]]:
        """Return each fact's languages if that is far quicker than `read`, and otherwise nothing."""
        return {}

    def layout_counts(self, design: "DesignSettings") -> LayoutCounts | None:
        """Return the number of layouts if the settings alone fix it, and otherwise None."""
        return None

    def faults_in(self, design: "DesignSettings") -> Iterator[str]:
        """Yield a message for each key of the design that does not fit this source."""
        no_articles = "at size 0 there are no articles around the sources. Add a size, or remove the key."
        if design.layouts != "all":
            yield "layouts: only the paper's conflicts have these. Use `conflicts: {limit: N, ...}`."
        if design.name_scripts != ("latin",):
            yield (
                "name_scripts: only the paper's conflicts have these. A table spells each value in each "
                "language as it is to stand. Remove the key."
            )
        if design.depths and not any(design.sizes):
            yield f"depths: {no_articles}"
        if design.depths and design.is_packed:
            yield (
                "depths: they place two sources, and with `conflicts_per_haystack` there are more, all "
                "through the haystack. Remove one of the two keys."
            )
        if design.replicates > 1 and not any(design.sizes) and not design.is_packed:
            yield f"replicates: each draws other articles, and {no_articles}"


def source_type(name: str) -> type[ConflictSource]:
    """Return the class of the source that has this name in a config. Its module is imported on first use."""
    found: type[ConflictSource] = resolve_name(SOURCES[name])
    return found


def unit_of(source: str) -> UnitOfEvidence:
    """Return what counts as independent evidence for the source of conflicts with this name."""
    return source_type(source).unit
