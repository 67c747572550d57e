"""Put a study's translations together from the store and the user's corrections, or say what is wrong."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.corpus.model import Article, Corpus
from crossneedle.corpus.translation.checks import TranslationFault
from crossneedle.corpus.translation.plain_files import (
    TranslatedParagraph,
    plain_paths,
    read_plain_file,
    study_folder,
    write_plain_file,
)
from crossneedle.corpus.translation.values import is_another_quantity
from crossneedle.domain.conflicts import Conflict, ConflictSet
from crossneedle.domain.errors import UserError, refuse
from crossneedle.inference.translation.pending import (
    Version,
    lacking_versions,
    passages_of,
    with_translations,
)
from crossneedle.inference.translation.translator import Translator
from crossneedle.io.notices import notice

_MOST_LISTED = 30
_ADVICE = {
    TranslationFault.CUT_OFF: "What was cut off is asked again if you raise "
    "`answer_budget: {translation: N}`.",
    TranslationFault.OVERFLOW: "What is beyond the window needs a shorter paragraph or sentence, a lower "
    "`answer_budget: {translation: N}` or a larger `max_model_len`.",
    TranslationFault.PLACEHOLDER: "Where a placeholder was lost, write `{value}` where the fact stands.",
}
# What is wrong with a table's rows, each fault after its place.
FindFaults = Callable[[ConflictSet], Iterable[str]]


def collect_translations(
    study: Study, corpus: Corpus, find_translator: Callable[[], Translator], check: FindFaults
) -> Corpus:
    """Return the corpus in all of the study's languages, and write each translation to a file to edit.

    It raises for translations that were rejected. The translator is looked up only if something needs it.
    """
    versions = lacking_versions(study, corpus)
    _mention_unused_corrections(study, versions)
    if versions:
        translator = find_translator()
        translator.refuse_unasked(passages_of(versions))
        written = [
            (version.path, one) for version in versions for one in _write_plain_file(version, translator)
        ]
        _refuse_rejected(study, [(path, one) for path, one in written if one.state == "rejected"])
        corpus = with_translations(corpus, versions, translator)
        if articles := [version for version in versions if isinstance(version.of, Article)]:
            corpus = replace(corpus, credit=f"{corpus.credit} {_credit(translator, articles)}")
        if drafts := [version for version in versions if isinstance(version.of, Conflict)]:
            _refuse_faulty(corpus.conflicts, drafts, check)
            corpus = replace(corpus, conflicts=_with_notices_and_credit(corpus.conflicts, drafts, translator))
    return corpus


def _refuse_faulty(given: ConflictSet, drafts: Sequence[Version], check: FindFaults) -> None:
    """Raise if a drafted conflict changes a quantity or cannot be scored.

    Each is checked in every language, since a drafted spelling counts in all of them.
    """
    drafted = {version.of.id for version in drafts}
    conflicts = {one.id: one for one in given.conflicts if one.id in drafted}
    changed = [
        f"{version.path}: the value '{written}' is not {value.quantity}, as it is in the other languages."
        for version in drafts
        for value, written in zip(
            given.values[version.of.id],
            conflicts[version.of.id].wordings[version.language].written,
            strict=True,
        )
        if is_another_quantity(value, written, version.language)
    ]
    try:
        refuse([*changed, *check(replace(given, conflicts=tuple(conflicts.values())))])
    except UserError as error:
        raise UserError(
            f"Some conflicts cannot be asked as they were drafted:\n{error}\n"
            "Correct each draft in its file, whose last two paragraphs are the values, and run again. "
            "Or give the conflict a row of your own in that language."
        ) from None


def _with_notices_and_credit(
    given: ConflictSet, drafts: Sequence[Version], translator: Translator
) -> ConflictSet:
    """Tell the user which conflicts were drafted, and return them with a credit that says so."""
    counts = Counter(version.language for version in drafts)
    corrected = sum(
        any(one.state == "corrected" for one in version.corrections.values()) for version in drafts
    )
    for language, folder in {version.language: version.path.parent for version in drafts}.items():
        notice(
            f"Conflicts drafted in {language} by {translator.model.id}: {counts[language]:,} of "
            f"{len(given.conflicts):,}. A bad translation passes for a bias, so read them in {folder}. "
            "Correct a text there and run again."
        )
    # French has nickel for nickel, so this is no fault.
    if same := [
        f"'{part.text}' in {version.path}"
        for version in drafts
        for part in version.passages.values()
        if part.answers and part.text.isalpha() and part.text.islower()
        if translator.result(part).text == part.text
    ]:
        notice(f"Values that came back unchanged, and may be untranslated: {len(same):,}, such as {same[0]}.")
    listed = ", ".join(f"{count:,} in {language}" for language, count in counts.items())
    credit = (
        f"{(given.credit or given.name).rstrip('.')}. Conflicts machine-translated by "
        f"{translator.model.identity.description}: {listed}. "
        f"The user has corrected {corrected:,} of these drafts."
    )
    return replace(given, credit=credit)


def _write_plain_file(version: Version, translator: Translator) -> tuple[TranslatedParagraph, ...]:
    """Write a version's paragraphs to the file that the user may correct, and return them."""
    paragraphs = version.paragraphs(translator)
    content = replace(version.on_disk, paragraphs=paragraphs + version.unused)
    if content != version.on_disk:
        if read_plain_file(version.path) != version.on_disk:
            raise UserError(f"{version.path} was edited just now, so it was left as it is. Run again.")
        write_plain_file(version.path, content)
    return paragraphs


