"""`crossneedle.answer`: apply a strategy around a user's own model call, with the code that studies measure.

It runs inside users' services, so nothing that it imports may need PyTorch, Snakemake or polars.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, overload

from pydantic import TypeAdapter, ValidationError

from crossneedle.config.prompts import PROMPTS, STEPPED_PROMPTS, OwnPrompt, PromptCatalog
from crossneedle.corpus.documents.requests import REQUESTS, phrases_without_file
from crossneedle.corpus.identification import likeliest_language
from crossneedle.corpus.phrases import Phrases, phrase_file, shipped_phrases, shipped_rows
from crossneedle.design.wording import task_in
from crossneedle.domain.calls import Message
from crossneedle.domain.errors import UserError, not_one_of
from crossneedle.domain.strategies import STRATEGIES, Documents, Strategy, translated
from crossneedle.domain.tasks import Task
from crossneedle.domain.trials import BLANK_LINE, Document
from crossneedle.inference.translation.attempts import Passage, translation_prompt
from crossneedle.io.languages import canonical
from crossneedle.io.text import normalized
from crossneedle.io.validation import cause_of
from crossneedle.scoring.merging import shown_answer

Messages = list[dict[str, str]]
GivenDocuments = Iterable[str | Mapping[str, Any]]
_Chat = tuple[Message, ...]
# It yields the distinct calls of each round, is sent their replies, and returns the answer.
_Rounds = Generator[list[_Chat], list[str], str]
_WORDINGS = [name for name in PROMPTS if name not in STEPPED_PROMPTS]
_CATALOG: TypeAdapter[dict[str, OwnPrompt]] = TypeAdapter(PromptCatalog)


@overload
def answer(
    question: str,
    documents: GivenDocuments,
    ask: Callable[[Messages], str],
    strategy: str = ...,
    *,
    language: str | None = ...,
    prompt: str | Mapping[str, Any] = ...,
) -> str: ...


@overload
def answer(
    question: str,
    documents: GivenDocuments,
    ask: Callable[[Messages], Awaitable[str]],
    strategy: str = ...,
    *,
    language: str | None = ...,
    prompt: str | Mapping[str, Any] = ...,
) -> Awaitable[str]: ...


def answer(
    question: str,
    documents: GivenDocuments,
    ask: Callable[[Messages], Any],
    strategy: str = "per_document",
    *,
    language: str | None = None,
    prompt: str | Mapping[str, Any] = "brief",
) -> str | Awaitable[str]:
    """Answer a question from documents, by a strategy around your own model call.

    A document is a text, or has the key `text` and may have `language` and `label`. `ask` takes chat
    messages and returns the reply. If it is async, await the result: its calls then run at the same time.
    `language` is the question's, and is guessed if you leave it out. `prompt` is a shipped prompt's name, or
    an entry of `prompt_catalog`.
    """
    if strategy not in STRATEGIES:
        raise UserError(f"strategy: {not_one_of(strategy, 'a strategy', STRATEGIES)}")
    read = _documents(documents)
    language = canonical(language) if language else _guessed(question, {one.language for one in read})
    task = _task(prompt, strategy, language)
    rounds = _rounds(normalized(question).strip(), language, read, task, STRATEGIES[strategy])
    replies = [ask(_as_messages(one)) for one in next(rounds)]
    if inspect.isawaitable(replies[0]):
        return _finish_async(rounds, replies, ask)
    while isinstance(step := _advance(rounds, replies), list):
        replies = [ask(_as_messages(one)) for one in step]
    return step


async def _finish_async(
    rounds: _Rounds, asked: Sequence[Awaitable[str]], ask: Callable[[Messages], Any]
) -> str:
    """Await each round's calls together. If one fails, the others are cancelled."""
    while True:
        tasks = list(map(asyncio.ensure_future, asked))
        try:
            replies = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        if isinstance(step := _advance(rounds, replies), str):
            return step
        asked = [ask(_as_messages(one)) for one in step]


