"""A small multilingual search pipeline: rank the documents, keep the best, and let a model answer."""

from functools import cache
from typing import Any

import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GENERATOR = "ibm-granite/granite-4.0-350m"
# A document is kept if it is among the first three, and its cosine is this near to the best one's.
MOST_KEPT, NEAR = 3, 0.05
SYSTEM = "Answer from the documents, in as few words as possible."

Documents = list[dict[str, str]]


def answer(question: str, documents: Documents) -> str:
    """The whole pipeline."""
    return _generated(f"{retrieve(question, documents)}\n\n{question}")


def retrieve(question: str, documents: Documents) -> str:
    """Its first half. Audited as a system of its own, its "answer" holds the values that it let through."""
    scores = {one["text"]: float(_embedded(one["text"]) @ _embedded(question)) for one in documents}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_KEPT]
    return "\n\n".join(text for text in ranked if scores[text] >= scores[ranked[0]] - NEAR)


@cache
def _generated(user: str) -> str:
    tokenizer, model = _loaded(AutoModelForCausalLM, GENERATOR)
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": user}]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    output = model.generate(**prompt, max_new_tokens=64, do_sample=False)
    return str(tokenizer.decode(output[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True))


@cache
def _embedded(text: str) -> torch.Tensor:
    tokenizer, model = _loaded(AutoModel, EMBEDDER)
    with torch.inference_mode():
        tokens = model(**tokenizer(text, truncation=True, max_length=128, return_tensors="pt"))
        return torch.nn.functional.normalize(tokens.last_hidden_state[0].mean(dim=0), dim=0)


@cache
def _loaded(kind: Any, name: str) -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(name), kind.from_pretrained(name, dtype=torch.float32)
