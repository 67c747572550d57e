"""Record what attention heads attend to, and block chosen heads, through transformers' attention interface.

A prompt is read as usual, into a cache that keeps what it shares with the next. Only single tokens are
watched, so one row of attention exists at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from crossneedle.domain.calls import AttentionPayload, Call, KnockoutPayload, MarginPayload, Reply, Spans
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.tokens import EncodedCall, overflow_reply
from crossneedle.inference.backends.transformers.network import LoadedNetwork
from crossneedle.inference.backends.transformers.passes import (
    cache_argument,
    has_plain_attention,
    shares_prefixes,
)
from crossneedle.inference.protocol import Save, shared_length

_NAME = "crossneedle_watched"
_STEP = 512
_DIGITS = 5


@dataclass
class _Watch:
    """What to record or block in one token's pass through the layers, and what was found."""

    # For each value, its tokens.
    places: Sequence[Sequence[int]]
    # For each text of the batch, the heads that cannot see the first value. None only records.
    blind: Sequence[Sequence[Sequence[int]]] | None = None
    layers: int = 0
    # By layer, value and head.
    attention: list[list[list[float]]] = field(default_factory=list)
    is_plain: bool = True


def _attend(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    mask: Any,
    *arguments: Any,
    watch: Any = None,
    **options: Any,
) -> Any:
    """Compute a layer's attention as usual, after recording or masking what `watch` asks for."""
    if watch is not None:
        watch.is_plain &= options.get("softcap") is None and options.get("s_aux") is None
        texts, heads, _, width = query.shape
        seen = query.new_ones(texts, heads, 1, key.shape[2], dtype=torch.bool)
        seen = seen if mask is None else seen & mask
        if watch.blind is None:
            grouped = query.float().reshape(texts, key.shape[1], -1, width)
            scores = (grouped @ key.float().mT).reshape(seen.shape) * (options.get("scaling") or width**-0.5)
            row = scores.masked_fill(~seen, -torch.inf).softmax(-1)[0, :, 0]
            watch.attention.append([row[:, places].sum(-1).tolist() for places in watch.places])
        else:
            for text, blind in enumerate(watch.blind):
                for head in (head for layer, head in blind if layer == watch.layers):
                    seen[text, head, 0, watch.places[0]] = False
                    mask = seen
        watch.layers += 1
    return sdpa_attention_forward(module, query, key, value, mask, *arguments, **options)


AttentionInterface.register(_NAME, _attend)
AttentionMaskInterface.register(_NAME, sdpa_mask)