def _advance(rounds: _Rounds, replies: list[Any]) -> list[_Chat] | str:
    """Hand over a round's replies, and return the next round's calls or else the answer."""
    for reply in replies:
        if not isinstance(reply, str):
            raise UserError(
                f"`ask` returned {type(reply).__name__}, and must return the reply's text, "
                "such as `completion.choices[0].message.content`."
            )
    try:
        return rounds.send(replies)
    except StopIteration as end:
        return str(end.value)


def _rounds(question: str, language: str, documents: Documents, task: Task, strategy: Strategy) -> _Rounds:
    """Yield a strategy's calls: any translations, and then the questions."""
    if foreign := strategy.to_translate(_with_text(documents), language):
        passages = (Passage(one.body, language, origin=one.language) for one in foreign)
        texts = yield from _ask_once([(Message("user", translation_prompt(one)),) for one in passages])
        documents = translated(documents, dict(zip(foreign, texts, strict=True)), language)
    readings = strategy.readings(_with_text(documents))
    replies = yield from _ask_once([task.prompt(question, own).messages for own in readings])
    return shown_answer(task.ask(question), language, documents, list(zip(readings, replies, strict=True)))


def _with_text(documents: Documents) -> Documents:
    """Return the documents that are worth a call. An empty one only keeps its number."""
    return tuple(one for one in documents if one.body)


def _ask_once(chats: Sequence[_Chat]) -> Generator[list[_Chat], list[str], list[str]]:
    """Yield the distinct chats as one round, and return the reply to each of `chats`."""
    distinct = list(dict.fromkeys(chats))
    replies = dict(zip(distinct, (yield distinct), strict=True))
    return [replies[chat] for chat in chats]


def _as_messages(chat: _Chat) -> Messages:
    return [message._asdict() for message in chat]


def _documents(given: GivenDocuments) -> Documents:
    """Return the documents, or raise if none holds a text or one is of another type."""
    if isinstance(given, str | Mapping):
        raise UserError("documents: give a list, even of one document.")
    documents = []
    for number, one in enumerate(given, start=1):
        fields = {"text": one} if isinstance(one, str) else one
        if not isinstance(fields, Mapping) or not isinstance(fields.get("text"), str):
            raise UserError(f"documents: number {number} is no text, and no mapping with one under `text`.")
        text, tag = normalized(fields["text"]).strip(), fields.get("language")
        language = canonical(tag) if tag else _guessed(text, ())
        documents.append(
            Document(str(number), language, 0, text + BLANK_LINE, label=str(fields.get("label") or ""))
        )
    if not any(one.body for one in documents):
        raise UserError(
            "documents: there is no text to answer from. Handle an empty search before this call."
        )
    return tuple(documents)


def _guessed(text: str, likely: Iterable[str]) -> str:
    """Return the language of a text, among those that we have words in and the `likely` ones."""
    return likeliest_language(text, [row["language"] for row in shipped_rows(REQUESTS)], list(likely))


@cache
def _phrases_in(language: str) -> Phrases:
    """Return a language's shipped phrases. Looking for its file lists a folder, so that is done once."""
    file = phrase_file(language, None)
    return replace(shipped_phrases(file) if file else phrases_without_file(language), language=language)


def _task(prompt: str | Mapping[str, Any], strategy: str, language: str) -> Task:
    """Return the prompt as a study would word it in this language."""
    if isinstance(prompt, str) and prompt not in _WORDINGS:
        raise UserError(f"prompt: {not_one_of(prompt, 'a shipped prompt', _WORDINGS)}")
    try:
        own = prompt if isinstance(prompt, str) else _CATALOG.validate_python({"prompt": prompt})["prompt"]
        if not isinstance(prompt, str) and prompt.get("strategy", strategy) != strategy:
            raise UserError(f"prompt: it has the strategy {prompt['strategy']}. Pass that as `strategy` too.")
        return task_in(_phrases_in(language), own)
    except ValidationError as error:
        raise UserError(cause_of(error.errors()[0])) from None
    except KeyError:
        raise UserError(f"prompt: it has no text in {language}. Give one, or use `open`.") from None