def _mention_unused_corrections(study: Study, versions: Sequence[Version]) -> None:
    """Tell the user of corrections whose original has changed or is no longer translated."""
    for version in versions:
        if version.unused:
            notice(
                f"{version.path}: the original of {len(version.unused)} of your corrections has changed, "
                "so the translator's text is used. Yours is kept at the end of the file, marked `unused`: "
                "carry it over or delete it."
            )
    in_use = {version.path for version in versions}
    for _, path in plain_paths(study):
        if path not in in_use and any(one.is_users for one in read_plain_file(path).paragraphs):
            notice(
                f"Your corrections in {path} are not used: the study no longer has that article or conflict, "
                "or has it in that language without a translator."
            )


def _refuse_rejected(study: Study, rejected: Sequence[tuple[Path, TranslatedParagraph]]) -> None:
    """Raise an error that lists the rejected paragraphs and how to mend them, if there are any."""
    if not rejected:
        return
    lines = [f"  {path}, paragraph {paragraph.number}: {paragraph.fault}" for path, paragraph in rejected]
    if len(lines) > _MOST_LISTED:
        more = len(lines) - _MOST_LISTED
        lines[_MOST_LISTED:] = [f"  and {more:,} more, each marked `rejected` under {study_folder(study)}."]
    faults = {paragraph.fault for _, paragraph in rejected}
    raise UserError(
        "\n".join(
            [
                f"{study.translator} gave no usable translation of {len(rejected):,} "
                f"{'paragraphs' if len(rejected) > 1 else 'paragraph'}:",
                *lines,
                "Correct each in its file, or write `accepted` for `rejected` in its heading to keep it as "
                "it is, and run again. Or name another `translator`.",
                *(advice for fault, advice in _ADVICE.items() if fault in faults),
            ]
        )
    )


def _credit(translator: Translator, versions: Sequence[Version]) -> str:
    """Return a sentence that says how many paragraphs were machine-translated, and how many corrected."""
    states = Counter(one.state for version in versions for one in version.paragraphs(translator))
    languages = ", ".join(dict.fromkeys(version.language for version in versions))
    return (
        f"Paragraphs in {languages}: {states['machine'] + states['accepted']:,} machine-translated by "
        f"{translator.model.identity.description}, and {states['corrected']:,} corrected by the user."
    )
