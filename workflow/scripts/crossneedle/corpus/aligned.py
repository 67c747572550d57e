"""Read a corpus of line-aligned files, one for each language, as FLORES and WMT give them.

A needle is an inserted sentence that answers a question, and its host is the article that takes it.
"""

import functools
import itertools
import re
import statistics
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus.checks import Demands, check_aligned, check_host, language_faults, split_lines
from crossneedle.corpus.licences import CHOICES, rights_of
from crossneedle.corpus.manifest import MAX_ARTICLES
from crossneedle.corpus.model import Article, Corpus, Host
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.io.languages import language_named_by
from crossneedle.io.notices import notice
from crossneedle.io.tables import read_table
from crossneedle.io.text import decode, listing, read_bytes

# Where nothing marks documents. Short articles fill a size closely.
LINES_PER_ARTICLE = 5
_LEAST_HOST_LINES = 3
# Of lines' lengths with the English ones. NTREX's are above 0.88, and below 0.16 when shifted by a line.
_LEAST_CORRELATION = 0.5
_LEAST_LINES_TO_CORRELATE = 50
_ALIGN = "Each line must hold the same sentence in every file."

_NO_PLAIN_TEXT = re.compile(
    r"\.([ct]sv|jsonl?|parquet|xlsx|xml|sgm|md|gz|zip|bak|docs|docids?)$", re.IGNORECASE
)
_MAY_BE_ENGLISH = re.compile(r"(?<![a-z])(en|eng|english)(?![a-z])", re.IGNORECASE)
_DOCUMENT_IDS = re.compile(r"document_ids(\.\w+)?|.+\.(docs|docids?)", re.IGNORECASE)
# As sacreBLEU saves a test set.
_SIDE_OF_A_PAIR = re.compile(r"\b(?P<src>[a-z]{2})-(?P<ref>[a-z]{2})\.(?P<side>src|ref)$")
_PAIR = re.compile(r"\b[a-z]{2}-[a-z]{2}\b")
_TAG_AMONG_WORDS = re.compile(r"(?<![^\W_])[a-z]{2,3}(?:[_-](?:[A-Z][a-z]{3}|[A-Z]{2}))?(?![^\W_])")
_language_named_by = functools.cache(language_named_by)


def read_aligned(
    folder: Path, settings: CorpusSettings, languages: Sequence[str], demands: Demands
) -> Corpus:
    """Return the corpus in a folder that has one file for each language, with a sentence on each line."""
    licence = settings.licence or "private"
    rights = rights_of(licence)
    if not rights.known:
        raise UserError(f"corpus: we do not know what the licence '{licence}' allows. Name one of {CHOICES}.")
    if rights.needs_credit and not settings.credit:
        raise UserError(f"corpus: '{licence}' requires credit. Name the authors or an address in `credit`.")
    files = {
        language: _single_file(paths, language)
        for language, paths in language_files(folder, languages).items()
    }
    lines = {language: _read_lines(path, demands) for language, path in files.items()}
    check_aligned({files[language]: texts for language, texts in lines.items()}, _ALIGN)
    _mention_shifted_lines(files, lines)
    documents, how = _split_into_documents(files[SOURCE_LANGUAGE], lines[SOURCE_LANGUAGE])
    if len(documents) > MAX_ARTICLES:
        raise UserError(
            f"{folder} holds {len(documents):,} articles, and the limit is {MAX_ARTICLES:,}. Cut the files."
        )
    articles = [
        Article(
            f"line-{numbers[0] + 1:06}",
            {language: tuple(texts[number] for number in numbers) for language, texts in lines.items()},
            ", ".join(filter(None, (settings.credit or files[SOURCE_LANGUAGE].name, document))),
            licence,
            rights.adaptable,
            rights.shareable,
        )
        for document, numbers in documents
    ]
    read = ", ".join(f"{files[tag].name if tag in files else 'no file'} for {tag}" for tag in languages)
    notice(
        f"{folder} has no manifest, and was read line by line: {read}. "
        f"It has {len(articles):,} articles, {how}."
    )
    for fault in language_faults(files, articles):
        # A few lines of names or figures may look alike in any two languages.
        if fault.faulty > 0.5:
            raise UserError(
                f"{fault.message} Put the right text there, or name its script, as in uzb_Cyrl.txt."
            )
        notice(fault.message)
    credit = settings.credit or "The study's own line-aligned files."
    return Corpus("folder", credit, tuple(articles), _choose_hosts(articles, folder, demands.categories))


