"""Turn a prompt's name or a user's own prompt into the task that puts a question in one language."""

from crossneedle.config.prompts import SHORT_PROMPTS, OwnPrompt, is_whole, parts_in
from crossneedle.corpus.phrases import Phrases
from crossneedle.domain.calls import Message
from crossneedle.domain.tasks import QUESTION, Task, filled


def task_in(phrases: Phrases, prompt: str | OwnPrompt) -> Task:
    """Return how a shipped or a user's prompt is worded in the language of `phrases`, as a single call."""
    if isinstance(prompt, str):
        sentences = filter(None, [QUESTION, "" if prompt == "open" else phrases.instructions[prompt]])
        return Task(phrases.joiner.join(sentences), short=prompt in SHORT_PROMPTS)
    if is_whole(prompt):
        parts = parts_in(prompt, phrases.language)
        lead = (Message("system", filled(parts["system"])),) if "system" in parts else ()
        return Task(lead=lead, document=parts.get("document"), user=parts.get("user"))
    text = prompt[phrases.language]
    return Task(text if QUESTION in text else QUESTION + phrases.joiner + text)
