"""Fit a LoRA adapter to examples with peft, one step at a time."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch

from crossneedle.domain.calls import Call, ExamplePayload
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.transformers.masks import PassMask, Rows
from crossneedle.inference.backends.transformers.network import LoadedNetwork, imported_peft
from crossneedle.inference.backends.transformers.passes import has_plain_attention, shares_prefixes
from crossneedle.inference.protocol import Model, shared_length

_WARM_UP = 0.05  # as a share of the steps
_LARGEST_GRADIENT = 1.0
_STEPS_OF_A_MEAN = 10


class EncodedExample(NamedTuple):
    """The token ids of an example's prompt, and of the answer to learn with the token that ends it."""

    prompt: list[int]
    answer: list[int]


def has_diverged(losses: Sequence[float]) -> bool:
    """Tell whether the loss has climbed far above its best, and above where it began."""
    means = [fmean(losses[end - _STEPS_OF_A_MEAN : end]) for end in range(_STEPS_OF_A_MEAN, len(losses) + 1)]
    return bool(means) and means[-1] > max(3 * min(means), means[0])


class Trainer:
    """A model with a new adapter, and the state of its optimiser."""

    def __init__(self, model: Model, steps: int) -> None:
        """Load the model, for the `rank`, `learning_rate` and `seed` that its identity has."""
        peft, settings = imported_peft(), model.identity.settings
        self.loaded = LoadedNetwork(model, for_training=True)
        network = self.loaded.network
        self._shares_prefixes = shares_prefixes(network) and has_plain_attention(network)
        torch.manual_seed(settings["seed"] % 2**63)
        rank = settings["rank"]
        lora = peft.LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
        # It stays in evaluation mode: with no dropout, a resumed training is the same as an unbroken one.
        self._adapted = peft.get_peft_model(network, lora).eval()
        self._weights = {name: one for name, one in network.named_parameters() if one.requires_grad}
        self._peak, self._steps = settings["learning_rate"], steps
        self._losses: list[float] = []
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0, fused=True)

    @property
    def done(self) -> int:
        """The number of steps that it has taken."""
        return len(self._losses)

    def encode(self, call: Call) -> EncodedExample:
        """Return an example's tokens, or raise if they do not fit the model's window."""
        codec, window = self.loaded.codec, self.loaded.window
        example = EncodedExample(
            codec.encode(call).ids, codec.answer_ids(call.payload_as(ExamplePayload).answer)
        )
        if (length := len(example.prompt) + len(example.answer)) > window:
            raise UserError(
                f"An example has {length:,} tokens, and the window of {self.loaded.model.entry.name} is "
                f"{window:,}.\nTrain on facts with shorter passages."
            )
        return example

    def step(self, examples: Sequence[EncodedExample]) -> float:
        """Learn from these examples once, and return their mean loss before that."""
        loss = 0.0
        for together in [examples] if self._shares_prefixes else [[one] for one in examples]:
            answers = torch.tensor([token for one in together for token in one.answer])
            logits = self.answer_logits(together).float()
            own = torch.nn.functional.cross_entropy(logits, answers.to(logits.device), reduction="sum")
            torch.autograd.backward(own / len(examples))
            loss += float(own.detach()) / len(examples)
        self._losses.append(loss)
        gradient = torch.nn.utils.clip_grad_norm_(self._weights.values(), _LARGEST_GRADIENT)
        if not gradient.isfinite() or has_diverged(self._losses):
            raise UserError(
                f"The training of {self.loaded.model.id} has diverged at step {self.done}.\n"
                "Lower `learning_rate` under `train`, or set `dtype: float32`."
            )
        rising, falling = self.done / (_WARM_UP * self._steps), 1 - (self.done - 1) / self._steps
        self._optimiser.param_groups[0]["lr"] = self._peak * min(rising, falling)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss

    def answer_logits(self, examples: Sequence[EncodedExample]) -> torch.Tensor:
        """Return the logits before each token of each answer, from one pass over the examples' prefix tree.

        Most of an example is documents that others have too, and those are computed once.
        """
        network = self.loaded.network
        tokens: list[int] = []
        positions: list[int] = []
        pieces: list[Rows] = []
        wanted: dict[int, torch.Tensor] = {}
        last, slots = list[int](), torch.empty(0, dtype=torch.long)
        texts = [[*prompt, *answer[:-1]] for prompt, answer in examples]
        for text, index in sorted((text, index) for index, text in enumerate(texts)):
            shared = shared_length(last, text)
            slots = torch.cat([slots[:shared], len(tokens) + torch.arange(len(text) - shared)])
            pieces.append(Rows(slots.to(network.device), shared))
            tokens += text[shared:]
            positions += range(shared, len(text))
            wanted[index], last = slots[-len(examples[index].answer) :], text
        inputs: dict[str, Any] = {
            "input_ids": torch.tensor([tokens], device=network.device),
            "logits_to_keep": torch.cat([wanted[index] for index in sorted(wanted)]).to(network.device),
        }
        if len(examples) > 1:
            mask = PassMask(pieces, in_blocks=False).for_model(
                network.config.get_text_config(), network.dtype
            )
            inputs |= {
                "attention_mask": mask,
                "position_ids": torch.tensor([positions], device=network.device),
            }
        logits: torch.Tensor = network(**inputs, use_cache=False).logits[0]
        return logits

    def save_checkpoint(self, path: Path) -> None:
        """Write all that `resume` needs."""
        weights = {name: one.detach() for name, one in self._weights.items()}
        torch.save(
            {"losses": self._losses, "weights": weights, "optimiser": self._optimiser.state_dict()}, path
        )

    @torch.no_grad()
    def resume(self, path: Path) -> None:
        """Go on from a checkpoint, which may have been written on another device."""
        saved = torch.load(path, map_location="cpu", weights_only=True)
        for name, one in self._weights.items():
            one.copy_(saved["weights"][name])
        self._optimiser.load_state_dict(saved["optimiser"])
        self._losses = saved["losses"]

    def save_adapter(self, folder: Path, base_model: str) -> None:
        """Write the adapter as a PEFT folder that names its `base_model`, and no path of this machine."""
        self._adapted.peft_config["default"].base_model_name_or_path = base_model
        self._adapted.save_pretrained(str(folder), save_embedding_layers=False)
