"""Translate with a sequence-to-sequence model, one sentence at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
import transformers

from crossneedle.config.local import TransformersEntry
from crossneedle.domain.calls import Call, Reply, TranslationPayload
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE
from crossneedle.inference.backends.local.loading import checked_window, engine_details, explained_loading
from crossneedle.inference.backends.transformers.seq2seq_input import (
    TargetMarker,
    choose_marker,
    known_markers,
    split_sentences,
)
from crossneedle.inference.protocol import Model, Save

# By attempt. Stored translations depend on these. The last also words around letters that the model lacks.
_DECODINGS: tuple[dict[str, Any], ...] = (
    {"num_beams": 1},
    {"num_beams": 4},
    {"num_beams": 4, "no_repeat_ngram_size": 4, "repetition_penalty": 1.3},
)
_CHUNK_SIZE = 16
# T5's positions are relative, so its configuration need not state what it was trained on.
_USUAL_WINDOW = 512
_ADVICE = "Check that it is a translation model which fits in memory. The job's log has the full error."


def _payload(call: Call) -> TranslationPayload:
    return call.payload_as(TranslationPayload)


class Seq2SeqTokenizer:
    """A translation model's tokenizer and window, which can check calls without its weights."""

    def __init__(self, model: Model, folder: Path) -> None:
        assert isinstance(model.entry, TransformersEntry)
        self.entry = model.entry
        if model.identity.kind != "translation":
            raise UserError(f"{model.id} can only translate. Name it under `translator`, not under `models`.")
        if self.entry.temperature or self.entry.top_p:
            raise UserError(f"{model.id} translates without sampling. Remove its `temperature` and `top_p`.")
        with explained_loading(model, _ADVICE):
            self.config = transformers.AutoConfig.from_pretrained(folder)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        own = getattr(self.config, "max_position_embeddings", None)
        self.window = checked_window(self.entry, own or self.entry.max_model_len or _USUAL_WINDOW)

    def target_markers(self, calls: Sequence[Call]) -> dict[str, TargetMarker]:
        """Return how to ask for each target language of these calls, or raise if it cannot translate one."""
        payloads = list(map(_payload, calls))
        for origin in {payload.origin for payload in payloads}:
            if not origin.startswith(SOURCE_LANGUAGE):
                raise UserError(
                    f"{self.entry.name} can only start from English, and is to translate a text in {origin}: "
                    "a conflict with no English row, or a document under `translate_first`.\n"
                    "Give every conflict a row in English, or name a language model as `translator`."
                )
        known = known_markers(self.config, self.tokenizer)
        by_language = {payload.language: payload for payload in payloads}
        return {
            language: choose_marker(known, self.entry.name, language, payload.codes, payload.declared_code)
            for language, payload in by_language.items()
        }

    def encode(self, source: str, marker: TargetMarker) -> list[list[int]]:
        """Return the token ids of each sentence of `source`, marked with the target language."""
        if marker.source_code:
            self.tokenizer.src_lang = marker.source_code
        return [self.tokenizer.encode(marker.prefix + sentence) for sentence in split_sentences(source)]


@dataclass(frozen=True)
class _TranslatedSentence:
    """One sentence's translation, with its length and whether the model ended it."""

    text: str
    tokens: int
    ended: bool