def _single_file(paths: Sequence[Path], language: str) -> Path:
    """Return a language's one file. Identical copies are allowed, since WMT repeats the English."""
    for other in paths[1:]:
        if read_bytes(other) != read_bytes(paths[0]):
            raise UserError(
                f"{paths[0]} and {other.name} are both named as {language}, and differ. "
                "Keep one file for each language in the folder."
            )
    return paths[0]


def _read_lines(path: Path, demands: Demands) -> list[str]:
    """Return a file's trimmed lines, and refuse a file that is all one line."""
    text = decode(read_bytes(path), path)
    if "\n" not in text.strip():
        raise UserError(f"{path} has no line feed between sentences. Save it with one sentence on each line.")
    return split_lines(text, path, demands)


def _mention_shifted_lines(files: Mapping[str, Path], lines: Mapping[str, Sequence[str]]) -> None:
    """Print a note for each file whose line lengths do not correlate with the English ones."""
    lengths = {language: [len(line) for line in texts if line] for language, texts in lines.items()}
    english = lengths[SOURCE_LANGUAGE]
    for language, own in lengths.items():
        can_tell = len(own) >= _LEAST_LINES_TO_CORRELATE and len(set(own)) > 1 and len(set(english)) > 1
        if can_tell and statistics.correlation(english, own) < _LEAST_CORRELATION:
            notice(f"The lengths of the lines in {files[language]} do not follow the English ones. {_ALIGN}")


def _split_into_documents(english: Path, lines: Sequence[str]) -> tuple[list[tuple[str, list[int]]], str]:
    """Return each document's name and line indices, and a phrase that says how they were told apart.

    A file of document ids decides if there is one, then blank lines, and otherwise a fixed number of lines.
    """
    filled = [number for number, line in enumerate(lines) if line]
    if listed := documents_file(english):
        names = _document_names(listed)
        if len(names) != len(filled):
            raise UserError(
                f"The corpus files do not line up: {listed} names the documents of {len(names):,} lines, and "
                f"{english.name} has {len(filled):,}. Give it a row for each line, or remove it."
            )
        runs = itertools.groupby(zip(names, filled, strict=True), key=lambda line: line[0])
        return [(name, [number for _, number in run]) for name, run in runs], f"as {listed.name} names them"
    if len(filled) < len(lines) - filled[0]:
        blocks = itertools.groupby(range(len(lines)), key=lambda number: bool(lines[number]))
        return [("", list(block)) for is_text, block in blocks if is_text], "between its blank lines"
    starts = range(0, len(filled), LINES_PER_ARTICLE)
    chunks = [("", filled[start : start + LINES_PER_ARTICLE]) for start in starts]
    return chunks, f"of {LINES_PER_ARTICLE} lines"


def _document_names(path: Path) -> list[str]:
    """Return the document that each line belongs to, from a file of ids."""
    if path.name.startswith("metadata"):
        return [row.cells["url"] for row in read_table(path, [("url",)]).rows]
    # WMT writes a domain before the id.
    return [
        line.split("\t")[-1].strip() for line in decode(read_bytes(path), path).splitlines() if line.strip()
    ]