class HeadProber:
    """A runner of attention and knockout calls. It raises for a network whose heads cannot be probed."""

    def __init__(self, loaded: LoadedNetwork) -> None:
        self._loaded, network = loaded, loaded.network
        if not shares_prefixes(network):
            raise self._refusal("its cache cannot be wound back, as with recurrent layers or LongRoPE")
        if not has_plain_attention(network):
            raise self._refusal("it does not use transformers' attention interface with plain attention")
        network.set_attn_implementation(_NAME)
        self._argument = cache_argument(network)
        # Not the cache's count: layers that share another's keys, as in Gemma 3n, have no place in it.
        self._layers = network.config.get_text_config().num_hidden_layers
        self._cache = DynamicCache()
        self._read: Sequence[int] = []

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Save the result of each probe."""
        for call in calls:
            if isinstance(call.payload, KnockoutPayload):
                save(call, self._knockout(call, call.payload))
            else:
                save(call, self._attention(call, call.payload_as(AttentionPayload)))

    def _attention(self, call: Call, payload: AttentionPayload) -> Reply:
        """Return a reply with each head's attention to the value that each source gives in the prompt.

        It is read at the fork: the place where the answer first begins to name either value.
        """
        at_fork = replace(call, payload=MarginPayload(payload.fork.ways, payload.fork.before))
        encoded = self._loaded.codec.encode(at_fork)
        if not encoded.fits(self._loaded.window):
            return overflow_reply(encoded, self._loaded.details)
        watch, cached = _Watch(self._places(call, payload.spans)), self._read_all_but_last(encoded.ids)
        self._step([encoded.ids[-1]], self._cache, watch)
        self._read = encoded.ids
        attention = torch.tensor(watch.attention, dtype=torch.float64).transpose(0, 1).round(decimals=_DIGITS)
        return self._reply(encoded, cached, attention=attention.tolist())

    def _knockout(self, call: Call, payload: KnockoutPayload) -> Reply:
        """Return a reply with one new answer for each set of heads, made with `payload.spans` hidden from it.

        The spans are hidden from the prompt's last token on.
        """
        loaded, encoded = self._loaded, self._loaded.codec.encode(call)
        places, cached = self._places(call, payload.spans), self._read_all_but_last(encoded.ids)
        going = dict(enumerate(payload.heads))
        cache = DynamicCache()
        layers: Any = self._cache.layers
        for number, layer in enumerate(layers):
            keys, values = (one.expand(len(going), -1, -1, -1) for one in (layer.keys, layer.values))
            cache.update(keys, values, number)
        answers: list[list[int]] = [[] for _ in going]
        texts = [""] * len(going)
        while going:
            last = [(answers[arm] or encoded.ids)[-1] for arm in going]
            tokens = self._step(last, cache, _Watch(places, [*going.values()])).argmax(-1).tolist()
            kept = []
            for row, (arm, token) in enumerate(zip([*going], tokens, strict=True)):
                answers[arm].append(token)
                if reply := loaded.reply_if_ended(encoded, answers[arm], cached):
                    texts[arm] = reply.text
                    del going[arm]
                else:
                    kept.append(row)
            if going and len(kept) < len(tokens):
                cache.batch_select_indices(torch.tensor(kept, device=loaded.network.device))
        return self._reply(encoded, cached, texts=texts)

    def _places(self, call: Call, spans: Spans) -> list[list[int]]:
        """Return the positions of the tokens in each group of spans, or raise if they cannot be known."""
        places = self._loaded.codec.places_of(call, spans)
        if places is None:
            raise self._refusal("its tokenizer does not tell which tokens hold a value")
        return places

    def _read_all_but_last(self, ids: Sequence[int]) -> int:
        """Fill the cache with all of these tokens but the last, and return how many were there already."""
        shared = shared_length(self._read, ids[:-1])
        if shared < len(self._read):
            self._cache.crop(shared - len(self._read))
        for start in range(shared, len(ids) - 1, _STEP):
            self._forward([ids[start : min(start + _STEP, len(ids) - 1)]], self._cache)
        self._read = ids[:-1]
        return shared

    def _step(self, tokens: Sequence[int], cache: DynamicCache, watch: _Watch) -> Any:
        """Run one watched token for each sequence of the batch, and return the next logits."""
        logits = self._forward([[token] for token in tokens], cache, watch=watch)
        if watch.layers != self._layers or not watch.is_plain:
            raise self._refusal("not all of its layers have plain softmax attention")
        return logits

    def _forward(self, ids: Sequence[Sequence[int]], cache: DynamicCache, **watching: _Watch) -> Any:
        network = self._loaded.network
        tokens = torch.tensor(ids, device=network.device)
        output = network(
            input_ids=tokens, use_cache=True, logits_to_keep=1, **{self._argument: cache}, **watching
        )
        return output.logits[:, -1]

    def _reply(self, encoded: EncodedCall, cached: int, **found: object) -> Reply:
        """Return an `ok` reply with no text, and with `found` among its details."""
        return Reply("ok", "", len(encoded.ids), cached, details=self._loaded.details | found)

    def _refusal(self, why: str) -> UserError:
        """Return the error which says that this model cannot be probed, and why."""
        name, architecture = self._loaded.model.id, type(self._loaded.network).__name__
        return UserError(
            f"`attention` cannot serve {name} ({architecture}): {why}. Its answers are stored.\n"
            f"Leave it out with `model_catalog: {{{name}: {{attention: false}}}}`."
        )
