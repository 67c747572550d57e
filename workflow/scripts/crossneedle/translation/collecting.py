"""Put a corpus's translations together from the store and the user's corrections, or say what is wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crossneedle.config.schema import Study
from crossneedle.core.errors import UserError
from crossneedle.corpus.model import Corpus
from crossneedle.inputs.notices import notice
from crossneedle.translation.checks import Fault
from crossneedle.translation.folder import plain_paths, study_folder
from crossneedle.translation.pending import Version, lacking_versions, passages_of, with_translations
from crossneedle.translation.plain_files import Paragraph, read_plain_file, write_plain_file
from crossneedle.translation.translator import Translator

_MOST_LISTED = 30
_ADVICE = {
    Fault.CUT_OFF: "What was cut off is asked again if you raise `answer_budget: {translation: N}`.",
    Fault.OVERFLOW: "What is beyond the window needs a shorter paragraph or sentence, a lower "
    "`answer_budget: {translation: N}` or a larger `max_model_len`.",
}


def collect_translations(study: Study, given: Path, corpus_out: Path) -> None:
    corpus = Corpus.load(given)
    versions = lacking_versions(study, corpus)
    _mention_unused_corrections(study, versions)
    if versions:
        translator = Translator(study)
        translator.refuse_unasked(passages_of(versions))
        written = [(version.path, one) for version in versions for one in _write(version, translator)]
        _refuse_rejected(study, [(path, one) for path, one in written if one.state == "rejected"])
        credit = _credit(translator, versions, Counter(paragraph.state for _, paragraph in written))
        corpus = replace(with_translations(corpus, versions, translator), credit=f"{corpus.credit} {credit}")
    corpus.save(corpus_out)


def _write(version: Version, translator: Translator) -> tuple[Paragraph, ...]:
    paragraphs = version.paragraphs(translator)
    content = replace(version.on_disk, paragraphs=paragraphs + version.unused)
    if content != version.on_disk:
        if read_plain_file(version.path, version.language) != version.on_disk:
            raise UserError(f"{version.path} was edited just now, so it was left as it is. Run again.")
        write_plain_file(version.path, content)
    return paragraphs


def _mention_unused_corrections(study: Study, versions: Sequence[Version]) -> None:
    for version in versions:
        if version.unused:
            notice(
                f"{version.path}: the English under {len(version.unused)} of your corrections has changed, "
                "so the translator's text is used. Yours is kept at the end of the file, marked `unused`: "
                "carry it over or delete it."
            )
    in_use = {version.path for version in versions}
    for language, path in plain_paths(study):
        if path not in in_use and any(one.is_users for one in read_plain_file(path, language).paragraphs):
            notice(
                f"Your corrections in {path} are not used: the corpus no longer has that article, or has a "
                "translation of its own."
            )


def _refuse_rejected(study: Study, rejected: Sequence[tuple[Path, Paragraph]]) -> None:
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
                f"paragraph{'s' * (len(rejected) > 1)}:",
                *lines,
                "Correct each in its file, or write `accepted` for `rejected` in its heading to keep it as "
                "it is, and run again. Or name another `translator`.",
                *(advice for fault, advice in _ADVICE.items() if fault in faults),
            ]
        )
    )


def _credit(translator: Translator, versions: Sequence[Version], states: Counter[str]) -> str:
    languages = ", ".join(dict.fromkeys(version.language for version in versions))
    return (
        f"Paragraphs in {languages}: {states['machine'] + states['accepted']:,} machine-translated by "
        f"{translator.description}, and {states['corrected']:,} corrected by the user."
    )
