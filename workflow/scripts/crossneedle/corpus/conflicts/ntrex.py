"""The source `ntrex`: the numbers in real news, with its human translations into 128 languages."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from crossneedle.config.conflicts import DEFAULTS, ConflictSource, UsualPairs
from crossneedle.config.pairs import Sparse
from crossneedle.config.prompts import NUMBER_ONLY
from crossneedle.corpus import ntrex
from crossneedle.corpus.checks import Demands
from crossneedle.corpus.documents.languages import MOST_FOR_ALL_PAIRS
from crossneedle.domain.conflicts import ConflictSet
from crossneedle.domain.errors import UserError, suggestion

_PARTNERS = 4


class NtrexSource(ConflictSource):
    """NTREX's numeric facts, from a user's copy of its files or else downloaded."""

    keys: ClassVar[tuple[str, ...]] = ("path", "limit", "values")
    usual_prompt = NUMBER_ONLY
    defaults: ClassVar[Mapping[str, Any]] = DEFAULTS | {
        "prompts": [NUMBER_ONLY],
        "prompt_languages": "third",
        "haystacks": ["bilingual_conflict", "comprehension"],
    }
    advice_on_missing_texts = "NTREX's translation spells the number out, or could not take another."

    def languages(self) -> list[str]:
        """Return the languages whose files are there, or can be downloaded."""
        if len(found := self.languages_never_drafted()) < 2:
            raise UserError(
                f"{self.settings.path} lacks NTREX's files. Name the folder that holds NTREX-128/ and "
                "DOCUMENT_IDS.tsv, or leave out `path` to download them."
            )
        return found

    def languages_never_drafted(self) -> list[str]:
        """Return NTREX's own languages, in which drafts would hide among human translations."""
        folder = self.settings.path
        return sorted(
            tag
            for tag, file in ntrex.all_files().items()
            if tag != ntrex.DOCUMENTS and (not folder or (folder / file.path).is_file())
        )

    def usual_pairs(self, languages: Collection[str]) -> UsualPairs:
        """Return all pairs of a few languages, and of many, enough to rank them."""
        return "all" if len(languages) <= MOST_FOR_ALL_PAIRS else Sparse(per_language=_PARTNERS)

    def files(self, languages: Collection[str]) -> list[Path]:
        """Return the files of English and of `languages` in the user's copy, if there is one."""
        folder = self.settings.path
        return [folder / file.path for file in ntrex.files_for(languages)] if folder else []

    def require_languages(self, languages: Collection[str]) -> None:
        """Raise a `UserError` if NTREX, or the user's copy of it, lacks one of `languages`."""
        held, known = self.languages(), ntrex.all_files()
        for tag in sorted(set(languages) - set(held)):
            raise UserError(
                f"{self.settings.path} lacks NTREX's file {known[tag].path}, which holds {tag}. "
                "Name a folder that has it, or leave out `path` to download it."
                if tag in known
                else f"NTREX is not in {tag}.{suggestion(tag, held)} Leave it out, or name a `translator`."
            )

    def read(self, languages: Collection[str], seed: int) -> ConflictSet:
        """Return the facts in English, and in those of `languages` that keep their number."""
        from crossneedle.corpus.documents.lines import facts_in_lines

        held = sorted(set(languages).intersection(self.languages()))
        articles = ntrex.read_ntrex(self.settings.path, held, Demands(), for_facts=True).articles
        conflicts, values = facts_in_lines(articles, seed, keeps_truth=self.has_truth())
        if not conflicts:
            raise UserError(f"No sentence in {self.settings.path} has a number that could be replaced.")
        credit = f"{ntrex.CREDIT} One number in each sentence was changed to a false one."
        return ConflictSet("ntrex", credit, ntrex.LICENCE, True, conflicts, values, was_extracted=True)
