"""Generate answers and read margins with transformers, for many calls at once.

A margin is the log-odds of one candidate answer against another.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
import transformers

from crossneedle.config.local import TransformersEntry
from crossneedle.domain.calls import AttentionPayload, Call, KnockoutPayload, Reply
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.loading import (
    explained_loading,
    files_of,
)
from crossneedle.inference.backends.local.tokens import EncodedCall, overflow_reply
from crossneedle.inference.backends.transformers.network import (
    LOADING_ADVICE,
    LoadedNetwork,
    choose_device,
    choose_dtype,
)
from crossneedle.inference.backends.transformers.passes import PassRunner, TokenSequence, runner_for
from crossneedle.inference.backends.transformers.seq2seq import Seq2SeqBackend
from crossneedle.inference.protocol import Backend, Model, Save

_PROBES = AttentionPayload | KnockoutPayload
_CHUNK_SIZE = 48


@dataclass
class _CallInFlight:
    """A call that is being answered, with the tokens generated so far."""

    encoded: EncodedCall
    # The prompt with the answer so far, or with each branch of a margin's names.
    texts: list[TokenSequence]
    cached: int
    generator: torch.Generator
    answer: list[int] = field(default_factory=list)


class _CausalBackend:
    """A back end that runs a causal language model."""

    def __init__(self, model: Model, entry: TransformersEntry) -> None:
        self._entry, self._loaded = entry, (loaded := LoadedNetwork(model))
        self._network, self._codec = loaded.network, loaded.codec
        self._window, self._details = loaded.window, loaded.details

    @torch.inference_mode()
    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Answer the calls, and then run those that probe attention heads."""
        probes = [call for call in calls if isinstance(call.payload, _PROBES)]
        if others := [call for call in calls if not isinstance(call.payload, _PROBES)]:
            self._generate(others, save)
        if probes:
            # Importing it registers an attention function with transformers, which only probes need.
            from crossneedle.inference.backends.transformers.heads import HeadProber

            HeadProber(self._loaded).answer(probes, save)

    def _generate(self, calls: Sequence[Call], save: Save) -> None:
        """Advance the calls in flight by one token at a time, and fill each pass up with new prompts.

        A pass costs nearly as much for one token as for dozens, so answers grow almost free beside prompts.
        """
        runner, waiting = runner_for(self._network), deque(calls)
        chunk_size = self._entry.chunk_size or _CHUNK_SIZE
        tasks: list[_CallInFlight] = []
        last = TokenSequence([])
        while waiting or tasks:
            while waiting and (not tasks or (len(tasks) < chunk_size and runner.has_room())):
                if task := self._begin(waiting.popleft(), runner, last, save):
                    tasks.append(task)
                    last = task.texts[0]
            runner.compute()
            tasks = [going for task in tasks if (going := self._advance(task, runner, save))]
            runner.keep([last, *(text for task in tasks for text in task.texts)])

    def _begin(self, call: Call, runner: PassRunner, like: TokenSequence, save: Save) -> _CallInFlight | None:
        """Queue a call's prompt for computing, or save it as an overflow and return None.

        The prefix that it shares with `like` is not computed again.
        """
        encoded = self._codec.encode(call)
        if not encoded.fits(self._window):
            save(call, overflow_reply(encoded, self._details))
            return None
        texts = []
        for start in encoded.name_tree().branches if encoded.names else [()]:
            texts.append(like := runner.add([*encoded.ids, *start], like))
        generator = torch.Generator().manual_seed(encoded.sampling_seed(self._entry))
        return _CallInFlight(encoded, texts, texts[0].cached_tokens, generator)

    def _advance(self, task: _CallInFlight, runner: PassRunner, save: Save) -> _CallInFlight | None:
        """Add one token to a call's answer, and save the reply if the call is finished.

        It returns what is still to be done: the call itself, its answer's margin, or nothing.
        """
        encoded, answer, text = task.encoded, task.answer, task.texts[0]
        if encoded.names:
            save(encoded.call, self._margin(task))
            return None
        answer.append(self._choose(text.logits, task.generator))
        if (reply := self._loaded.reply_if_ended(encoded, answer, task.cached)) is None:
            task.texts = [runner.add([*text.ids, answer[-1]], text)]
            return task
        following = save(encoded.call, reply)
        return self._begin(following, runner, text, save) if following else None

    def _margin(self, task: _CallInFlight) -> Reply:
        """Return a margin call's reply, from the logits computed for each prefix of its candidate answers."""
        tree = task.encoded.name_tree()
        for (start, tokens), text in zip(tree.branches.items(), task.texts, strict=True):
            logs = text.logits.float().log_softmax(-1)
            tree.record(start, {token: float(logs[token]) for token in tokens}, text.cached_tokens)
        return self._codec.margin_reply(tree, self._details)

    def _choose(self, logits: torch.Tensor, generator: torch.Generator) -> int:
        """Return the next token: the likeliest, or one sampled by the entry's temperature and `top_p`."""
        if logits.isnan().any():
            raise UserError(f"{self._entry.name} computes NaN in this number type. Set `dtype: float32`.")
        if not self._entry.temperature:
            return int(logits.argmax())
        chances, tokens = (logits.float().cpu() / self._entry.temperature).softmax(-1).sort(descending=True)
        chances[chances.cumsum(-1) - chances >= (self._entry.top_p or 1)] = 0
        return int(tokens[torch.multinomial(chances, 1, generator=generator)])


def open_backend(model: Model) -> Backend:
    """Load the model, as a translator if it has an encoder and a decoder, and otherwise as a causal one."""
    assert isinstance(model.entry, TransformersEntry)
    folder = files_of(model)
    with explained_loading(model, LOADING_ADVICE):
        config = transformers.AutoConfig.from_pretrained(folder)
    if config.is_encoder_decoder:
        if model.entry.adapter:
            raise UserError(
                f"{model.id} is a sequence-to-sequence model, which cannot take an `adapter`.\n"
                "Merge the adapter into it, and set `name` to the folder of the result."
            )
        device = choose_device(model.entry)
        return Seq2SeqBackend(model, folder, device, choose_dtype(model.entry, device, config))
    return _CausalBackend(model, model.entry)