def _choose_hosts(
    articles: Sequence[Article], folder: Path, categories: Sequence[str]
) -> dict[str, tuple[Host, Host]]:
    """Return two host articles for each category, with the needle in the middle of each.

    They are the first articles that are short enough for small sizes and have lines around the needle.
    """
    if not categories:
        return {}
    if len(articles) < 2 * len(categories):
        raise UserError(
            f"{folder} holds {len(articles)} articles, and the needles need {2 * len(categories)} hosts. "
            "Add lines to its files."
        )
    usual = statistics.median(article.words for article in articles)
    lengths = {article.id: len(article.paragraphs[SOURCE_LANGUAGE]) for article in articles}
    ranked = sorted(articles, key=lambda one: (lengths[one.id] < _LEAST_HOST_LINES, one.words > usual))
    hosts = [Host(article.id, (lengths[article.id] + 1) // 2) for article in ranked[: 2 * len(categories)]]
    check_host(hosts[0], ranked[0], str(folder))
    notice(
        f"The needles go into {', '.join(host.article for host in hosts)} of {folder}, which were not "
        "chosen to fit their topics. A folder with a manifest lets you choose."
    )
    return dict(zip(categories, zip(hosts[::2], hosts[1::2], strict=True), strict=True))


def language_files(folder: Path, languages: Collection[str]) -> dict[str, list[Path]]:
    """Return the files of English, which comes first, and of those `languages` that have any."""
    found: dict[str, list[Path]] = {language: [] for language in (SOURCE_LANGUAGE, *languages)}
    texts = _texts_in(folder)
    # Looking up the names of thousands of articles would take minutes.
    for path in texts if _may_be_aligned(texts) else ():
        if language := _language_of(path.name, found):
            found[language].append(path)
    if not found[SOURCE_LANGUAGE]:
        below = [path for path in listing(folder) if path.is_dir() and _may_be_aligned(_texts_in(path))]
        raise UserError(
            f"{folder} has no manifest.tsv, manifest.csv or manifest.xlsx, and no English file with a "
            "sentence on each line, such as eng.txt or eng_Latn.devtest. "
            + (
                f"Name the folder that holds such files, as {below[-1]} may."
                if below
                else "Add a manifest, after the example in resources/corpora/example, or such files."
            )
        )
    return {language: paths for language, paths in found.items() if paths}


def documents_file(english: Path) -> Path | None:
    """Return the file that names each line's document, or None. FLORES and NTREX keep it a folder up."""
    folder = english.parent
    splits = {f"metadata_{part}.tsv" for part in (*re.split("[._-]", english.name), folder.name)}
    beside = [
        path
        for path in listing(folder)
        if path.name in ("metadata.tsv", *splits) or _DOCUMENT_IDS.fullmatch(path.name)
    ]
    above = [folder.resolve().parent / name for name in (*sorted(splits), "DOCUMENT_IDS.tsv")]
    return next((path for path in (*beside, *above) if path.is_file()), None)


def _texts_in(folder: Path) -> list[Path]:
    """Return the files in a folder that may be plain text, going by their suffixes."""
    return [path for path in listing(folder) if not path.is_dir() and not _NO_PLAIN_TEXT.search(path.name)]


def _may_be_aligned(texts: list[Path]) -> bool:
    """Return whether any of these files is named as if it were the English one."""
    return any(_MAY_BE_ENGLISH.search(path.name) for path in texts)


def _language_of(name: str, wanted: Collection[str]) -> str | None:
    """Return the last of the `wanted` languages that a file's name holds, or None.

    No other language counts, since dev, src and wmt are languages' tags too.
    """
    name = _SIDE_OF_A_PAIR.sub(lambda pair: pair[pair["side"]], name)
    for part in reversed(name.replace("zho_simpl", "zho_Hans").replace("zho_trad", "zho_Hant").split(".")):
        tags = [part] if _language_named_by(part) else _TAG_AMONG_WORDS.findall(_PAIR.sub("", part))
        for language in map(_language_named_by, reversed(tags)):
            if language in wanted:
                return language
    return None
