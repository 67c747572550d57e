"""The sequence-to-sequence back end on each family's real classes, built tiny and with random weights."""

import json

import pytest
import sentencepiece
import torch
import transformers

from crossneedle.config.local import TransformersEntry
from crossneedle.domain.errors import UserError
from crossneedle.inference.models import identify
from crossneedle.inference.protocol import Model, open_backend
from crossneedle.inference.translation.attempts import Passage, translation_call

TEXT = "It rained. We left."
TINY = {
    "d_model": 8,
    "max_position_embeddings": 40,
    **{
        f"{side}_{part}": 1
        for side in ("encoder", "decoder")
        for part in ("layers", "attention_heads", "ffn_dim")
    },
}
LETTERS = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted(set(TEXT) - {" "})]


def pieces(folder, more=()):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([TEXT]), model_prefix=folder / "pieces", model_type="char", minloglevel=2
    )
    (folder / "ids.json").write_text(
        json.dumps({token: number for number, token in enumerate([*LETTERS, *more])})
    )
    return str(folder / "pieces.model"), str(folder / "ids.json")


def nllb(folder):
    tokenizer = transformers.NllbTokenizer(
        {token: number for number, token in enumerate(LETTERS)}, [], src_lang="fra_Latn"
    )
    return tokenizer, transformers.M2M100Config(vocab_size=len(tokenizer), **TINY)


def m2m100(folder):
    model, ids = pieces(folder)
    return transformers.M2M100Tokenizer(ids, model, src_lang="fr"), transformers.M2M100Config(
        vocab_size=130, **TINY
    )


def marian(folder):
    model, ids = pieces(folder, [">>deu<<", ">>nld<<"])
    tokenizer = transformers.MarianTokenizer(model, model, ids, source_lang="eng", target_lang="gmw")
    tokens = {"pad_token_id": 1, "decoder_start_token_id": 1, "eos_token_id": 2, "forced_eos_token_id": 2}
    return tokenizer, transformers.MarianConfig(vocab_size=len(tokenizer), **tokens, **TINY)


def saved_model(family, folder, kind="translation"):
    tokenizer, config = family(folder)
    torch.manual_seed(0)
    network = transformers.AutoModelForSeq2SeqLM.from_config(config)
    # It never ends by itself, as in a loop.
    network.generation_config.sequence_bias = [[[tokenizer.eos_token_id], -100.0]]
    network.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    entry = TransformersEntry(name=str(folder / "model"))
    return Model(
        "tiny", entry, identify("tiny", entry, folder / "store", kind), folder / "store", "study"
    ), tokenizer


def translated(model, *texts, language="deu"):
    replies = {}
    requests = [translation_call(model, Passage(text, language), 0) for text in texts]
    open_backend(model, requests).answer(
        requests, lambda request, reply: replies.update({request.payload.source: reply})
    )
    return [replies[text] for text in texts]


def test_it_starts_from_english_alone(tmp_path):
    model, _ = saved_model(marian, tmp_path)
    request = translation_call(model, Passage("Es regnet.", "nld", origin="deu"), 0)
    with pytest.raises(UserError, match=r"can only start from English.*a text in deu"):
        open_backend(model, [request]).answer([request], None)


@pytest.mark.parametrize(
    ("family", "source_mark", "target_mark"),
    [(nllb, "eng_Latn", "deu_Latn"), (m2m100, "__en__", "__de__"), (marian, ">>deu<<", None)],
)
def test_each_sentence_reaches_the_model_with_its_target_named(
    family, source_mark, target_mark, tmp_path, monkeypatch
):
    model, tokenizer = saved_model(family, tmp_path)
    seen, generate = [], transformers.GenerationMixin.generate

    def watched(network, **arguments):
        output = generate(network, **arguments)
        seen.extend(zip(arguments["input_ids"].tolist(), output.tolist(), strict=True))
        return output

    monkeypatch.setattr(transformers.GenerationMixin, "generate", watched)
    endless, too_long, control = translated(model, TEXT, "We rained" * 9, "It </s> rained.")
    assert (endless.status, too_long.status, control.status) == ("cut_off", "overflow", "refused")
    assert [tokenizer.convert_ids_to_tokens(source[0]) for source, _ in seen] == [source_mark] * 2
    if target_mark:
        assert [tokenizer.convert_ids_to_tokens(output[1]) for _, output in seen] == [target_mark] * 2
        assert target_mark not in endless.text
    with pytest.raises(UserError, match="does not translate from English into nav"):
        translated(model, TEXT, language="nav")


def test_a_translation_model_is_no_reader(tmp_path):
    with pytest.raises(UserError, match="can only translate"):
        open_backend(saved_model(nllb, tmp_path, kind="answer")[0], [])
