"""Find the answer in a model's reply: after its reasoning, and before a base model runs on."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from crossneedle.domain.vocabulary import QUESTION_LABEL, Stop

# `opens` and `closes` delimit reasoning. `answer` opens the answer, and so ends any reasoning that is open.
# `end` ends a channel of either kind, and `wrapper` is any other packaging.
_Role = Literal["opens", "closes", "answer", "end", "wrapper"]

_REASONING_WORDS = {
    *("think", "thinking", "thought", "thoughts", "reason", "reasoning", "rationale", "cot"),
    *("analysis", "reflection", "scratchpad", "scratch", "monologue", "inner", "deliberation", "思考"),
}
_ANSWER_WORDS = {"answer", "response", "solution", "output", "final", "text"}
_CLOSING_WORDS = {"end", "close", "stop", "suffix"}
_KNOWN_WORDS = _REASONING_WORDS | _ANSWER_WORDS | _CLOSING_WORDS | {"begin", "start", "of", "chain"}

_HEADER = r"(?:<\|start\|>assistant\s*)?"
# Marks that are more than one tag. Plain words open reasoning only at the start of a reply.
_PHRASES: dict[str, _Role] = {
    _HEADER + r"<\|channel\|>\s*final(?:[^<]{0,20}<\|constrain\|>\w*)?\s*(?:<\|message\|>)?": "closes",
    _HEADER + r"<\|channel\|?>\s*(?:analysis|commentary|thought)(?:<\|message\|>)?": "opens",
    _HEADER + r"to=self<\|message\|>": "opens",
    _HEADER + r"to=user<\|message\|>": "closes",
    r"<\|start\|>assistant": "wrapper",
    r"<channel\|>|<unused95>": "closes",
    r"<unused94>": "opens",
    r"<\|(?:end|eom|end_message)\|>": "end",
    r"<details\b[^<>]*\breasoning\b[^<>]*>": "opens",
    r"</details>": "end",
    r"<\|im_start\|>think\b": "opens",
    r"<\|im_start\|>answer\b": "closes",
    r"\A\s*```(?i:think|thinking|thought|reasoning)\n": "opens",
    r"(?m:^```$)": "end",
    # Channels whose special tokens a server has dropped.
    r"\A\s*analysis(?=[^\Wa-z])": "opens",
    r"assistantfinal": "closes",
    r"\A\s*(?i:here(?:'s| is| are) my (?:thought process|reasoning steps):)": "opens",
    r"(?i:here(?:'s| is) my response:)": "answer",
    r"\A\s*#+ Thinking\n(?=(?s:.*)\n#+ Final Response\n)": "opens",
    r"\n#+ Final Response\n": "answer",
    r"\A\s*Thinking\.\.\.\n(?=(?s:.*)\n\.\.\.done thinking\.)": "opens",
    r"\n\.\.\.done thinking\.": "closes",
}
_NAME = r"[\w|｜:▁ -]{1,60}?"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*"""
_TAGS = (
    r"<\|(?P<element>(?:open|close)\|>\s*\w+)\s*<\|sep\|>",
    rf"(?:[<◁]|&lt;)(?P<angled>[|｜ ]?/?{_NAME}){_ATTRIBUTES}\s*(?P<empty>/)?(?:[>▷]|&gt;)",
    rf"\[(?P<squared>/?{_NAME})\](?!\()",
)
_MARK = re.compile("|".join([*(f"({phrase})" for phrase in _PHRASES), *_TAGS]))
# All marked reasoning holds one of these. Most replies hold none, and this search is far quicker.
_SIGNS = ("<", "◁", "&lt;", "[", "```", "analysis", "assistantfinal", " my ", "thinking")
_PHRASE_ROLES = list(_PHRASES.values())
_WORD = re.compile(r"(?:begin|start|end)(?=of|think|thought)|of(?=think|thought)|[a-z]+|思考")


class _Mark(NamedTuple):
    """A tag or phrase in a reply that delimits reasoning or the answer."""

    start: int
    end: int
    role: _Role
    word: str = ""  # which pairs a tag with its closing tag. A channel has none.


def visible_range(text: str) -> tuple[int, int]:
    """Return where a reply's answer starts and ends.

    That is the last stretch outside reasoning that has a letter or digit, less the wrappers at its ends.
    """
    marks = list(_marks(text))
    stretches = [_unwrapped(text, marks, *stretch) for stretch in _split(text, marks)[0]]
    said = [(start, end) for start, end in stretches if any(map(str.isalnum, text[start:end]))]
    return (said or stretches or [(0, 0)])[-1]


def visible_text(text: str) -> str:
    """Return a reply's answer, without its reasoning and wrappers."""
    start, end = visible_range(text)
    return text[start:end]


