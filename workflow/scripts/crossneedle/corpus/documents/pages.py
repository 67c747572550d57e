"""Read the pages of a folder of documents."""

from collections.abc import Collection, Sequence
from pathlib import Path

from crossneedle.corpus.documents.files import UNREADABLE, find_files, require_two_languages
from crossneedle.corpus.documents.formats import read_prose
from crossneedle.corpus.documents.layout import WRONG_LANGUAGE, wrong_language
from crossneedle.corpus.documents.marks import passages_of
from crossneedle.corpus.documents.model import Page, PagePassage, Skipped
from crossneedle.corpus.documents.samples import excerpts_of
from crossneedle.corpus.identification import is_in_language, language_of
from crossneedle.domain.errors import UserError
from crossneedle.io.languages import script

_NO_PROSE = (
    "It holds only headings, links or code. If a script fills it in, save the page as a browser shows it."
)


def read_pages(folder: Path, languages: Collection[str] | None = None) -> tuple[list[Page], list[Skipped]]:
    """Return the pages of a folder, in `languages` or in all, and the files that gave none.

    Raises a `UserError` unless there are pages in two languages.
    """
    files, skipped = find_files(folder)
    rivals = {file.language for file in files}
    files = [file for file in files if languages is None or file.language in languages]
    pages = []
    for file in files:
        try:
            prose = read_prose(folder / file.file)
        except UserError as error:
            skipped.append(Skipped(file.file, UNREADABLE, str(error)))
            continue
        passages = passages_of(prose.lines)
        if not passages:
            skipped.append(Skipped(file.file, "has no prose", _NO_PROSE))
        elif other := _other_language(passages, file.language, rivals):
            skipped.append(Skipped(file.file, WRONG_LANGUAGE, wrong_language(file.language, other)))
        else:
            pages.append(Page(file.name, file.language, file.file, prose.title, passages))
    require_two_languages(folder, {page.language for page in pages}, skipped)
    return pages, skipped


def _other_language(passages: Sequence[PagePassage], language: str, rivals: Collection[str]) -> str | None:
    """Return the language of a page that is misfiled, or None. English is only not translated yet."""

    def is_misfiled(text: str, found: str) -> bool:
        is_own = found[:3] == language[:3] and script(found) == script(language)
        return not (is_own or found == "eng" or is_in_language(text, language, [*rivals, found]))

    excerpts = excerpts_of(passages)
    for excerpt in excerpts:
        found = language_of(excerpt)
        if found and not is_misfiled(excerpt, found):
            return None
    # Short passages tell their language only together.
    text = " ".join(excerpts)
    found = language_of(text)
    return found if found and is_misfiled(text, found) else None
