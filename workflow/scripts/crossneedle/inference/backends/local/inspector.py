"""Tell about a model whose weights run here, from its files and its tokenizer alone."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from crossneedle.config.local import ADAPTER, LocalEntry
from crossneedle.domain.calls import Call, Limits, Message, TranslationPayload
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.inspection import Inspector
from crossneedle.inference.backends.local.adapters import adapter_revision
from crossneedle.inference.backends.local.hub import (
    cached_folder,
    model_folder,
    resolve_revision,
    weight_bytes,
)
from crossneedle.inference.backends.local.rope import own_window, rope_overrides, with_sound_ramp
from crossneedle.inference.backends.local.tokens import Codec, tokenizer_in
from crossneedle.inference.forecast.counting import TokenCounter, estimating
from crossneedle.inference.protocol import Model
from crossneedle.inference.store.keys import Identity
from crossneedle.io.files import expanded, read_json

# A piece is counted between these, since its edges are tokenised by what stands beside them.
_BEFORE, _AFTER = "Text.\n\n", "Text"


class WeightsInspector(Inspector[LocalEntry]):
    """An inspector of a model on the Hugging Face Hub or in a folder."""

    def identity(self, declared: Identity, store: Path) -> Identity:
        """Return `declared`, which keys the stored replies, with the model's commit or its folder's digest.

        The hub is asked only for a model whose revision the store does not yet remember.
        """
        resolved = replace(declared, revision=resolve_revision(self.entry, store))
        if adapter := adapter_revision(self.entry, store):
            resolved = replace(resolved, settings={**resolved.settings, ADAPTER: adapter})
        return with_sound_ramp(resolved, self.entry, store)

    def files_state(self, store: Path) -> list[tuple[str, int, int]] | None:
        """List its folders' files with their sizes and times, so that new weights under an old name show."""
        folders = [one for one in (expanded(self.entry.name), self.entry.adapter) if one and one.is_dir()]
        if not folders:
            return None
        files = sorted(path for folder in folders for path in folder.iterdir() if path.is_file())
        return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]

    def download(self, model: Model, calls: Iterable[Call]) -> int:
        """Download the weights and return their size. A translator's languages are checked first."""
        revision = model.identity.revision
        if model.identity.kind == "translation":
            self._check_translator(model, calls, model_folder(self.entry, revision, weights=False))
        return weight_bytes(model_folder(self.entry, revision))

    def check_helper(self, model: Model, key: str) -> None:
        """Raise if it is a sequence-to-sequence model. Files that are out of reach are no fault yet."""
        try:
            folder = model_folder(self.entry, model.identity.revision, weights=False)
        except UserError:
            return
        if _is_seq2seq(folder):
            raise UserError(f"{key}: {model.id} can only translate. Name a chat model, such as smollm3-3b.")

    def _check_translator(self, model: Model, calls: Iterable[Call], folder: Path) -> None:
        """Raise if it is a sequence-to-sequence model that cannot make these translations."""
        if not _is_seq2seq(folder):
            return
        if not self.entry.runs_seq2seq:
            raise UserError(
                f"{model.id} is a sequence-to-sequence model. Set `backend: transformers` in its entry."
            )
        if first := [call for call in calls if call.payload_as(TranslationPayload).attempt == 0]:
            from crossneedle.inference.backends.transformers.seq2seq import Seq2SeqTokenizer

            Seq2SeqTokenizer(model, folder).target_markers(first)

    def token_counter(self, model: Model) -> TokenCounter:
        """Return a counter that uses the model's own tokenizer, or an estimator if that cannot be had."""
        # With no revision the hub has been asked already, and did not give the model.
        if model.identity.revision is not None:
            with suppress(Exception):  # A plan is worth having whatever keeps a tokenizer from loading.
                return _exact_counter(model, self.entry)
        note = "Its tokenizer cannot be had here (gated, or no network), and may need far more tokens."
        return estimating(self.entry.max_model_len, note)

    def token_digests(self, model: Model, calls: Iterable[Call]) -> list[str] | None:
        """Return a digest of each call's token ids, or None if the tokenizer is not on disk and usable."""
        folder = cached_folder(self.entry, model.identity.revision)
        # vLLM tokenises for a model in Mistral's format with a library that only its own environment has.
        if folder is None or (self.entry.reads_mistrals_format and (folder / "params.json").exists()):
            return None
        try:
            codec = Codec(tokenizer_in(folder), self.entry)
            return [codec.encode(call).token_digest for call in calls]
        except Exception:  # Stored answers can be scored whatever keeps a tokenizer from loading.
            return None


def _is_seq2seq(folder: Path) -> bool:
    """Tell whether the model in a folder has an encoder and a decoder."""
    config = folder / "config.json"
    return config.is_file() and bool(read_json(config).get("is_encoder_decoder"))


def _exact_counter(model: Model, entry: LocalEntry) -> TokenCounter:
    """Return a counter that tokenises each piece of a prompt once, with the model's own tokenizer."""
    folder = model_folder(entry, model.identity.revision, weights=False)
    from transformers import AutoConfig

    tokenizer = tokenizer_in(folder)
    config = AutoConfig.from_pretrained(folder).get_text_config()
    config.update(rope_overrides(config, entry))
    window = entry.max_model_len or own_window(entry, getattr(config, "max_position_embeddings", None))
    codec = Codec(tokenizer, entry)

    def plain(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False))

    def whole(call: Call) -> int:
        return len(codec.encode(call).ids)

    edges = plain(_BEFORE + _AFTER)

    @cache
    def piece(text: str) -> int:
        return plain(_BEFORE + text + _AFTER) - edges

    @cache
    def question(text: str) -> int:
        return whole(Call("", (_BEFORE,), text, Limits(0, None))) - piece(_BEFORE)

    @cache
    def lead(messages: tuple[Message, ...]) -> int:
        call = Call("", (_BEFORE,), _AFTER, Limits(0, None), lead=messages)
        return whole(call) - sum(map(piece, call.opening)) - question(_AFTER)

    question(_AFTER)  # fails here if the model has no template
    return TokenCounter(piece, question, window, whole, lead=lead)