class Seq2SeqBackend:
    """A back end that serves translation calls with an encoder-decoder model."""

    def __init__(self, model: Model, folder: Path, device: str, dtype: Any) -> None:
        self._input = Seq2SeqTokenizer(model, folder)
        self._tokenizer = self._input.tokenizer
        self._chunk_size = self._input.entry.chunk_size or _CHUNK_SIZE
        with explained_loading(model, _ADVICE):
            loaded: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=dtype)
            self._network = loaded.to(device).eval()
        self._details = engine_details(transformers, self._input.window, device, dtype)

    @torch.inference_mode()
    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Save a translation for each call, in batches of one language and one attempt."""

        def language_and_attempt(call: Call) -> tuple[str, int]:
            return _payload(call).language, _payload(call).attempt

        markers = self._input.target_markers(calls)
        ordered = sorted(calls, key=lambda call: (language_and_attempt(call), len(_payload(call).source)))
        for (language, attempt), alike in groupby(ordered, language_and_attempt):
            decoding = _DECODINGS[attempt]
            if decoding is _DECODINGS[-1] and self._tokenizer.unk_token_id is not None:
                decoding = decoding | {"suppress_tokens": [self._tokenizer.unk_token_id]}
            for chunk in self._chunks(list(alike), markers[language], save):
                self._translate(chunk, markers[language], decoding, save)

    def _chunks(
        self, calls: Sequence[Call], marker: TargetMarker, save: Save
    ) -> Iterator[list[tuple[Call, list[list[int]]]]]:
        """Yield batches of calls with their tokenised sentences. Save those that cannot be translated.

        A batch holds whole paragraphs, so that each is stored as soon as its batch is done.
        """
        chunk: list[tuple[Call, list[list[int]]]] = []
        for call in calls:
            source = _payload(call).source
            sentences = self._input.encode(source, marker)
            if max(map(len, sentences)) > self._input.window:
                save(call, Reply("overflow", prompt_tokens=sum(map(len, sentences)), details=self._details))
            elif any(control in source for control in self._tokenizer.all_special_tokens):
                # It would read that as the end of the text, or as a gap to fill.
                save(call, Reply("refused", details=self._details))
            else:
                chunk.append((call, sentences))
            if sum(len(sentences) for _, sentences in chunk) >= self._chunk_size:
                yield chunk
                chunk = []
        if chunk:
            yield chunk

    def _translate(
        self,
        chunk: list[tuple[Call, list[list[int]]]],
        marker: TargetMarker,
        decoding: dict[str, Any],
        save: Save,
    ) -> None:
        """Translate the sentences of one batch, and save each call's paragraph."""
        rows = [(ids, self._limit(call, ids)) for call, sentences in chunk for ids in sentences]
        translated = (
            sentence
            for start in range(0, len(rows), self._chunk_size)
            for sentence in self._generate(rows[start : start + self._chunk_size], marker, decoding)
        )
        for call, sources in chunk:
            sentences = [next(translated) for _ in sources]
            ended = all(sentence.ended for sentence in sentences)
            texts = [sentence.text for sentence in sentences]
            reply = Reply(
                "ok" if ended else "cut_off",
                # A paragraph that lacks a sentence must not pass for a whole one.
                _payload(call).joiner.join(texts) if all(texts) else "",
                prompt_tokens=sum(map(len, sources)),
                answer_tokens=sum(sentence.tokens for sentence in sentences),
                details=self._details,
            )
            save(call, reply)

    def _limit(self, call: Call, ids: Sequence[int]) -> int:
        """Return the most tokens for a sentence's translation. One that is far longer is in a loop."""
        return min(call.limits.answer_budget, 5 * len(ids) + 20, self._input.window - 1)

    def _generate(
        self, rows: Sequence[tuple[list[int], int]], marker: TargetMarker, decoding: dict[str, Any]
    ) -> Iterator[_TranslatedSentence]:
        """Yield the translation of each row, which is a sentence's token ids and its limit."""
        padded = self._tokenizer.pad({"input_ids": [ids for ids, _ in rows]}, return_tensors="pt")
        outputs = self._network.generate(
            **padded.to(self._network.device),
            **decoding,
            do_sample=False,
            # One token beyond the limit: Marian makes the last one an end, even of a text that is cut off.
            max_length=max(limit for _, limit in rows) + 2,
            forced_bos_token_id=marker.first_token,
        )
        for (_, limit), output in zip(rows, outputs.tolist(), strict=True):
            # The first token only starts the decoder.
            ids = output[1 : limit + 1]
            ended = self._tokenizer.eos_token_id in ids
            ids = ids[: ids.index(self._tokenizer.eos_token_id)] if ended else ids
            yield _TranslatedSentence(self._decode(ids[marker.first_token is not None :]), len(ids), ended)

    def _decode(self, ids: list[int]) -> str:
        """Return the text of these tokens, with U+FFFD for a letter that the vocabulary lacks.

        Plain decoding would silently drop it.
        """
        runs = groupby(ids, lambda token: token == self._tokenizer.unk_token_id)
        return "".join(
            "\ufffd" if unknown else str(self._tokenizer.decode(list(run), skip_special_tokens=True))
            for unknown, run in runs
        ).strip()
