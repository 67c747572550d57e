"""Word the question about a value as its sentence with a blank, after a request to fill that."""

from dataclasses import replace

from crossneedle.config.prompts import NUMBER_ONLY
from crossneedle.corpus.phrases import Phrases, no_phrases, shipped_row
from crossneedle.io.files import RESOURCES
from crossneedle.io.languages import english_name
from crossneedle.io.notices import notice

REQUESTS = RESOURCES / "conflicts" / "blanks.tsv"


def blank_question(sentence: str, language: str, *, asks_for_date: bool) -> str:
    """Return a sentence that has a blank, after the language's request if we have one."""
    request = shipped_row(REQUESTS, language).get("date" if asks_for_date else "number")
    return no_phrases(language).joiner.join(filter(None, [request, sentence]))


def number_only_instruction(phrases: Phrases) -> str:
    """Return the instruction of the prompt `number_only`: a language file's, or else ours, or no words."""
    return phrases.instructions.get(NUMBER_ONLY) or shipped_row(REQUESTS, phrases.language).get(
        NUMBER_ONLY, ""
    )


def phrases_without_file(language: str) -> Phrases:
    """Return the phrases of a language that has no file: the prompt `brief`, which may have no words."""
    if not (brief := shipped_row(REQUESTS, language).get("brief", "")):
        notice(
            f"We have no instruction in {english_name(language)}, so its questions stand alone. If fewer of "
            f"their answers give a value, that can pass for a bias. Write {language}.yaml, with "
            '`instructions: {PROMPT: "..."}`, in a folder that the config names under `needles`.'
        )
    return replace(no_phrases(language), instructions={"brief": brief})