def ended_answer(text: str, stop: Stop | None) -> str | None:
    """Return `text` up to where the rule `stop` ends the answer, or None if it has not ended yet.

    The rule reads the answer alone, since reasoning has line breaks and questions of its own.
    """
    if stop is None:
        return None
    start, end = visible_range(text)
    answer = text[start:end]
    first_letter = len(answer) - len(answer.lstrip())
    length = answer.find("\n", first_letter) if stop == "line" else answer.find(QUESTION_LABEL)
    return text[: start + length] if length >= 0 else None


def with_reasoning(text: str, reasoning: str) -> str:
    """Return the answer `text` with `reasoning` in front, in <think> tags as a local model writes it.

    Where the marks inside either would change what is read as the answer, the answer stands alone.
    """
    whole = f"<think>\n{reasoning.strip()}\n</think>\n\n{text}"
    reads_alike = visible_text(whole).strip() == visible_text(text).strip() and not is_unfinished(whole)
    return whole if reasoning.strip() and reads_alike else text


def is_unfinished(text: str) -> bool:
    """Tell whether the reply opens reasoning and never closes it."""
    return _split(text, list(_marks(text)))[1]


def has_reasoning(text: str) -> bool:
    """Tell whether the reply has a mark that opens or closes reasoning."""
    return any(mark.role in ("opens", "closes") for mark in _marks(text))


def trailing_opener(prompt: str) -> str:
    """Return the mark that opens reasoning at the very end of a rendered prompt, or "" if there is none."""
    last = (mark for mark in _marks(prompt) if mark.role == "opens" and not prompt[mark.end :].strip())
    return next((prompt[mark.start :] for mark in last), "")


def _split(text: str, marks: list[_Mark]) -> tuple[list[tuple[int, int]], bool]:
    """Return the ranges of `text` outside reasoning, and whether the text ends inside reasoning."""
    stretches: list[tuple[int, int]] = []
    opened: list[str] = []
    start = 0
    for mark in marks:
        if mark.role == "opens":
            if not opened:
                stretches.append((start, mark.start))
            if mark.word not in opened:
                opened.append(mark.word)
        elif opened and (mark.role in ("closes", "answer") or (mark.role == "end" and "" in opened)):
            del opened[opened.index(mark.word) if mark.word in opened else 0 :]
            start = mark.end
        elif mark.role == "closes":
            # The chat template opened it, so all that came before is reasoning.
            stretches, start = [], mark.end
    return stretches if opened else [*stretches, (start, len(text))], bool(opened)


def _unwrapped(text: str, marks: list[_Mark], start: int, end: int) -> tuple[int, int]:
    """Return the range from `start` to `end`, less any marks at its two ends."""
    for mark in marks:
        if start <= mark.start < end and not text[start : mark.start].strip():
            start = mark.end
    for mark in reversed(marks):
        if start < mark.end <= end and not text[mark.end : end].strip():
            end = mark.start
    return start, end


def _marks(text: str) -> Iterator[_Mark]:
    """Yield every mark in `text`, in order."""
    if not any(map(text.lower().__contains__, _SIGNS)):
        return
    for found in _MARK.finditer(text):
        if found.lastgroup is None:
            assert found.lastindex is not None
            yield _Mark(*found.span(), _PHRASE_ROLES[found.lastindex - 1])
        elif mark := _tag(found):
            yield mark


def _tag(found: re.Match[str]) -> _Mark | None:
    """Return a matched tag as a mark, or None if it is ordinary text.

    A tag is known by the words in its name, whatever its brackets, case, namespace and attributes.
    """
    name = found["element"] or found["angled"] or found["squared"]
    words = _WORD.findall(name.lower())
    is_control = bool(found["element"]) or name != name.strip("|｜")
    if " " in name.strip() and not is_control and not _KNOWN_WORDS.issuperset(words):
        return None
    closes = "/" in name or not _CLOSING_WORDS.isdisjoint(words)
    word = next((word for word in words if word in _REASONING_WORDS), None)
    if found["squared"] and not _is_bracket_tag(found, name):
        return None
    if word and (found["empty"] or {"no", "off"} & set(words)):
        return _Mark(*found.span(), "wrapper")
    if word:
        return _Mark(*found.span(), "closes" if closes else "opens", word)
    if not _ANSWER_WORDS.isdisjoint(words):
        # Reasoning may speak of the tag that its answer should go in.
        is_meant = is_control or found["squared"] or _is_closed(found, f"</{name}>")
        return _Mark(*found.span(), "answer" if is_meant and not closes else "wrapper")
    return _Mark(*found.span(), "wrapper") if is_control and not found["squared"] else None


def _is_closed(found: re.Match[str], closing: str) -> bool:
    """Tell whether the tag `closing` comes anywhere after the match."""
    return closing.lower() in found.string[found.end() :].lower()


def _is_bracket_tag(found: re.Match[str], name: str) -> bool:
    """Tell whether a word in square brackets is a tag, and not prose such as "they [think] so"."""
    if name.startswith("/") or _is_closed(found, f"[/{name}]"):
        return True
    if name.lower() in ("think", "thinking", "thought"):
        return name.isupper() or not found.string[: found.start()].strip()
    return name.lower().startswith(("begin", "start", "end"))
