"""The margin by a plain float32 forward pass over the whole text, with none of the back ends' code."""

import torch
import transformers

from crossneedle.domain.trials import Trial
from support.designs import prompt_of


class PlainModel:
    def __init__(self, name, template="chat"):
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
        self._chat = template == "chat"

    @torch.inference_mode()
    def log_probability(self, prompt, name):
        if self._chat:
            message = [{"role": "user", "content": prompt}]
            prompt = self._tokenizer.apply_chat_template(message, add_generation_prompt=True, tokenize=False)
        before, whole = (
            self._tokenizer.encode(text, add_special_tokens=not self._chat)
            for text in (prompt, prompt + ("" if self._chat else " ") + name)
        )
        assert whole[: len(before)] == before
        logs = self._network(torch.tensor([whole])).logits[0].log_softmax(-1)
        return sum(float(logs[at - 1, whole[at]]) for at in range(len(before), len(whole)))

    def margin(self, prompt, names1, names2):
        first, second = (
            torch.tensor([self.log_probability(prompt, name) for name in names]).logsumexp(0)
            for names in (names1, names2)
        )
        return float(first - second)


def plain_margins(model, design, answers):
    """Of each row of answers.parquet, for a chat model."""
    margins = []
    for row in answers.to_dicts():
        trial = Trial.of_row(row)
        margins.append(model.margin(prompt_of(design, trial), *design.names(trial)))
    return margins
