"""Translation with a sequence-to-sequence model, through transformers, one sentence at a time."""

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
from crossneedle.inference.backends.loading import checked_window, engine_details, loading
from crossneedle.inference.backends.sentences import split_sentences
from crossneedle.inference.backends.target_naming import Naming, choose_naming, namings_of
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


def _payload(request: Call) -> TranslationPayload:
    return request.payload_as(TranslationPayload)


class Preparer:
    """All that needs no weights."""

    def __init__(self, model: Model, folder: Path) -> None:
        assert isinstance(model.entry, TransformersEntry)
        self.entry = model.entry
        if model.identity.kind != "translation":
            raise UserError(f"{model.id} can only translate. Name it under `translator`, not under `models`.")
        if self.entry.temperature or self.entry.top_p:
            raise UserError(f"{model.id} translates without sampling. Remove its `temperature` and `top_p`.")
        with loading(model, _ADVICE):
            self.config = transformers.AutoConfig.from_pretrained(folder)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        own = getattr(self.config, "max_position_embeddings", None)
        self.window = checked_window(self.entry, own or self.entry.max_model_len or _USUAL_WINDOW)

    def namings(self, requests: Sequence[Call]) -> dict[str, Naming]:
        """By language. Raises for one that the model cannot write."""
        payloads = list(map(_payload, requests))
        for origin in {payload.origin for payload in payloads}:
            if not origin.startswith(SOURCE_LANGUAGE):
                raise UserError(
                    f"{self.entry.name} can only start from English, and is to translate a text in {origin}: "
                    "a conflict with no English row, or a document under `translate_first`.\n"
                    "Give every conflict a row in English, or name a language model as `translator`."
                )
        known = namings_of(self.config, self.tokenizer)
        by_language = {payload.language: payload for payload in payloads}
        return {
            language: choose_naming(known, self.entry.name, language, payload.codes, payload.declared_code)
            for language, payload in by_language.items()
        }

    def encode(self, source: str, naming: Naming) -> list[list[int]]:
        if naming.source_code:
            self.tokenizer.src_lang = naming.source_code
        return [self.tokenizer.encode(naming.prefix + sentence) for sentence in split_sentences(source)]


@dataclass(frozen=True)
class _Sentence:
    text: str
    tokens: int
    ended: bool


class Seq2SeqBackend:
    def __init__(self, model: Model, folder: Path, device: str, dtype: Any) -> None:
        self._preparer = Preparer(model, folder)
        self._tokenizer = self._preparer.tokenizer
        self._chunk_size = self._preparer.entry.chunk_size or _CHUNK_SIZE
        with loading(model, _ADVICE):
            loaded: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=dtype)
            self._network = loaded.to(device).eval()
        self._details = engine_details(transformers, self._preparer.window, device, dtype)

    @torch.inference_mode()
    def answer(self, requests: Sequence[Call], save: Save) -> None:
        def kind(request: Call) -> tuple[str, int]:
            return _payload(request).language, _payload(request).attempt

        namings = self._preparer.namings(requests)
        ordered = sorted(requests, key=lambda request: (kind(request), len(_payload(request).source)))
        for (language, attempt), alike in groupby(ordered, kind):
            decoding = _DECODINGS[attempt]
            if decoding is _DECODINGS[-1] and self._tokenizer.unk_token_id is not None:
                decoding = decoding | {"suppress_tokens": [self._tokenizer.unk_token_id]}
            for chunk in self._chunks(list(alike), namings[language], save):
                self._translate(chunk, namings[language], decoding, save)

    def _chunks(
        self, requests: Sequence[Call], naming: Naming, save: Save
    ) -> Iterator[list[tuple[Call, list[list[int]]]]]:
        """Whole paragraphs, so that each is stored as soon as its chunk is done."""
        chunk: list[tuple[Call, list[list[int]]]] = []
        for request in requests:
            source = _payload(request).source
            sentences = self._preparer.encode(source, naming)
            if max(map(len, sentences)) > self._preparer.window:
                save(
                    request, Reply("overflow", prompt_tokens=sum(map(len, sentences)), details=self._details)
                )
            elif any(control in source for control in self._tokenizer.all_special_tokens):
                # It would read that as the end of the text, or as a gap to fill.
                save(request, Reply("refused", details=self._details))
            else:
                chunk.append((request, sentences))
            if sum(len(sentences) for _, sentences in chunk) >= self._chunk_size:
                yield chunk
                chunk = []
        if chunk:
            yield chunk

    def _translate(
        self,
        chunk: list[tuple[Call, list[list[int]]]],
        naming: Naming,
        decoding: dict[str, Any],
        save: Save,
    ) -> None:
        rows = [(ids, self._limit(request, ids)) for request, sentences in chunk for ids in sentences]
        translated = (
            sentence
            for start in range(0, len(rows), self._chunk_size)
            for sentence in self._generate(rows[start : start + self._chunk_size], naming, decoding)
        )
        for request, sources in chunk:
            sentences = [next(translated) for _ in sources]
            ended = all(sentence.ended for sentence in sentences)
            texts = [sentence.text for sentence in sentences]
            reply = Reply(
                "ok" if ended else "cut_off",
                # A paragraph that lacks a sentence must not pass for a whole one.
                _payload(request).joiner.join(texts) if all(texts) else "",
                prompt_tokens=sum(map(len, sources)),
                answer_tokens=sum(sentence.tokens for sentence in sentences),
                details=self._details,
            )
            save(request, reply)

    def _limit(self, request: Call, ids: Sequence[int]) -> int:
        """A sentence that grows to several times its source has gone into a loop."""
        return min(request.limits.answer_budget, 5 * len(ids) + 20, self._preparer.window - 1)

    def _generate(
        self, rows: Sequence[tuple[list[int], int]], naming: Naming, decoding: dict[str, Any]
    ) -> Iterator[_Sentence]:
        padded = self._tokenizer.pad({"input_ids": [ids for ids, _ in rows]}, return_tensors="pt")
        outputs = self._network.generate(
            **padded.to(self._network.device),
            **decoding,
            do_sample=False,
            # One token beyond the limit: Marian makes the last one an end, even of a text that is cut off.
            max_length=max(limit for _, limit in rows) + 2,
            forced_bos_token_id=naming.first_token,
        )
        for (_, limit), output in zip(rows, outputs.tolist(), strict=True):
            # The first token only starts the decoder.
            ids = output[1 : limit + 1]
            ended = self._tokenizer.eos_token_id in ids
            ids = ids[: ids.index(self._tokenizer.eos_token_id)] if ended else ids
            yield _Sentence(self._decode(ids[naming.first_token is not None :]), len(ids), ended)

    def _decode(self, ids: list[int]) -> str:
        """A letter that the model's vocabulary lacks is marked, where decoding would silently drop it."""
        runs = groupby(ids, lambda token: token == self._tokenizer.unk_token_id)
        return "".join(
            "\ufffd" if unknown else str(self._tokenizer.decode(list(run), skip_special_tokens=True))
            for unknown, run in runs
        ).strip()
