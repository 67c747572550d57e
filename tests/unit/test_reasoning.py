import random

import pytest

from crossneedle.domain.reasoning import is_unfinished, visible_range, visible_text

THOUGHT = "Delcroft in one article,\nQuellman in another."
ANSWER = "John Delcroft"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
# What opens reasoning, what stands between it and the answer, and what follows the answer.
MARKINGS = [
    ("<think>", "</think>", ""),
    ("<THINK>", "</Think >", ""),
    ("<think>", "</thinking>", ""),
    ('<thinking mode="deep" n=2>', "</thinking>\n", ""),
    ("<reasoning>", "</reasoning>", ""),
    ("<thought>", "</thought>", ""),
    ("<scratch_pad>", "</scratch_pad>", ""),
    ("<seed:think>", "</seed:think>", ""),
    ("<think:6124c78e>", "</think:6124c78e>", ""),
    ("<ifm|think_fast>", "</ifm|think_fast>", ""),
    ("<longcat_think>", "</longcat_think>", ""),
    ("[THINK]", "[/THINK]", ""),
    ("[think]", "[/think]", ""),
    ("[Start thinking]\n", "\n[End thinking]\n", ""),
    ("&lt;think&gt;", "&lt;/think&gt;", ""),
    ("<思考>", "</思考>", ""),
    ("```thinking\n", "\n```\n", ""),
    ("<|im_start|>think\n", "\n<|im_start|>answer\n", "<|im_end|>"),
    ("◁think▷", "◁/think▷", ""),
    ("<|think|>", "<|/think|>", ""),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>\n<|begin_of_solution|>", "<|end_of_solution|>"),
    ("<|startofthought|>", "<|endofthought|>", ""),
    ("<｜begin▁of▁thinking｜>", "<｜end▁of▁thinking｜>", ""),
    ("<|inner_prefix|>", "<|inner_suffix|>", ""),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>", ""),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>", "<|close|>response<|sep|>"),
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>", "<|end_message|>"),
    ("<|channel|>analysis<|message|>", FINAL, "<|return|>"),
    ("<|start|>assistant<|channel|>analysis<|message|>", FINAL, "<|end|>"),
    ("analysis", "assistantfinal", ""),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
    ("<|channel>thought\n", "<channel|>", "<turn|>"),
    ("<unused94>thought\n", "<unused95>", ""),
    ("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
    ("<thinking><reflection>Hm.</reflection>", "</thinking><output>", "</output>"),
    ('<details type="reasoning" done="true">', "</details>", ""),
    ("Here is my thought process:", "\nHere's my response:", ""),
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n", "\n[END FINAL RESPONSE]"),
]


@pytest.mark.parametrize(("opening", "between", "ending"), MARKINGS)
def test_only_the_answer_is_visible(opening, between, ending):
    reply = opening + THOUGHT + between + ANSWER + ending
    assert (visible_text(reply).strip(), is_unfinished(reply)) == (ANSWER, False)
    unfinished = opening + THOUGHT
    assert (visible_text(unfinished).strip(), is_unfinished(unfinished)) == ("", True)


@pytest.mark.parametrize(
    "reply",
    [
        *(THOUGHT + closing + ANSWER for closing in ("</think>", "[/THINK]", "<|END_THINKING|>", FINAL)),
        f"{ANSWER}\n<reasoning>{THOUGHT}</reasoning>\n",
        f"<answer>{ANSWER}</answer><thinking>{THOUGHT}</thinking>.",
        f"<think>{THOUGHT}</think>Pikehart<think>{THOUGHT}</think>{ANSWER}",
        f"<think>It goes in <answer> tags. {THOUGHT}</think>{ANSWER}",
        f"[Reasoning]{THOUGHT}[/Reasoning]{ANSWER}",
        f"Thinking...\n{THOUGHT}\n...done thinking.\n\n{ANSWER}",
        f"## Thinking\n\n{THOUGHT}\n\n## Final Response\n\n{ANSWER}",
        f"<think/>{ANSWER}",
        f"<|channel|>final<|message|>{ANSWER}",
    ],
)
def test_reasoning_may_stand_anywhere(reply):
    assert (visible_text(reply).strip(), is_unfinished(reply)) == (ANSWER, False)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " John Delcroft\n",
        "I think it is Delcroft. My reasoning: the final analysis says so.",
        "analysis of the text gives Delcroft",
        "Thinking... it is Delcroft.",
        "[Analysis] Delcroft. [Answer] Delcroft [1]",
        "[ANALYSIS] Delcroft",
        'They "[think] that Delcroft" leads it, as he [thought].',
        "[Think](https://example.org) and <https://example.org/think> name Delcroft",
        "Delcroft, of <Thinking Machines>, <think@example.org>",
        "<b>Delcroft</b>, as 1 < 2 and reason > 0",
        "Quellman is named too. Here is my response: Delcroft",
        "It is <answer>Delcroft</answer>, though one article has Quellman.",
        "<details>Delcroft</details> or Quellman",
        "<John Delcroft>",
        "It is:\n```\nDelcroft\n```\nas the text says.",
        "[Delcroft|Quellman]",
        "<Delcroft|Quellman>",
    ],
)
def test_an_ordinary_answer_is_whole(reply):
    assert (visible_text(reply), is_unfinished(reply)) == (reply, False)


@pytest.mark.parametrize("inside", ["<answer>", "</details>", "<|end|>", "<reflection>Hm.</reflection>"])
def test_other_marks_do_not_close_reasoning(inside):
    reply = f"<think>It has {inside} {THOUGHT}"
    assert (visible_text(reply), is_unfinished(reply)) == ("", True)


def test_any_mixture_of_marks_gives_a_range_within_the_text():
    pieces = [*(part for marking in MARKINGS for part in marking), "a", " ", "\n", "<", "["]
    generator = random.Random(0)
    for _ in range(2000):
        text = "".join(generator.choices(pieces, k=generator.randrange(7)))
        start, end = visible_range(text)
        assert 0 <= start <= end <= len(text)
