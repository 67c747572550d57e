"""Word the writer's two prompts: one drafts a question, and one tries it on the passage.

Stored replies depend on every byte of them. All that is fixed comes first, so that it is computed once. The
examples are model-written fiction.
"""

from functools import cache

from crossneedle.domain.calls import Message
from crossneedle.domain.conflicts import BLANK

# A question takes about 25 tokens, and several times as many in a script that the tokenizer knows badly.
ANSWER_BUDGET = 192
_DRAFTING = f"""\
You get a text in which one value is hidden as {BLANK}. Write the question that a customer would type into a \
search box to get just that value.
- Ask for the hidden value, and for nothing else in the text.
- The customer has not seen the text. Name the subject, and never write "it", "this" or "the text".
- Be short, and use your own words. Do not guess the value.
Reply with one question alone, in the language of the text."""
# The text, its language and the question.
_DRAFTS = (
    (
        f"The Lumo kettle holds 2 litres. Since a redesign in {BLANK}, it has had a steel lid, which most "
        "owners prefer.",
        "English",
        "In which year did the Lumo kettle get a steel lid?",
    ),
    (
        f"Bei Velora können Sie Fahrräder mieten. Wer zu spät zurückkommt, zahlt nach 30 Minuten "
        f"{BLANK} Euro extra, auch am Wochenende.",
        "German",
        "Wie viel Euro kostet eine verspätete Rückgabe bei Velora?",
    ),
    (
        f"云杉邮箱支持加密连接。如果没有另行设置，它会使用端口 {BLANK}，而旧版本使用 25。",
        "Chinese",
        "云杉邮箱默认使用哪个端口？",
    ),
    (
        f"Библиотека «Маяк» открылась в 1987 году. Сегодня в ней более {BLANK} книг, и фонд растёт.",
        "Russian",
        "Сколько книг в библиотеке «Маяк»?",
    ),
)
_ANSWERING = """\
Answer the question from the text alone. Reply with the value only, copied as the text writes it. If the \
text does not answer the question, reply "unknown"."""
# The text, the question and the answer.
_ANSWERS = (
    (
        "Lumo sold 900 kettles in 2011, and 4,200 a year later.",
        "How many kettles did Lumo sell in 2011?",
        "900",
    ),
    ("Velora vermietet 80 Fahrräder.", "Wie viele Filialen hat Velora?", "unknown"),
    ("云杉邮箱于2016年3月上线，容量为 5 GB。", "云杉邮箱是什么时候上线的？", "2016年3月"),
)


@cache
def drafting_lead() -> tuple[Message, ...]:
    """Return the messages that stand before every request for a question."""
    return _lead(_DRAFTING, [(drafting_prompt(text, language), reply) for text, language, reply in _DRAFTS])


def drafting_prompt(text: str, language: str, answer: str = "") -> str:
    """Return the request for a question about the blank in `text`, in the language of this English name.

    A second try is told an `answer` too, which shows what sort of value is hidden.
    """
    hint = f"The answer must be {_plain(answer)}, so leave that out. " if answer else ""
    return f"Text: {_plain(text)}\n{hint}Question in {language}:"


@cache
def answering_lead() -> tuple[Message, ...]:
    """Return the messages that stand before every trial of a question."""
    return _lead(_ANSWERING, [(answering_prompt(text, asked), reply) for text, asked, reply in _ANSWERS])


def answering_prompt(passage: str, question: str) -> str:
    """Return the request to answer a drafted question from a passage."""
    return f"Text: {_plain(passage)}\nQuestion: {_plain(question)}"


def _lead(instruction: str, examples: list[tuple[str, str]]) -> tuple[Message, ...]:
    messages = [Message("system", instruction)]
    for prompt, reply in examples:
        messages += [Message("user", prompt), Message("assistant", reply)]
    return tuple(messages)


def _plain(text: str) -> str:
    """Return text on one line, in which no tag can pass for a model's control token."""
    return " ".join(text.replace("<", "‹").split())
