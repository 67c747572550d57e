"""Turn a prompt's name or a user's own prompt into the task that puts a question in one language."""

from crossneedle.config.prompts import NUMBER_ONLY, SHORT_PROMPTS, OwnPrompt, is_whole, parts_in
from crossneedle.corpus.documents.requests import number_only_instruction
from crossneedle.corpus.phrases import Phrases
from crossneedle.domain.calls import Message
from crossneedle.domain.tasks import QUESTION, Task, filled
from crossneedle.domain.trials import BLANK_LINE


def task_in(phrases: Phrases, prompt: str | OwnPrompt) -> Task:
    """Return how a shipped or a user's prompt is worded in the language of `phrases`, as a single call."""
    if prompt == NUMBER_ONLY:
        # In a paragraph of its own. Straight after a blank, a small model takes it for part of the sentence.
        return Task(BLANK_LINE.join(filter(None, [QUESTION, number_only_instruction(phrases)])), short=True)
    if isinstance(prompt, str):
        sentences = filter(None, [QUESTION, "" if prompt == "open" else phrases.instructions[prompt]])
        return Task(phrases.joiner.join(sentences), short=prompt in SHORT_PROMPTS)
    if is_whole(prompt):
        parts = parts_in(prompt, phrases.language)
        lead = (Message("system", filled(parts["system"])),) if "system" in parts else ()
        return Task(lead=lead, document=parts.get("document"), user=parts.get("user"))
    text = prompt[phrases.language]
    return Task(text if QUESTION in text else QUESTION + phrases.joiner + text)
