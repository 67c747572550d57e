"""Identify and write the prompts that a user's own system is handed, by a call or in prompts.jsonl."""

import json
from collections.abc import Sequence
from pathlib import Path

from crossneedle.design.study import Design
from crossneedle.domain.hashing import digest
from crossneedle.domain.tasks import Prompt
from crossneedle.domain.trials import Document, Trial
from crossneedle.io.files import replacing
from crossneedle.io.notices import notice


def line_id(
    design: Design, trial: Trial, documents: Sequence[Document], chat_digest: str | None = None
) -> str:
    """Return the id of a call's line in prompts.jsonl. Pass its prompt's `chat_digest` if that is known.

    The id follows from the text, so that an answer to an older wording is never used for a newer one.
    """
    chat_digest = chat_digest or design.prompt(trial, documents=documents).digest
    return digest([chat_digest, arguments_digest(design, trial, documents)])[:16]


def prompt_id(design: Design, trial: Trial, chat_digest: str) -> str | None:
    """Return the ids of the trial's lines in prompts.jsonl, with spaces between them, if it has any.

    `chat_digest` is that of the prompt about the trial's whole haystack.
    """
    strategy = design.task_of(trial).strategy
    if strategy.translates:
        return None
    whole = design.haystack(trial).documents
    return " ".join(
        line_id(design, trial, documents, chat_digest if documents is whole else None)
        for documents in strategy.readings(whole)
    )


def arguments_digest(design: Design, trial: Trial, documents: Sequence[Document]) -> str:
    """Return a digest of the question and documents that a user's function is called with.

    Stored answers are found by this: never change it.
    """
    texts = Prompt((), tuple(one.text for one in documents), "").digest
    return digest(
        [design.question(trial), texts, [(one.language, one.label, len(one.text)) for one in documents]]
    )


def write_prompts(design: Design, prompts_out: Path) -> int:
    """Write prompts.jsonl, with a line for each distinct call, and return the number of lines."""
    written: set[str] = set()
    with replacing(prompts_out) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for trial in design.trials():
            strategy = design.task_of(trial).strategy
            if strategy.translates:
                notice(f"{trial.condition['prompt']} is not in {prompts_out}: a model writes its documents.")
                continue
            for documents in strategy.readings(design.haystack(trial).documents):
                if (query_id := line_id(design, trial, documents)) not in written:
                    written.add(query_id)
                    messages = design.prompt(trial, documents=documents).messages
                    line = {
                        "query_id": query_id,
                        "messages": [message._asdict() for message in messages],
                        "question": design.question(trial),
                        "documents": [one.handed_over for one in documents],
                    }
                    file.write(_one_line(json.dumps(line, ensure_ascii=False)) + "\n")
    return len(written)


def _one_line(text: str) -> str:
    """Escape the Unicode line separators, which JSON leaves as they are and some readers end a line at."""
    return text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
