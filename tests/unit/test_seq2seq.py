"""How sequence-to-sequence models are told the target. The tokenizers here are stand-ins."""

from types import SimpleNamespace

import pytest

from crossneedle.corpus.translation.targets import model_codes
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.transformers.seq2seq_input import (
    TargetMarker,
    choose_marker,
    known_markers,
    split_sentences,
)


def family(model_type, tokens=(), tasks=None, **attributes):
    vocabulary = {token: number for number, token in enumerate(["<unk>", "▁the", *tokens])}
    config = SimpleNamespace(model_type=model_type, task_specific_params=tasks)
    return known_markers(config, SimpleNamespace(get_vocab=lambda: vocabulary, **attributes))


MADLAD = family("t5", ["<2de>", "<2zh>", "<2zh_Hant>", "<2sr>", "<2no>", "<2pt>", "<2fr_CA>", "<2fa>"])
NLLB = family("m2m_100", ["eng_Latn", "deu_Latn", "zho_Hans", "zho_Hant", "kor_Hang", "swh_Latn", "srp_Cyrl"])
M2M = family("m2m_100", lang_code_to_id={"en": 7, "de": 8})
ONE_TARGET = family("marian", source_lang="en", target_lang="de")
MANY_TARGETS = family(
    "marian", [">>deu<<", ">>srp_Latn<<", ">>cmn_Hans<<"], source_lang="eng", target_lang="mul"
)
T5 = family("t5", tasks={"translation_en_to_ro": {"prefix": "translate English to Romanian: "}})


def naming(namings, language, declared=None):
    return choose_marker(namings, "the-model", language, model_codes(language), declared)


@pytest.mark.parametrize(
    ("namings", "language", "expected"),
    [
        (MADLAD, "deu", TargetMarker("<2de> ")),
        (MADLAD, "cmn", TargetMarker("<2zh> ")),
        (MADLAD, "cmn-Hant", TargetMarker("<2zh_Hant> ")),
        (MADLAD, "srp-Cyrl", TargetMarker("<2sr> ")),
        (MADLAD, "nob", TargetMarker("<2no> ")),
        (MADLAD, "fra-CA", TargetMarker("<2fr_CA> ")),
        (NLLB, "deu", TargetMarker("", 3, "eng_Latn")),
        (NLLB, "cmn", TargetMarker("", 4, "eng_Latn")),
        (NLLB, "cmn-Hant", TargetMarker("", 5, "eng_Latn")),
        (NLLB, "kor", TargetMarker("", 6, "eng_Latn")),
        (NLLB, "swa", TargetMarker("", 7, "eng_Latn")),
        (M2M, "deu", TargetMarker("", 8, "en")),
        (ONE_TARGET, "deu", TargetMarker()),
        (MANY_TARGETS, "deu", TargetMarker(">>deu<< ")),
        (MANY_TARGETS, "srp-Latn", TargetMarker(">>srp_Latn<< ")),
        (MANY_TARGETS, "cmn", TargetMarker(">>cmn_Hans<< ")),
        (T5, "ron", TargetMarker("translate English to Romanian: ")),
    ],
)
def test_each_family_names_the_target_in_its_own_way(namings, language, expected):
    assert naming(namings, language) == expected


@pytest.mark.parametrize(
    ("namings", "language"),
    [
        (MADLAD, "srp-Latn"),
        (MADLAD, "por-BR"),
        (MADLAD, "prs"),
        (NLLB, "srp-Latn"),
        (ONE_TARGET, "fra"),
        (family("marian", source_lang="fr", target_lang="de"), "deu"),
        (T5, "rus"),
        (family("bart"), "deu"),
    ],
)
def test_no_other_language_or_variety_stands_in(namings, language):
    with pytest.raises(UserError, match=f"does not translate from English into {language} "):
        naming(namings, language)


def test_a_user_can_name_the_target():
    assert naming(MADLAD, "por-BR", "pt") == TargetMarker("<2pt> ")
    assert naming(T5, "spa", "translate English to Spanish: {text}") == TargetMarker(
        "translate English to Spanish: "
    )
    with pytest.raises(UserError, match="under the code 'xx'"):
        naming(MADLAD, "deu", "xx")


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained.", "Did it stop?", "No!"],
        ["Dr. J. Smith of the U.S. Army paid $3.50 at 5 p.m. on Jan. 4.", "“Too much,” he said."],
        ['She said: "We won."', "20 fans cheered... and left."],
        ["1. A headline with no end"],
    ],
)
def test_sentences_are_split_and_none_is_lost(sentences):
    assert split_sentences(" ".join(sentences)) == sentences
